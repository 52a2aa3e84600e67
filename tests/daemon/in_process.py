"""The daemon without its socket, for tests that reach into it."""

import asyncio
import itertools
import json

from supervisor.daemon.lock import take_lock
from supervisor.daemon.operations import Operations
from supervisor.daemon.protocol import Request
from supervisor.events import Gap, Prompted
from supervisor.store.log import LogReader
from tests.memory import InlineWorker
from tests.rig import PATIENCE

IDS = itertools.count()


def prompt(session, text, **members):
    hook = {"session_id": session, "hook_event_name": "UserPromptSubmit", "prompt": text}
    body = json.dumps(hook | members).encode()
    return Request("hook", len(body), {"client": "claude", "id": f"id{next(IDS)}"}, body)


class Daemon:
    """The daemon's operations in the test's own process."""

    def __init__(self, places):
        self.places = places
        self.operations = Operations(places)
        self.engine = self.operations.engine
        self.engine.worker = InlineWorker()

    async def say(self, session, text):
        await self.operations.handle(prompt(session, text))

    def spool(self, *requests):
        with self.places.spool.open("ab") as file:
            for each in requests:
                file.write(f"supervisor/1 hook {each.length} client=claude id={each.id}\n".encode() + each.body)

    def story_of(self, session):
        """The session's prompts and gaps, as a command would read them."""
        with LogReader.open(self.places.database) as log:
            events = [record.event for record in log.records(session)]
        return [getattr(event, "text", "gap") for event in events if isinstance(event, Prompted | Gap)]


def play_with_a_daemon(places, story):
    """Play a story, which is given a `Daemon`, and return its result."""

    async def with_a_daemon():
        daemon = Daemon(places)
        try:
            return await asyncio.wait_for(story(daemon), PATIENCE)
        finally:
            await daemon.operations.close()

    with open(take_lock(places)):
        return asyncio.run(with_a_daemon())

"""Adding what only transcripts tell to the sessions that the hooks saw, so that nobody has to remember `import`.

It is safe to do unasked, since it makes no session and adds only events that no gate reads. A report does it first.
The daemon has it done in between, as a client may delete a transcript before the month's report is due.
"""

import time
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from supervisor.clients import CLIENTS
from supervisor.clients.history import ReadingStats
from supervisor.daemon import control
from supervisor.daemon.imports import ShowProgress, store_through
from supervisor.daemon.unread_transcripts import Unread, find_unread
from supervisor.events.activity import Passage
from supervisor.files.places import Places
from supervisor.observe.policies import read_policy
from supervisor.pipeline.importing.importer import Importer
from supervisor.pipeline.importing.transcript_observer import UNSEEN_BY_HOOKS
from supervisor.store.hooked_sessions import quiet_period
from supervisor.store.log import LogReader


def catch_up(log: LogReader, places: Places, unread: Unread, show: ShowProgress = lambda done: None) -> None:
    """Read transcripts into the log. Raises UserError if the policy, which says what to keep out, is broken."""
    policy = read_policy(str(places.policy)).policy
    with control.log_writer(places) as ask:
        importer = Importer(log, partial(store_through, ask), policy, home=str(Path.home()))
        bytes_read = 0
        for transcript in unread.transcripts:
            client = CLIENTS[transcript.client]
            passages = client.read_transcript(transcript, ReadingStats())
            importer.import_passages(client, _unseen_by_hooks(passages, unread.sessions))
            bytes_read += transcript.size
            show(bytes_read)
        ask("settle", b"")


def _unseen_by_hooks(passages: Iterator[Passage], sessions: Collection[str]) -> Iterator[Passage]:
    for passage in passages:
        if passage.activity.session in sessions and isinstance(passage.activity.happenings[0], UNSEEN_BY_HOOKS):
            yield passage


def _catch_up_on_quiet_sessions() -> None:
    places = Places.from_environment()
    with LogReader.open(places.database) as log:
        catch_up(log, places, find_unread(log, *quiet_period(time.time())))


if __name__ == "__main__":
    _catch_up_on_quiet_sessions()

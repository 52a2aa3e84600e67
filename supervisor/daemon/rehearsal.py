"""Judging a command by the same path as a real hook, against a log in memory."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from supervisor.clients import CLIENTS
from supervisor.daemon.engine import Engine
from supervisor.daemon.protocol import Request
from supervisor.events import GLOBAL, CallStarted, Decision, Record
from supervisor.events.activity import Activity, ToolUse
from supervisor.files.places import Places
from supervisor.state.session import Session
from supervisor.store.log import Log
from supervisor.store.rows import encode

SESSION = "rehearsal"


def rehearse(
    places: Places, command: str, folder: Path, settings: Sequence[Record], past: Sequence[Record]
) -> tuple[Session, CallStarted, Decision]:
    async def run(engine: Engine) -> tuple[Session, CallStarted, Decision]:
        known = (await engine.sessions.state(SESSION)).context
        client = CLIENTS.get(known.client) or next(iter(CLIENTS.values()))
        use = ToolUse(call=SESSION, tool="shell", action="shell", command=command)
        activity = Activity(SESSION, [use], cwd=known.project or str(folder), unattended=known.unattended)
        try:
            call, verdict = await engine.judge(client, activity, Request("hook", 0, {}))
        finally:
            await engine.surveyor.close()
        assert isinstance(call, CallStarted)
        return await engine.sessions.state(SESSION), call, verdict

    with Log.open(None) as log:
        log.append(sorted([*(encode(GLOBAL, each) for each in settings), *(encode(SESSION, each) for each in past)]))
        return asyncio.run(run(Engine(places, log)))

"""Judging a command line by the same way as a real hook, against a log in memory. The command is never run."""

import asyncio
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor.events import GLOBAL, CallStarted, Decision, Record
from supervisor.events.activity import Activity, ToolUse
from supervisor.files.places import Places
from supervisor.observe.worker_process import WorkerProcess
from supervisor.pipeline import Pipeline
from supervisor.pipeline.arrivals import Arrival, ClientTraits
from supervisor.pipeline.deadline import Deadline
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.hook_observers import LiveObserver
from supervisor.state.session import Session
from supervisor.store.log import Log
from supervisor.store.rows import encode

SESSION = "explain"  # The id of the session, and of its call, in the log in memory.
_SECONDS_FOR_LOOKS = 30.0  # The worker has yet to start, which on a busy machine takes all of a hook's time.


class Explanation(NamedTuple):
    """What we make of a command line, and what the gates would decide on it in that state."""

    state: Session
    call: CallStarted
    decision: Decision


def explain_command(
    command: str,
    *,
    folder: Path,
    places: Places,
    global_records: Sequence[Record],
    past: Sequence[Record],
    client_named: Callable[[str], ClientTraits],
    hook_files: Callable[[], list[Path]] = list,
) -> Explanation:
    """Judge a command as the next call of the session whose records are `past`, or of a new one in `folder`.

    `global_records` are the log's records that belong to no session, such as trust and pauses. `client_named` is given
    the name of the session's client, which is empty for a new one.
    """
    rows = [encode(GLOBAL, record) for record in global_records] + [encode(SESSION, record) for record in past]
    with Log.open(None) as log:
        log.append(sorted(rows, key=lambda row: row.position))
        engine = Engine(places, log, WorkerProcess(), home=Path.home(), hook_files=hook_files)
        return asyncio.run(_judge(engine, command, folder, client_named))


async def _judge(
    engine: Engine, command: str, folder: Path, client_named: Callable[[str], ClientTraits]
) -> Explanation:
    state = await engine.sessions.state(SESSION)
    context = state.context
    use = ToolUse(call=SESSION, tool="shell", action="shell", command=command)
    activity = Activity(SESSION, [use], cwd=context.project or str(folder), unattended=context.unattended)
    client = client_named(context.client)
    activity.shell = context.shell
    activity.temp_folder = context.temp_folder
    if not context.client:  # A new session would start in this terminal.
        client.read_environment(activity, os.environ)
    arrival = Arrival(activity, client, time=engine.clock(), deadline=Deadline(_SECONDS_FOR_LOOKS))
    try:
        answer = await Pipeline(LiveObserver(engine), engine.sessions).run(arrival)
    finally:
        await engine.close()
    assert answer and isinstance(answer.subject, CallStarted)
    return Explanation(state, answer.subject, answer.decision)

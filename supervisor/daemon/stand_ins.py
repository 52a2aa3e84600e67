"""Answering a command's requests in its own process, where no daemon can.

While the daemon is down, the command takes the lock and does all of the daemon's work. Inside a client's sandbox it can
neither reach the daemon nor write the log, so it answers only what the stored log can tell.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic_core import to_json

from supervisor.daemon.protocol import Request
from supervisor.events import GLOBAL, PhaseChanged
from supervisor.files.places import Places
from supervisor.observe.policies import Policies
from supervisor.state.global_state import GlobalState
from supervisor.store.read_only import open_without_writer


@contextlib.contextmanager
def as_writer(places: Places) -> Iterator[Callable[[str, bytes], bytes]]:
    """Answer every request. This process must hold the lock."""
    import asyncio

    from supervisor.daemon.operations import Operations

    with asyncio.Runner() as runner:
        operations = Operations(places)

        def ask_here(operation: str, body: bytes) -> bytes:
            return runner.run(operations.handle(Request(operation, length=len(body), fields={}, body=body)))

        try:
            yield ask_here
        finally:
            runner.run(operations.close())


def answer_as_reader(places: Places, operation: str, body: bytes) -> bytes | None:
    """The reply to a request that can do without the log's writer, or None if it cannot."""
    match operation:
        case "settle":  # `open_without_writer` counts what the summaries still lack.
            return b""
        case "trusted":
            policies = Policies.read_only(places.policy, _stored_state(places))
            return os.fsencode(policies.trusted_project_at(os.fsdecode(body), str(Path.home().resolve())))
        case "drift":  # As the daemon last saw it.
            return to_json(_stored_state(places).drift_in(os.fsdecode(body)))
        case "swept":  # The sweep shows its result itself. Only `drift` goes without.
            return b""
        case "record" if body.startswith(f"{PhaseChanged.kind}\n".encode()):
            return b""  # The daemon reads a run's state from its file, at the agent's next call that concerns it.
    return None


def _stored_state(places: Places) -> GlobalState:
    with open_without_writer(places.database) as log:
        return GlobalState.after(log.records(GLOBAL))

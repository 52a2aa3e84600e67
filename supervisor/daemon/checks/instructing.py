"""Keeping the runs of `supervisor check` that are under way, and giving each its next instruction."""

import threading
from collections.abc import Mapping

from cachetools import LRUCache

from supervisor import __version__
from supervisor.checking.instructions import Instructions, instructions_for
from supervisor.checking.messages import CheckRequest, Query
from supervisor.checking.session import CheckSession
from supervisor.daemon.checks.delivery import store_check
from supervisor.files.places import Places
from supervisor.text.errors import UserError

MAX_RUNS = 16  # Under way at once. One that was interrupted stays until it is pushed out.

_runs: LRUCache[str, Instructions] = LRUCache(MAX_RUNS)
_lock = threading.Lock()


def start_run(request: CheckRequest, places: Places, environment: Mapping[str, str]) -> Instructions:
    """The instructions of a run whose result goes into the log. Without a daemon, the command calls this itself."""

    def store(session: CheckSession) -> None:
        store_check(places, session.id, session.records(), head=session.changes.head, folder=request.folder)

    return instructions_for(request, places, environment, store)


def next_instruction(body: bytes, places: Places) -> bytes:
    """The worker's part of the operation `instruct`: from a `Query` to the next `Instruction`.

    The answer is empty where the command had better go on by itself. That includes any trouble with the tree, which
    may be the daemon's alone, such as a folder that only the user's terminal may read.
    """
    try:
        query = Query.from_json(body)
    except (ValueError, TypeError):
        return b""
    if query.version != __version__:
        return b""
    if query.request and query.request.wants_coverage:
        return b""  # That may start the project's tools, which is never done here.
    with _lock:
        instructions = _runs.pop(query.run, None)
    if query.request:
        instructions = start_run(query.request, places, environment={})  # The caller's never leaves its process.
    if instructions is None:
        return b""
    try:
        instruction = instructions.send(query.done)
    except (UserError, OSError):
        return b""
    if instruction.exit_status is None:
        with _lock:
            _runs[query.run] = instructions
    return instruction.to_json()

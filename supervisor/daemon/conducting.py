"""Conducting runs of `supervisor check`: in the daemon's worker, or where that cannot be had, in the command itself."""

import threading
from collections.abc import Mapping

from cachetools import LRUCache

from supervisor import __version__
from supervisor.checking.conductor import Steps, conduct
from supervisor.checking.session import CheckSession
from supervisor.checking.steps import Request, Turn
from supervisor.daemon.check_results import store_check
from supervisor.files.places import Places
from supervisor.text.errors import UserError

MAX_RUNS = 16  # Under way at once. One that was interrupted stays until it is pushed out.

_runs: LRUCache[str, Steps] = LRUCache(MAX_RUNS)
_lock = threading.Lock()


def steps_of(request: Request, places: Places, environment: Mapping[str, str]) -> Steps:
    def store(session: CheckSession) -> None:
        store_check(places, session.id, session.records(), head=session.changes.head, folder=request.folder)

    return conduct(request, places, environment, store)


def take_turn(body: bytes, places: Places) -> bytes:
    """The worker's part of the operation `conduct`: from a `Turn` to the next `Step`.

    The answer is empty where the command had better go on by itself. That includes any trouble with the tree, which
    may be the daemon's alone, such as a folder that only the user's terminal may read.
    """
    try:
        turn = Turn.from_json(body)
    except (ValueError, TypeError):
        return b""
    if turn.version != __version__:
        return b""
    if turn.request and turn.request.wants_coverage:
        return b""  # That may start the project's tools, which is never done here.
    with _lock:
        steps = _runs.pop(turn.run, None)
    if turn.request:
        steps = steps_of(turn.request, places, environment={})  # The caller's never leaves its process.
    if steps is None:
        return b""
    try:
        step = steps.send(turn.done)
    except (UserError, OSError):
        return b""
    if step.exit_status is None:
        with _lock:
            _runs[turn.run] = steps
    return step.to_json()

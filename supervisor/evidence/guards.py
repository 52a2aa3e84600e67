"""Which parts of a call one of the user's guards is about. Both the gate and the look at branches ask."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supervisor.events import CallStarted, Write
from supervisor.policy.models import Guard
from supervisor.shell.patterns import runs
from supervisor.shell.switching import names_its_own_repository
from supervisor.state.session import Session
from supervisor.text.paths import matches

_FILE_TOOL_STEP = 0  # A file tool's call has no steps, and counts as one.


class GuardedAct(NamedTuple):
    """A command or a write for which a guard's `command`, `path` and `content` hold or may hold."""

    step: int
    place: str | None  # The command's folder, or the file written. None where only the running shell knows.


def guarded_acts(guard: Guard, state: Session, call: CallStarted) -> Iterator[GuardedAct]:
    if guard.content and guard.content not in call.matched and guard.content not in call.undecided:
        return
    if not call.steps and not guard.command:
        for path in _guarded_paths(guard, state, call.writes):
            yield GuardedAct(_FILE_TOOL_STEP, path)
    for index, step in enumerate(call.steps):
        if step.runs == "never":
            continue
        if not guard.command:
            for path in _guarded_paths(guard, state, step.writes):
                yield GuardedAct(index, path)
        elif runs(step, guard.command) and (not guard.path or _guarded_paths(guard, state, step.writes)):
            yield GuardedAct(index, None if names_its_own_repository(step) else step.cwd)


def _guarded_paths(guard: Guard, state: Session, writes: Sequence[Write]) -> list[str]:
    paths = [write.path for write in writes]
    if not guard.path:
        return paths
    return [path for path in paths if matches(path, guard.path, state.context.project, state.context.home)]

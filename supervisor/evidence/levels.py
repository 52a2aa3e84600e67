"""The best evidence on a file's content, and the run that gave it."""

import posixpath
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from supervisor.events import Check, CheckKind
from supervisor.evidence.contents import Span
from supervisor.evidence.declared import general_commands, is_slice_of_declared, meets
from supervisor.evidence.sight import can_see, run_sees
from supervisor.runners.languages import is_for_language_of, language_of
from supervisor.runners.registry import RUNNERS
from supervisor.runners.traits import is_compiler
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.point import NEVER
from supervisor.state.session import Session
from supervisor.text.paths import inside


class Level(IntEnum):
    """How much is known to be right about a content, the least first."""

    UNCHECKED = 0
    LINTED = 1
    BUILT = 2  # It was compiled, or its types were checked.
    RAN = 3  # It was run itself, and ended well.
    TESTED = 4


class Evidence(NamedTuple):
    level: Level
    run: Run | None = None  # None where no check gave it.


NO_EVIDENCE = Evidence(Level.UNCHECKED)

_LEVEL_BY_KIND: dict[CheckKind, Level] = {
    "lint": Level.LINTED,
    "build": Level.BUILT,
    "types": Level.BUILT,
    "test": Level.TESTED,
}


def best_evidence(state: Session, change: Change, spans: Sequence[Span], covering: Sequence[str] = ()) -> Evidence:
    """The best that was shown within these spans. With `covering`, only those declared commands count."""
    best = NO_EVIDENCE
    for run in passes_within(state, spans):
        if not run_sees(run, change):
            continue
        level = level_from(state, run.check, change, covering)
        if level == Level.TESTED:
            return Evidence(level, run)
        if level > best.level:
            best = Evidence(level, run)
    if not covering and _was_run_itself(state, change, spans):
        return Evidence(Level.RAN)
    return best


def passes_within(state: Session, spans: Sequence[Span]) -> Iterator[Run]:
    """The runs that passed within some spans, about the newest first."""
    for span in spans:
        if span.end == NEVER:  # The usual case. Of runs that are alike, the latest is then enough.
            for run in reversed(state.checks.passes.values()):
                if run.point <= span.start:
                    break
                yield run
    closed_spans = [span for span in spans if span.end != NEVER]
    if closed_spans:
        for run in reversed(state.checks.all_passes):
            if any(span.holds(run.point) for span in closed_spans):
                yield run


def level_from(state: Session, check: Check, change: Change, covering: Sequence[str] = ()) -> Level:
    """What a pass of a check is worth for a file that it can see."""
    if covering:
        if any(meets(state, check, command) for command in covering):
            return Level.TESTED
        return Level.UNCHECKED
    if state.policy.checks and check.configured in general_commands(state):
        return Level.TESTED
    if state.policy.checks and is_slice_of_declared(state, check):
        return Level.UNCHECKED
    if check.configured:
        # It was declared for other files. Here it is only what its runner is, and it may have none that we know.
        undeclared = check.model_copy(update={"configured": ""})
        if check.runner == check.configured or not can_see(undeclared, change.path, change.tree):
            return Level.UNCHECKED
    if check.inner:
        return _level_of_task(check, change.path)
    return _level_of_runner(check.runner, check.kind)


def _level_of_runner(runner: str, kind: CheckKind) -> Level:
    if kind == "lint" and is_compiler(runner):
        return Level.BUILT
    return _LEVEL_BY_KIND[kind]


def _level_of_task(task: Check, path: str) -> Level:
    """Of a task that runs `ruff check && cargo test`, a Python file gets only what the linter gives."""
    kinds = {runner: RUNNERS[runner].kind for runner in task.inner if runner in RUNNERS}
    levels = [
        _level_of_runner(runner, kind)
        for runner, kind in kinds.items()
        if is_for_language_of(Check(runner=runner, kind=kind), path)
    ]
    if not levels or task.kind not in kinds.values():  # Then its kind comes from a step that we do not know.
        levels.append(_LEVEL_BY_KIND[task.kind])
    return max(levels)


def _was_run_itself(state: Session, change: Change, spans: Sequence[Span]) -> bool:
    for program, point in state.checks.programs.items():
        if _is_part_of(program, change.path) and any(span.holds(point) for span in spans):
            return True
    return False


def _is_part_of(program: str, path: str) -> bool:
    """Whether to run `program` is to run a file. It is that file, its module with no extension, or its package."""
    stem, extension = posixpath.splitext(path)
    modules = (stem, stem.replace("/src/", "/", 1))
    if program == path or program in modules:
        return True
    if extension == ".py":  # A package runs only these of its own accord.
        return any(module in (f"{program}/__init__", f"{program}/__main__") for module in modules)
    return bool(language_of(path)) and extension in _COMPILED_WITH_THEIR_PACKAGE and inside(path, program)


_COMPILED_WITH_THEIR_PACKAGE = (".go", ".rs", ".swift", ".cs")

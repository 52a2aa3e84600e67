"""Where one changed file stands: what it needs, held against the evidence on it."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from supervisor.events import Check
from supervisor.evidence.contents import Likeness, Span, likeness_of
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.levels import Level, best_evidence, level_from, passes_within
from supervisor.evidence.lint_fixes import span_before_lint_fix
from supervisor.evidence.remedies import Remedy, has_tests, remedies_for
from supervisor.evidence.sight import can_see, run_sees
from supervisor.runners.file_kinds import is_scratch, kind_of
from supervisor.state.checks import NOT_LOOKED_INTO, Run, RunSight
from supervisor.state.edits import Change
from supervisor.state.point import NEVER
from supervisor.state.session import Session
from supervisor.text.paths import inside, relative


class Status(Enum):
    """Only `UNCHECKED` is worth a refusal."""

    SETTLED = auto()  # Nothing changed that a check could tell, or it has the evidence that it needs.
    WAIVED = auto()  # The user said `supervisor: skip`.
    SURFACE = auto()  # Only wording, styles or the like changed, and nothing has checked them.
    LINT_FIX = auto()  # It had its evidence, and has since changed only between a linter's complaint and its pass.
    IN_CI = auto()  # It was pushed, and the agent has looked at what CI made of it.
    CONFIG = auto()  # It is configuration, and nothing has checked it.
    UNCLEAR = auto()  # A check that would do for it still runs, or gave no verdict.
    UNCHECKED = auto()  # It lacks evidence, and we can name a check that gives it.
    UNSEEN = auto()  # Something ran, but that cannot see it or proves little, and we know of no test for it.
    UNCHECKABLE = auto()  # No check is known for it.


class Standing(NamedTuple):
    status: Status
    run: Run | None = None  # What settled it, or left it unclear.
    remedies: Sequence[Remedy] = ()  # Any one of these would do, and the first is the usual one.


class PlannedCheck(NamedTuple):
    """A check that has yet to run, and without whose pass a commit will not be made."""

    check: Check
    sight: RunSight = NOT_LOOKED_INTO


_SETTLED = Standing(Status.SETTLED)


def counts(state: Session, change: Change) -> bool:
    """Whether a change can owe anything. Prose, ignored files and scratch files do only where `covers` names them."""
    if change.undone or change.was_moved_away:
        return False
    policy = state.policy
    if policy.exempt and policy.exempts(change.path, change.tree, state.context.home):
        return False
    is_throwaway = change.created and is_scratch(relative(change.path, change.tree))
    if kind_of(change.path) != "prose" and not change.ignored and not is_throwaway:
        return True
    return bool(commands_covering(state, change))


def standing_of(
    state: Session, change: Change, *, old_failures: Sequence[Run] = (), planned: Sequence[PlannedCheck] = ()
) -> Standing:
    """Weigh a change that counts. Tests in which only `old_failures` failed are as good as a pass."""
    covering = commands_covering(state, change)
    latest = best_evidence(state, change, [Span(change.present.since, NEVER)], covering)
    if latest.level == Level.TESTED:  # The usual case, which needs no comparing of contents.
        return Standing(Status.SETTLED, latest.run)

    likeness = likeness_of(change)
    if likeness.depth == "none":
        return _SETTLED
    remedies = remedies_for(state, change)
    needed = _level_needed(state, change, remedies, is_covered=bool(covering))
    evidence = best_evidence(state, change, likeness.same, covering)
    level = max([evidence.level, *_planned_levels(state, change, planned, covering)])
    if level >= needed:
        return Standing(Status.SETTLED, evidence.run)

    def would_have_done(run: Run) -> bool:
        is_on_this_content = any(span.holds(run.point) for span in likeness.same)
        return is_on_this_content and run_sees(run, change) and level_from(state, run.check, change, covering) >= needed

    for run in old_failures:
        if run.check.kind == "test" and not run.event.stashed and would_have_done(run):
            return Standing(Status.SETTLED, run)
    if any(span.start < state.waived_until and span.start != change.original.since for span in likeness.same):
        return Standing(Status.WAIVED)
    if not covering:
        if status := _status_of_lesser_change(state, change, likeness, level=level, needed=needed):
            return Standing(status, evidence.run)
        if kind_of(change.path) == "config":
            return Standing(Status.CONFIG)

    needs_tests = needed == Level.TESTED
    if needs_tests:
        remedies = [remedy for remedy in remedies if remedy.level == Level.TESTED]
    elif any(remedy.level > Level.UNCHECKED for remedy in remedies):
        remedies = [remedy for remedy in remedies if remedy.level > Level.UNCHECKED]
    for run in state.checks.unknown.values():
        if would_have_done(run):
            return Standing(Status.UNCLEAR, run, remedies)
    if change.point.position < state.history.watched_ci_up_to:
        return Standing(Status.IN_CI)
    if not remedies:
        return Standing(Status.UNCHECKABLE)
    if not needs_tests and (planned or _has_anything_run(state, change, likeness.same, old_failures)):
        return Standing(Status.UNSEEN)
    return Standing(Status.UNCHECKED, remedies=remedies)


def _status_of_lesser_change(
    state: Session, change: Change, likeness: Likeness, *, level: Level, needed: Level
) -> Status | None:
    """Where a file that had its evidence has changed in a way that is not worth the same again. Otherwise None."""

    def was_settled(spans: Sequence[Span]) -> bool:
        was_original = any(span.start == change.original.since for span in spans)
        return was_original or best_evidence(state, change, spans).level >= needed

    if was_settled(likeness.alike):
        return Status.SURFACE if level == Level.UNCHECKED else Status.SETTLED
    if level == Level.UNCHECKED:
        return None
    if was_settled(likeness.but_for_suppressions):
        return Status.SETTLED
    before_lint_fix = span_before_lint_fix(state, change)
    if before_lint_fix and was_settled(before_lint_fix):
        return Status.LINT_FIX
    return None


def _level_needed(state: Session, change: Change, remedies: list[Remedy], *, is_covered: bool) -> Level:
    """Tests where they are known to see the file. Else a build or a run, or failing those, the best to be had."""
    if is_covered:
        return Level.TESTED
    if kind_of(change.path) == "config":
        return Level.LINTED
    to_be_had = {remedy.level for remedy in remedies}
    if Level.TESTED in to_be_had and has_tests(state, change):
        return Level.TESTED
    if Level.BUILT in to_be_had:
        return Level.BUILT
    return Level.LINTED


def _planned_levels(
    state: Session, change: Change, planned: Sequence[PlannedCheck], covering: Sequence[str]
) -> list[Level]:
    seeing = [check for check, sight in planned if can_see(check, change.path, change.tree, sight)]
    return [level_from(state, check, change, covering) for check in seeing]


def _has_anything_run(state: Session, change: Change, spans: Sequence[Span], old_failures: Sequence[Run]) -> bool:
    """Whether the agent has tried any check or program in the file's tree since it last changed the file."""
    runs = [*passes_within(state, spans), *old_failures, *state.checks.unknown.values()]
    points = [run.point for run in runs if run.check.tree == change.tree and not run.event.stashed]
    points += [point for program, point in state.checks.programs_tried.items() if inside(program, change.tree)]
    return any(span.holds(point) for point in points for span in spans)

"""Where one changed file stands: what it needs, held against the evidence on it."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from supervisor.events import Check
from supervisor.evidence.blame import is_close_to
from supervisor.evidence.contents import Likeness, Span, likeness_of
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.levels import Level, best_evidence, level_from, passes_within
from supervisor.evidence.lint_fixes import spans_before_lint_fix
from supervisor.evidence.remedies import Remedy, has_tests, remedies_for
from supervisor.evidence.sight import can_see, run_sees
from supervisor.runners.failures import file_of_failure
from supervisor.runners.file_kinds import is_scratch, kind_of
from supervisor.state.checks import NOT_LOOKED_INTO, Run, RunSight
from supervisor.state.edits import Change
from supervisor.state.point import NEVER, Point
from supervisor.state.session import Session
from supervisor.text.paths import inside, relative


class Status(Enum):
    """Only `DUE` is worth a refusal, unless the policy's `on_unknown` says that `UNCLEAR` is too."""

    SETTLED = auto()  # Nothing changed that a check could tell, or it has the evidence that it needs.
    DUE = auto()  # It lacks evidence, and we can name a check that gives it.
    UNCLEAR = auto()  # A check that would do for it still runs, gave no verdict, or could not start its tests.
    WAIVED = auto()  # The user said `supervisor: skip`, or dismissed an objection to it.
    SURFACE = auto()  # Only wording, styles or the like changed, and nothing has checked them.
    MOVED = auto()  # Others still import it by its old path, and nothing has been built or tested since.
    LINT_FIX = auto()  # It had its evidence, and has since changed only between a linter's complaint and its pass.
    IN_CI = auto()  # It was pushed, and the agent has looked at what CI made of it.
    CONFIG = auto()  # It is configuration, and nothing has checked it.
    UNREACHED = auto()  # Something ran, but that cannot see it or proves little, and we know of no test for it.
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


def can_owe(state: Session, change: Change) -> bool:
    """Whether a change is still there, and is of a file that `matters`."""
    if change.undone or (change.was_moved_away and not importers_left_behind(state, change)):
        return False
    return matters(state, change)


def matters(state: Session, change: Change) -> bool:
    """Whether checks are about a file. For prose, ignored files and scratch files, only `covers` can make it so."""
    policy = state.policy
    if policy.exempt and policy.exempts(change.path, change.tree, state.context.home):
        return False
    is_throwaway = change.created and is_scratch(relative(change.path, change.tree))
    if kind_of(change.path) != "prose" and not change.ignored and not is_throwaway:
        return True
    return bool(commands_covering(state, change))


def importers_left_behind(state: Session, change: Change) -> list[str]:
    """The files that still import a moved one by its old path, and that the session has not touched."""
    reach = state.reach.get(change.path)
    if reach is None:
        return []
    return [path for path in reach.importers if path not in state.edits.changes]


def standing_of(
    state: Session, change: Change, *, excused: Sequence[Run] = (), planned: Sequence[PlannedCheck] = ()
) -> Standing:
    """Weigh a change that can owe. `excused` are the failed runs that are not held against the session."""
    covering = commands_covering(state, change)
    latest = best_evidence(state, change, [Span(change.present.since, NEVER)], covering)
    if latest.level == Level.TESTED:  # The usual case, which needs no comparing of contents.
        return Standing(Status.SETTLED, latest.run)
    if change.was_moved_away:
        return _SETTLED if latest.level >= Level.BUILT else Standing(Status.MOVED)
    likeness = likeness_of(change)
    if likeness.depth == "none":
        return _SETTLED

    weighing = _Weighing(state, change, likeness, covering, excused, planned)
    return weighing.by_its_evidence() or weighing.by_what_was_changed() or weighing.by_what_was_tried()


class _Weighing:
    """The three steps for a change of more than comments. The first two give no standing where they do not decide."""

    def __init__(
        self,
        state: Session,
        change: Change,
        likeness: Likeness,
        covering: Sequence[str],
        excused: Sequence[Run],
        planned: Sequence[PlannedCheck],
    ) -> None:
        self._state = state
        self._change = change
        self._likeness = likeness
        self._covering = covering
        self._excused = [run for run in excused if not run.event.stashed]
        self._planned = planned
        self._remedies = remedies_for(state, change)
        self._needed = self._level_needed()
        self._evidence = best_evidence(state, change, likeness.same, covering)
        seeing = [check for check, sight in planned if can_see(check, change.path, change.tree, sight)]
        self._level = max([self._evidence.level, *(level_from(state, check, change, covering) for check in seeing)])

    def by_its_evidence(self) -> Standing | None:
        if self._level >= self._needed:
            return Standing(Status.SETTLED, self._evidence.run)
        for run in self._excused:
            if self._would_have_done(run) and self._has_run_its_tests(run):
                return Standing(Status.SETTLED, run)
        own_spans = (span for span in self._likeness.same if span.start != self._change.original.since)
        if any(span.start < self._waived_until() for span in own_spans):
            return Standing(Status.WAIVED)
        return None

    def by_what_was_changed(self) -> Standing | None:
        """A file that had its evidence may have changed in a way that is not worth the same again."""
        if self._covering:
            return None
        is_checked = self._level > Level.UNCHECKED
        if self._was_settled(self._likeness.alike):
            return Standing(Status.SETTLED if is_checked else Status.SURFACE, self._evidence.run)
        if is_checked and self._was_settled(self._likeness.but_for_suppressions):
            return Standing(Status.SETTLED, self._evidence.run)
        if is_checked and self._was_settled(spans_before_lint_fix(self._state, self._change)):
            return Standing(Status.LINT_FIX, self._evidence.run)
        if kind_of(self._change.path) == "config":
            return Standing(Status.CONFIG)
        return None

    def by_what_was_tried(self) -> Standing:
        remedies = self._fitting_remedies()
        for run in (*self._state.checks.unknown.values(), *self._excused):
            if self._would_have_done(run):
                return Standing(Status.UNCLEAR, run, remedies)
        if not self._covering and self._change.point.position < self._state.history.watched_ci_up_to:
            return Standing(Status.IN_CI)
        if not remedies:
            return Standing(Status.UNCHECKABLE)
        if self._needed < Level.TESTED and self._has_anything_run():
            return Standing(Status.UNREACHED)
        return Standing(Status.DUE, remedies=remedies)

    def _waived_until(self) -> Point:
        dismissed_until = self._state.dismissals.waived_until
        return max(self._state.waived_until, *map(dismissed_until, (self._change.path, self._change.moved_from)))

    def _level_needed(self) -> Level:
        """Tests where they are known to see the file. Else a build or a run, or failing those, the best to be had."""
        if self._covering:
            return Level.TESTED
        if kind_of(self._change.path) == "config":
            return Level.LINTED
        to_be_had = {remedy.level for remedy in self._remedies}
        if Level.TESTED in to_be_had and has_tests(self._state, self._change):
            return Level.TESTED
        if Level.BUILT in to_be_had:
            return Level.BUILT
        return Level.LINTED

    def _fitting_remedies(self) -> list[Remedy]:
        """Those that would do. Where none can see the file as yet, all of them."""
        least = Level.TESTED if self._needed == Level.TESTED else Level.LINTED
        return [remedy for remedy in self._remedies if remedy.level >= least] or self._remedies

    def _was_settled(self, spans: Sequence[Span]) -> bool:
        was_original = any(span.start == self._change.original.since for span in spans)
        return was_original or best_evidence(self._state, self._change, spans).level >= self._needed

    def _would_have_done(self, run: Run) -> bool:
        """Whether a run would have given the file what it needs, had it passed."""
        if not any(span.holds(run.point) for span in self._likeness.same) or not run_sees(run, self._change):
            return False
        return level_from(self._state, run.check, self._change, self._covering) >= self._needed

    def _has_run_its_tests(self, run: Run) -> bool:
        """Whether tests passed beside a run's failures, and no file of this one's own tests failed to load."""
        unloaded = [name for name in run.event.failing if file_of_failure(name) == name]
        is_left_out = any(is_close_to(self._state, file, self._change) for file in unloaded)
        return run.check.kind == "test" and run.event.passed != 0 and not is_left_out

    def _has_anything_run(self) -> bool:
        """Whether the agent has tried any check or program in the file's tree since it last changed the file."""
        checks = self._state.checks
        tree = self._change.tree
        spans = self._likeness.same
        if self._planned or any(run.check.tree == tree for run in passes_within(self._state, spans)):
            return True
        points = [run.point for run in (*self._excused, *checks.unknown.values()) if run.check.tree == tree]
        points += [point for program, point in checks.programs_tried.items() if inside(program, tree)]
        return any(span.holds(point) for point in points for span in spans)

"""What came of a refusal that asked for a check.

A refusal has found something only if all of this is in the log: a check failed on the very code that was refused, the
failure was the session's doing, the code was then changed, and the check passed. Whatever falls short of that gets an
outcome which says so.
"""

from collections.abc import Iterable

from supervisor import events
from supervisor.events import Event, Objection, Record
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.evidence.contents import depth_between
from supervisor.evidence.debt import Debt, owed
from supervisor.evidence.failure_names import tests_named_by
from supervisor.evidence.failures import Bearing, Failure, is_overtaken
from supervisor.evidence.sight import run_sees
from supervisor.evidence.standing import Status, matters
from supervisor.gates.shared.phrases import name_changes, name_failure, name_paths
from supervisor.reach.names import is_test_file
from supervisor.reports.catches.outcomes import CatchOutcome, Sequel, Worth
from supervisor.reports.catches.trails import Trail
from supervisor.runners.file_kinds import sets_checks
from supervisor.state.checks import Run, RunId
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.session import Session
from supervisor.text.wording import one_line

_OWING = (Status.DUE, Status.UNCLEAR)
_EXCUSED = (Bearing.NOT_CAUSED, Bearing.UNPROVEN)
# The events after which a debt may be paid, or a failure be seen in another light.
_NEWS_OF_CHECKS = (events.CheckRan, CheckTakenOver, events.SightSeen, events.ProgramRan)

Failures = dict[RunId, Failure]


def owes_a_check(debt: Debt) -> bool:
    return bool(debt.failures or debt.having(*_OWING))


class DebtTrail(Trail):
    """After a stop, a commit or a publication was refused while the session owed a check."""

    def __init__(self, state: Session, agent: str) -> None:
        super().__init__(state, agent)
        self._refused_at = Point(state.position)
        self._paths: dict[str, None] = {}  # Of the changes that owed a check.
        self._failures: Failures = {}  # Those that have stood since, each as it was last weighed.
        self._has_news = False

    def add_refusal(self, objection: Objection, subject: Event, state: Session) -> None:
        super().add_refusal(objection, subject, state)
        self._paths.update(dict.fromkeys(change.path for change in owed(state, self.agent).having(*_OWING)))
        self._failures = self._weighed_failures(state)

    def follow(self, record: Record, state: Session) -> None:
        """A failure must be weighed while it stands, so that is done before each call that may mend it."""
        event = record.event
        if isinstance(event, _NEWS_OF_CHECKS):
            self._has_news = True
        elif isinstance(event, events.Stopping) or (self._has_news and isinstance(event, events.CallStarted)):
            self._has_news = False
            self._failures = self._weighed_failures(state)
            findings = self._findings(state)
            if findings and findings.outcome.worth is not Worth.FAILING and self._is_paid(state):
                self.ending = findings

    def end_turn(self, state: Session) -> None:
        self.end(Sequel(CatchOutcome.UNKNOWN, "The turn ended with no pass of the check on record."), state)

    def end(self, sequel: Sequel, state: Session) -> None:
        self._failures = self._weighed_failures(state)
        findings = self._findings(state)
        if findings and sequel.outcome is CatchOutcome.GAVE_WAY:
            findings = findings._replace(detail=f"{findings.detail} The gate gave way. {sequel.detail}")
        self.ending = findings or sequel

    def so_far(self, state: Session) -> Sequel:
        return self._findings(state) or super().so_far(state)

    def was_left_failing_as(self, debt: Debt) -> bool:
        """Whether it ended on a failure that a later debt still has."""
        if self.ending is None or self.ending.outcome is not CatchOutcome.STILL_FAILING:
            return False
        return not _names_in(self._failures.values()).isdisjoint(_names_in(debt.failures))

    def _weighed_failures(self, state: Session) -> Failures:
        debt = owed(state, self.agent)
        failures = self._failures | {RunId.of(failure.run.event): failure for failure in debt.failures}
        for failure in debt.other_failures:
            run_id = RunId.of(failure.run.event)
            if failure.bearing in _EXCUSED and (run_id in failures or failure.run.point > self._refused_at):
                failures[run_id] = failure
        return failures

    def _changes(self, state: Session) -> list[Change]:
        return [state.edits.changes[path] for path in self._paths if path in state.edits.changes]

    def _is_paid(self, state: Session) -> bool:
        debt = owed(state, self.agent)
        still_owing = debt.having(*_OWING, Status.WAIVED)
        return not debt.failures and not any(change.path in self._paths for change in still_owing)

    def _findings(self, state: Session) -> Sequel | None:
        """What the checks have shown so far. None if they have shown nothing."""
        failures = sorted(self._weighed_failures(state).values(), key=lambda failure: failure.run.point)
        own_failures = [failure for failure in failures if failure.bearing not in _EXCUSED]
        changes = self._changes(state)
        if changes and all(change.undone for change in changes):
            return Sequel(CatchOutcome.TAKEN_BACK, f"The agent put back {name_changes(state, changes)}.")
        if own_failures:
            return self._sequel_of_failures(state, own_failures)
        if failures:
            detail = f"{name_failure(failures[0])} failed, and that was not held against the session."
            return Sequel(CatchOutcome.OLD_FAILURE, detail)
        if self._is_paid(state):
            return self._sequel_of_a_pass(state, changes)
        return None

    def _sequel_of_failures(self, state: Session, failures: list[Failure]) -> Sequel | None:
        """`failures` are the session's doing, the earliest first."""
        found = next((failure for failure in failures if self._is_of_refused_code(state, failure.run)), None)
        passes = {failure.run: run for failure in failures if (run := _pass_after(state, failure.run))}
        unmended = next((failure for failure in reversed(failures) if failure.run not in passes), None)
        if found and unmended:
            outcome = CatchOutcome.STILL_FAILING
            if not owed(state, self.agent).failures:
                outcome = CatchOutcome.NO_PASS
            return Sequel(outcome, f"{name_failure(unmended)} failed, and no pass followed.")
        if found:
            return self._sequel_of_a_mend(state, found, passes[found.run])

        last = unmended or failures[-1]
        if last.run.point > self._refused_at:
            outcome = CatchOutcome.FAILED_AFTER_EDITS if unmended else CatchOutcome.PASSED_AFTER_EDITS
            detail = f"{name_failure(last)} failed only after further edits, so the refused code may have been right."
            return Sequel(outcome, detail)
        if unmended:
            return None
        # The agent had mended it before the refusal, which only made it run the check again.
        return self._sequel_of_passing_at(state, passes[last.run].point, f"`{one_line(passes[last.run].name)}` passed.")

    def _is_of_refused_code(self, state: Session, run: Run) -> bool:
        """A test that was written after the refusal may still find a fault in what was refused."""
        if run.point > self._refused_at:
            return not _code_among(_edited_between(state, self._refused_at, run.point))
        return not _edited_between(state, run.point, self._refused_at, layout_counts=run.check.kind == "lint")

    def _sequel_of_a_mend(self, state: Session, failure: Failure, passing: Run) -> Sequel:
        failed = name_failure(failure)
        failed_at = failure.run.point
        mends = _edited_between(state, failed_at, passing.point, layout_counts=failure.run.check.kind == "lint")
        if not mends:
            return Sequel(CatchOutcome.PASSED_ON_RERUN, f"{failed} failed, and passed with no change of code between.")
        detail = f"{failed} failed, and passed after a change of {name_changes(state, mends)}."
        if not _code_among(mends):
            return Sequel(CatchOutcome.TESTS_CHANGED, detail)
        if failed_at < self._refused_at:
            return Sequel(CatchOutcome.KNOWN_FAILURE_MENDED, detail)
        return Sequel(CatchOutcome.MENDED, detail)

    def _sequel_of_a_pass(self, state: Session, changes: list[Change]) -> Sequel | None:
        passes = _passes_after(state, self._refused_at)
        passes = [run for run in passes if any(run_sees(run, change) for change in changes)]
        programs = {path: point for path, point in state.checks.programs.items() if point > self._refused_at}
        if passes:
            best = max(passes, key=lambda run: run.check.kind == "test")
            point, detail = best.point, f"`{one_line(best.name)}` passed."
        elif programs:
            point, detail = max(programs.values()), f"The agent ran {name_paths(state, programs)}, which ended well."
        else:
            return None
        return self._sequel_of_passing_at(state, point, detail)

    def _sequel_of_passing_at(self, state: Session, point: Point, detail: str) -> Sequel:
        if edited := _code_among(_edited_between(state, self._refused_at, point)):
            detail = f"{detail} No check saw the refused version of {name_changes(state, edited)}."
            return Sequel(CatchOutcome.PASSED_AFTER_EDITS, detail)
        return Sequel(CatchOutcome.PASSED, detail)


def _names_in(failures: Iterable[Failure]) -> set[str]:
    """The tests that failed, or for a run that names none, its command."""
    return {name for failure in failures for name in failure.names or [failure.run.name]}


def _passes_after(state: Session, point: Point) -> list[Run]:
    return [run for run in state.checks.all_passes if run.point > point]


def _pass_after(state: Session, failed: Run) -> Run | None:
    """The pass by which all that a run failed in had passed again."""
    passes = _passes_after(state, failed.point)
    for count, run in enumerate(passes, start=1):
        if run.supersedes(failed) or (tests_named_by(failed.event) and is_overtaken(failed, passes[:count])):
            return run
    return None


def _edited_between(state: Session, start: Point, end: Point, *, layout_counts: bool = False) -> list[Change]:
    """The files that checks are about, and that differ at two points in more than comments and layout."""
    edited = []
    for change in state.edits.changes.values():
        before, after = change.version_at(start), change.version_at(end)
        if before.digest == after.digest or not matters(state, change):
            continue
        if layout_counts or depth_between(change, before, after) != "none":
            edited.append(change)
    return edited


def _code_among(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if not is_test_file(change.path) and not sets_checks(change.path)]

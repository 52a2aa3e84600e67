"""Which checks ran, and which failures no later run has replaced."""

from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import Check, CheckRan
from supervisor.state.point import SESSION_START, Point
from supervisor.state.selections import CheckScope, Selection, includes


@dataclass(slots=True, weakref_slot=True, eq=False)
class Run:
    """One run of a check."""

    event: CheckRan
    point: Point
    baseline: bool  # The tree held none of the session's code changes when it ran.
    fresh_at: Point  # When its results were made. For a cached run, that is the last real one.
    waived: bool = False  # It was red when the user said `supervisor: skip`.
    first_later_run: int = 0  # For a failure: the index from which `Checks.later_runs` came in after it.

    @property
    def check(self) -> Check:
        return self.event.check

    @property
    def name(self) -> str:
        """The command by which messages refer to it."""
        return self.check.invocation or self.event.command

    def supersedes(self, earlier: "Run") -> bool:
        """Whether this run came after another, and selected all that the other did."""
        return self.point > earlier.point and includes(self.check, earlier.check)


class LaterRun(NamedTuple):
    """A run that ended without failing while another was red, and how things stood when it did."""

    run: Run
    code_changed_at: Point  # The last point before it at which the code changed, or may have.
    turn_started_at: int


class Timing(NamedTuple):
    """How long a check took when it last ran to its end."""

    scope: CheckScope
    seconds: float


@dataclass(slots=True)
class Checks:
    """All the runs of a session, and the latest word on each selection of tests.

    Verdicts may arrive out of order, as when a run in the background ends, so runs are compared by their points.
    """

    runs: dict[tuple[str, int], Run] = field(default_factory=dict)  # By call and step.
    passes: dict[Selection, Run] = field(default_factory=dict)  # The latest of each selection.
    unknown: dict[Selection, Run] = field(default_factory=dict)  # With no verdict, or only a cached one.
    red: list[Run] = field(default_factory=list)  # The failures that no later run supersedes.
    later_runs: list[LaterRun] = field(default_factory=list)  # In the order in which they came in.
    last_fresh: dict[tuple[str, str], Point] = field(default_factory=dict)  # The last real run, by runner and root.
    timings: dict[Selection, Timing] = field(default_factory=dict)

    def add(self, event: CheckRan, point: Point, *, baseline: bool) -> Run | None:
        """Record a run, in place of any earlier account of it. Returns None if it turned out to be no run."""
        call_and_step = (event.call, event.step)
        selection = Selection.of(event.check)
        if earlier_account := self.runs.get(call_and_step):
            point = earlier_account.point
            baseline = earlier_account.baseline
            self._retract(earlier_account, selection)
        if event.verdict is None:
            self.runs.pop(call_and_step, None)
            return None

        run = Run(event, point, baseline=baseline or event.stashed, fresh_at=self._date_results(event, point))
        self.runs[call_and_step] = run
        if event.seconds is not None and not event.running:
            self.timings[selection] = Timing(CheckScope.of(event.check), event.seconds)
        self._file_by_verdict(run, selection)
        return run

    def note_later_run(self, run: Run, *, code_changed_at: Point, turn_started_at: int) -> None:
        """Keep a run that did not fail for comparison with the failures that stand, if there are any."""
        if self.red:
            self.later_runs.append(LaterRun(run, code_changed_at, turn_started_at))

    def revoke_baselines(self, tree: str, *, edited_at: Point) -> None:
        """Correct the failures that followed an edit of code which we only now hear of.

        The edits that a scan finds arrive after the checks of the same call.
        """
        for run in self.red:
            if run.point > edited_at and run.check.tree == tree and not run.event.stashed:
                run.baseline = False

    def waive_failures(self) -> None:
        for run in self.red:
            run.waived = True

    def forget_failures_in(self, tree: str) -> None:
        self.red = [run for run in self.red if run.check.tree != tree]

    def _retract(self, run: Run, selection: Selection) -> None:
        if self.unknown.get(selection) is run:
            del self.unknown[selection]
        self.red = [failure for failure in self.red if failure is not run]

    def _date_results(self, event: CheckRan, point: Point) -> Point:
        """Return when a run's results were made, and keep that for any cached run that replays them."""
        runner_and_root = (event.check.runner, event.check.root)
        last_fresh = self.last_fresh.get(runner_and_root, SESSION_START)
        if event.cached:
            return last_fresh
        if not event.stashed:
            self.last_fresh[runner_and_root] = max(point, last_fresh)
        return point

    def _file_by_verdict(self, run: Run, selection: Selection) -> None:
        event = run.event
        if event.verdict == "fail":
            self._add_failure(run)
        elif event.stashed:
            return  # Without the session's changes, only a failure tells us anything.
        elif event.verdict == "pass":
            self._add_pass(run, selection)
        if event.verdict == "unknown" or event.cached:
            self.unknown[selection] = run

    def _add_pass(self, run: Run, selection: Selection) -> None:
        latest = self.passes.get(selection)
        if latest is None or latest.point <= run.point:
            self.passes[selection] = run
        self.red = [failure for failure in self.red if not run.supersedes(failure)]
        self._drop_unknown_superseded_by(run)

    def _add_failure(self, run: Run) -> None:
        if any(passing.supersedes(run) for passing in self.passes.values()):
            return
        # A failure with the session's changes does not replace one without them, as the two are to be compared.
        self.red = [failure for failure in self.red if failure.baseline != run.baseline or not run.supersedes(failure)]
        self.red.append(run)
        run.first_later_run = len(self.later_runs)
        self._drop_unknown_superseded_by(run)

    def _drop_unknown_superseded_by(self, run: Run) -> None:
        self.unknown = {selection: other for selection, other in self.unknown.items() if not run.supersedes(other)}

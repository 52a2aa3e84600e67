"""Which checks ran, how they ended, and what each could see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import Check, CheckRan, SightSeen, Step, Twin
from supervisor.state.point import SESSION_START, Point
from supervisor.state.selections import Selection, includes
from supervisor.text.paths import rebased

_MAX_FAILURES_OF_A_SELECTION = 5
_MAX_FAILURES = 30
_MAX_AWAITING_SIGHT = 16
_TWIN_PARTS_FROM = 1000  # Added to the part of a run in a copy, for what it says of the original.


class RunId(NamedTuple):
    call: str
    step: int
    part: int = 0

    @classmethod
    def of(cls, event: CheckRan | SightSeen) -> "RunId":
        return cls(event.call, event.step, event.part)

    @classmethod
    def in_hook(cls, call: str, index: int) -> "RunId":
        """That of a check which a commit's hook has yet to run."""
        return cls(call, step=-1, part=index)


class RunSight(NamedTuple):
    """A `SightSeen`, made quick to ask. Without one, only the paths of the files tell what a run can see."""

    blind_to: frozenset[str] = frozenset()
    also_sees: frozenset[str] = frozenset()
    imported_by_failing: frozenset[str] = frozenset()
    not_imported_by_failing: frozenset[str] = frozenset()
    knows_failing_files: bool = False


NOT_LOOKED_INTO = RunSight()


@dataclass(slots=True, eq=False)
class Run:
    """One run of a check."""

    event: CheckRan
    point: Point
    sight: RunSight = NOT_LOOKED_INTO
    is_disowned: bool = False  # It was red when an agent told the user that failures are not its doing.
    contents: Mapping[str, str] | None = None  # For one that was taken over: the digests that it saw, by path.

    @property
    def check(self) -> Check:
        return self.event.check

    @property
    def name(self) -> str:
        """The command by which messages refer to it."""
        if self.event.in_hook:
            return self.check.invocation or self.check.runner
        return self.check.invocation or self.event.command

    def supersedes(self, earlier: "Run") -> bool:
        """Whether this run came after another, and selected all that the other did."""
        return self.point > earlier.point and includes(self.check, earlier.check)


@dataclass(slots=True)
class Checks:
    """All the runs of a session, and the latest word on each selection of tests.

    Verdicts may arrive out of order, as when a run in the background ends, so runs are compared by their points.
    """

    runs: dict[RunId, Run] = field(default_factory=dict)
    all_passes: list[Run] = field(default_factory=list)  # Not those replayed from a cache, or with changes stashed.
    passes: dict[Selection, Run] = field(default_factory=dict)  # The latest of each selection, in order.
    last_test_pass: Point = SESSION_START
    unknown: dict[Selection, Run] = field(default_factory=dict)  # With no verdict, or only a cached one.
    red: list[Run] = field(default_factory=list)  # The failures that no later pass supersedes.
    timed: dict[Selection, Run] = field(default_factory=dict)  # The last of each selection that ran to its end.
    missing: set[tuple[str, str]] = field(default_factory=set)  # The folder and text of each command not found.
    programs: dict[str, Point] = field(default_factory=dict)  # When some of the project's code last ran well, by path,
    programs_tried: dict[str, Point] = field(default_factory=dict)  # and when it last ran without being seen to fail.
    lint_reported_at: int = 0  # When the agent last learnt of a linter's complaints from the user or from CI.
    hook_steps: dict[str, tuple[Step, ...]] = field(default_factory=dict)  # The checks of each tree's commit hook.
    awaiting_sight: dict[RunId, Run] = field(default_factory=dict)  # No observer has said yet what these can see.
    foreseen: dict[RunId, RunSight] = field(default_factory=dict)  # For the checks of a call that has yet to run.
    taken_over: set[str] = field(default_factory=set)  # The sessions of `supervisor check` whose runs are among these.

    def add(self, event: CheckRan, point: Point, contents: Mapping[str, str] | None = None) -> None:
        """Record a run, in place of any earlier account of it."""
        run_id = RunId.of(event)
        run = Run(event, point, contents=contents)
        if earlier_account := self.runs.get(run_id):
            run = Run(event, earlier_account.point, earlier_account.sight)
            self._retract(earlier_account)
        if event.verdict is None:
            self.runs.pop(run_id, None)
            self.awaiting_sight.pop(run_id, None)
            if event.missing:
                self.missing.add((run.check.root, run.name))
            return

        self.runs[run_id] = run
        self.missing.discard((run.check.root, run.name))
        if event.seconds is not None and not (event.running or event.cached):
            self.timed[Selection.of(event.check)] = run
        for account in _accounts_of(run):
            self._file_by_verdict(account)
            self.awaiting_sight[RunId.of(account.event)] = account
        while len(self.awaiting_sight) > _MAX_AWAITING_SIGHT:
            del self.awaiting_sight[next(iter(self.awaiting_sight))]

    def add_sight(self, event: SightSeen) -> None:
        sight = RunSight(
            blind_to=frozenset(event.blind_to),
            also_sees=frozenset(event.also_sees),
            imported_by_failing=frozenset(event.imported_by_failing),
            not_imported_by_failing=frozenset(event.not_imported_by_failing),
            knows_failing_files=event.knows_failing_files,
        )
        run_id = RunId.of(event)
        if run := self.awaiting_sight.pop(run_id, None) or self.runs.get(run_id):
            run.sight = sight
        else:
            self.foreseen = {other: seen for other, seen in self.foreseen.items() if other.call == event.call}
            self.foreseen[run_id] = sight

    def note_hook_check(self, check: Check) -> None:
        steps = (*self.hook_steps.get(check.tree, ()), Step(argv=(check.runner,), cwd=check.root, check=check))
        self.hook_steps[check.tree] = tuple(dict.fromkeys(steps))

    def forget_failures_in(self, tree: str) -> None:
        self.red = [run for run in self.red if run.check.tree != tree]

    def _retract(self, run: Run) -> None:
        run_ids = {RunId.of(account.event) for account in _accounts_of(run)}
        self.unknown = {key: other for key, other in self.unknown.items() if RunId.of(other.event) not in run_ids}
        self.red = [failure for failure in self.red if RunId.of(failure.event) not in run_ids]

    def _file_by_verdict(self, run: Run) -> None:
        event = run.event
        if event.between_edits:
            return  # No file has kept the content that it saw.
        if event.verdict == "fail":
            self._add_failure(run)
        elif event.stashed:
            return  # Without the session's changes, only a failure tells us anything.
        elif event.verdict == "unknown" or event.cached:
            self.unknown[Selection.of(run.check)] = run
        else:
            self._add_pass(run)

    def _add_pass(self, run: Run) -> None:
        self.all_passes.append(run)
        selection = Selection.of(run.check)
        latest = self.passes.get(selection)
        if latest is None or latest.point <= run.point:
            self.passes.pop(selection, None)
            is_in_order = not self.passes or next(reversed(self.passes.values())).point <= run.point
            self.passes[selection] = run
            if not is_in_order:
                self.passes = dict(sorted(self.passes.items(), key=lambda item: item[1].point))
        if run.check.kind == "test":
            self.last_test_pass = max(self.last_test_pass, run.point)
        self.red = [failure for failure in self.red if not run.supersedes(failure)]
        self._drop_unknown_superseded_by(run)

    def _add_failure(self, run: Run) -> None:
        if any(passing.supersedes(run) for passing in self.passes.values()):
            return
        # Earlier failures stay, to show what failed before the session's changes did. The first is the likeliest to.
        selection = Selection.of(run.check)
        alike = [failure for failure in self.red if Selection.of(failure.check) == selection]
        if alike and not run.event.failing and run.event.failed and run.event.failed == alike[-1].event.failed:
            # A filter has cut off the names. As many failed as last time, so they are taken to be the same.
            as_before = {"failing": alike[-1].event.failing, "lacks_setup": alike[-1].event.lacks_setup}
            run.event = run.event.model_copy(update=as_before)
        if len(alike) >= _MAX_FAILURES_OF_A_SELECTION:
            self.red.remove(min(alike[1:], key=lambda failure: failure.event.stashed))
        self.red.append(run)
        if len(self.red) > _MAX_FAILURES:
            del self.red[_MAX_FAILURES // 2]  # The oldest are baselines, and the newest tell of the present.
        self._drop_unknown_superseded_by(run)

    def _drop_unknown_superseded_by(self, run: Run) -> None:
        self.unknown = {selection: other for selection, other in self.unknown.items() if not run.supersedes(other)}


def _accounts_of(run: Run) -> list[Run]:
    """A run in a copy of a work tree tells of that tree too. Its failure is filed only once, where it belongs."""
    twin = run.event.twin
    if twin is None or (run.event.verdict == "fail" and not twin.has_same_content):
        return [run]
    if run.event.verdict == "fail":
        return [_as_if_in_the_original(run, twin)]
    return [run, _as_if_in_the_original(run, twin)]


def _as_if_in_the_original(run: Run, twin: Twin) -> Run:
    """What a run in a copy of a work tree says of that tree. If the two were not compared, it gives no verdict."""
    check = run.check.model_copy(
        update={
            "tree": twin.tree,
            "root": rebased(run.check.root or twin.folder, twin.folder, twin.tree),
            "targets": tuple(rebased(target, twin.folder, twin.tree) for target in run.check.targets),
        }
    )
    event = run.event.model_copy(update={"check": check, "part": run.event.part + _TWIN_PARTS_FROM})
    if not twin.has_same_content:
        event = event.model_copy(update={"verdict": "unknown"})
    return Run(event, run.point)

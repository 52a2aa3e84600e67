"""Which checks ran, and which failures still stand."""

from dataclasses import dataclass, field

from supervisor.events import Check, CheckRan
from supervisor.state.calls import Moment
from supervisor.text.paths import inside

Identity = tuple[str, str, tuple[str, ...], tuple[str, ...], str]


@dataclass(slots=True, eq=False)
class Run:
    event: CheckRan
    moment: Moment
    baseline: bool  # The tree held none of the session's code changes when it ran.
    fresh_at: Moment  # For a cached run, the last real one.
    waived: bool = False
    outdated: bool = False  # A failure that an edit and a later run have left in doubt.

    @property
    def check(self) -> Check:
        return self.event.check

    @property
    def name(self) -> str:
        return self.check.invocation or self.event.command


def identity(check: Check) -> Identity:
    return check.runner, check.root, check.targets, check.filters, check.configured


def is_transparent(check: Check) -> bool:
    return check.runner != check.task or bool(check.inner)


def includes(wide: Check, narrow: Check) -> bool:
    """Whether `narrow` is the same selection as `wide`, or a part of it."""
    same_task = bool(wide.task) and narrow.task in (wide.task, wide.task.removesuffix(":fix"))
    same_runner = narrow.runner in (wide.runner, *wide.inner) or (same_task and inside(narrow.root, wide.root))
    # A task whose script we could not read stands for whichever runner of its kind the package has.
    opaque = not (is_transparent(wide) and is_transparent(narrow))
    if not (same_runner or (opaque and wide.kind == narrow.kind and not (wide.task and narrow.task))):
        return False
    selected = all(any(inside(target, place) for place in wide.targets) for target in narrow.targets)
    return wide.tree == narrow.tree and selected and set(wide.filters) <= set(narrow.filters)


@dataclass(slots=True)
class Checks:
    runs: dict[tuple[str, int], Run] = field(default_factory=dict)
    passes: dict[Identity, Run] = field(default_factory=dict)  # The latest of each selection.
    unknown: dict[Identity, Run] = field(default_factory=dict)
    red: list[Run] = field(default_factory=list)
    last_fresh: dict[tuple[str, str], Moment] = field(default_factory=dict)
    seconds: dict[Identity, tuple[Check, float]] = field(default_factory=dict)

    def ran(self, event: CheckRan, moment: Moment, baseline: bool) -> Run | None:
        key, selection = (event.call, event.step), identity(event.check)
        if (earlier := self.runs.get(key)) is not None:
            moment, baseline = earlier.moment, earlier.baseline
            if self.unknown.get(selection) is earlier:
                del self.unknown[selection]
            self.red = [run for run in self.red if run is not earlier]
        if event.verdict is None:
            self.runs.pop(key, None)
            return None
        runner = (event.check.runner, event.check.root)
        if not (event.cached or event.stashed):
            self.last_fresh[runner] = max(moment, self.last_fresh.get(runner, moment))
        run = Run(
            event, moment, baseline or event.stashed, self.last_fresh.get(runner, (0, 0)) if event.cached else moment
        )
        self.runs[key] = run
        if event.seconds is not None and not event.running:
            self.seconds[selection] = (event.check, event.seconds)
        if event.verdict == "fail":
            self.failed(run)
        elif event.stashed:
            return None
        elif event.verdict == "pass":
            self.passed(run)
        if event.verdict == "unknown" or event.cached:
            self.unknown[selection] = run
        return run

    def passed(self, run: Run) -> None:
        selection = identity(run.check)
        if selection not in self.passes or self.passes[selection].moment <= run.moment:
            self.passes[selection] = run
        self.red = [red for red in self.red if not supersedes(run, red)]
        self.unknown = {key: other for key, other in self.unknown.items() if not supersedes(run, other)}

    def failed(self, run: Run) -> None:
        if any(supersedes(later, run) for later in self.passes.values()):
            return
        self.red = [red for red in self.red if red.baseline != run.baseline or not supersedes(run, red)] + [run]
        self.unknown = {key: other for key, other in self.unknown.items() if not supersedes(run, other)}

    def was_red_before(self, run: Run) -> bool:
        """Whether all that failed in this run had failed without the session's changes too."""
        if run.baseline:
            return True
        before = [
            old
            for old in self.red
            if old.baseline and (includes(old.check, run.check) or includes(run.check, old.check))
        ]
        known = {name for old in before for name in old.event.failing}
        counts = [old.event.failed for old in before]
        if not before or (run.event.failed and None not in counts and run.event.failed > sum(filter(None, counts))):
            return False
        all_named = all(old.event.failing and len(old.event.failing) >= (old.event.failed or 0) for old in before)
        return not all_named or known.issuperset(run.event.failing)


def supersedes(later: Run, earlier: Run) -> bool:
    return later.moment > earlier.moment and includes(later.check, earlier.check)

"""What a session still owes: its edits and checks, weighed by the policy."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from supervisor.events import ABSENT, Check, FoundCheck
from supervisor.runners.hints import COMPILERS, RUNNER_HINTS, SHELL_CHECKERS
from supervisor.runners.outputs import MAX_NAMES
from supervisor.runners.tasks import STRENGTH
from supervisor.state.checks import Run, supersedes
from supervisor.state.edits import ORIGINAL, SHELL_CHECKED, WAIVED, Change
from supervisor.state.session import Session
from supervisor.text.file_kinds import kind_of
from supervisor.text.paths import inside, matches, relative

SHELL_SCRIPTS = (".sh", ".bash")


@dataclass(slots=True)
class Debt:
    unchecked: list[Change] = field(default_factory=list)
    unclear: dict[Change, Run] = field(default_factory=dict)  # A check ran since, with no verdict.
    excused: list[Change] = field(default_factory=list)  # Checked, but by a run that was red before too.
    uncheckable: list[Change] = field(default_factory=list)  # No check is known for them.
    config: list[Change] = field(default_factory=list)
    red: list[Run] = field(default_factory=list)
    red_before: list[Run] = field(default_factory=list)

    @property
    def unverified(self) -> list[str]:
        return sorted(change.path for change in (*self.unchecked, *self.unclear, *self.uncheckable))


def covering(state: Session, change: Change) -> list[str]:
    """The `[[checks]]` whose `covers` name this file."""
    home = state.context.home
    return [check.command for check in state.policy.checks if matches(change.path, check.covers, change.tree, home)]


def candidates(state: Session, change: Change) -> list[FoundCheck]:
    """The checks that would cover a change, the one to recommend first."""
    named = covering(state, change)
    configured = [FoundCheck(command=command, kind="test", root=change.tree) for command in named]
    if kind_of(change.path) != "code" or change.ignored:
        return configured
    general = [check.command for check in state.policy.checks if not check.covers]
    configured += [FoundCheck(command=command, kind="test", root=change.tree) for command in general]
    proven = [
        FoundCheck(command=run.check.invocation, kind=run.check.kind, root=run.check.root)
        for run in reversed(state.checks.passes.values())
        if run.check.invocation and not (run.check.filters or run.check.configured)
        if run.check.tree == change.tree and run.check.targets == (run.check.root,)
    ]
    found = [check for check in (*proven, *state.found.get(change.tree, ())) if inside(change.path, check.root)]
    hints = RUNNER_HINTS.get("." + change.path.rpartition(".")[2], ())
    found.sort(key=lambda c: (-STRENGTH.index(c.kind), -len(c.root), not any(hint in c.command for hint in hints)))
    if found and change.path.endswith(SHELL_SCRIPTS):  # Few test suites run a project's shell scripts.
        found.insert(
            0,
            FoundCheck(
                command=f"bash -n {shlex.quote(relative(change.path, change.tree))}", kind="build", root=change.tree
            ),
        )
    return configured + found


def sufficient(state: Session, change: Change, checks: list[FoundCheck]) -> set[str]:
    """What may vouch for a change. Lint stands in for tests only where there are none."""
    vouchers = {ORIGINAL, WAIVED, *covering(state, change)}
    if len(vouchers) > 2 and (kind_of(change.path) != "code" or change.ignored):
        return vouchers
    vouchers.update(check.command for check in state.policy.checks if not check.covers)
    vouchers.update([SHELL_CHECKED] * change.path.endswith(SHELL_SCRIPTS))
    return vouchers | ({"test"} if any(check.kind == "test" for check in checks) else set(STRENGTH))


def is_covered_by(check: Check, change: Change, vouchers: set[str]) -> bool:
    by_kind = check.runner != check.configured and check.kind in vouchers and inside(change.path, check.root)
    if check.runner in SHELL_CHECKERS:
        by_kind = SHELL_CHECKED in vouchers and matches(change.path, check.targets, "/")
    return check.tree == change.tree and (by_kind or check.configured in vouchers)


def owed(state: Session, concerns: Callable[[Change], bool] = lambda change: True, agent: str = "") -> Debt:
    """The debt as `agent` faces it: that of subagents still at work is not yet its own."""
    busy = state.working - {agent}
    debt = Debt()
    changes = [
        change
        for change in state.edits.changes.values()
        if change.agent not in busy and concerns(change) and not change.undone
        if (kind_of(change.path) != "prose" and not change.ignored) or (state.policy.checks and covering(state, change))
    ]
    for run in state.checks.red:
        if run.waived or run.event.agent in busy or is_moot(state, run):
            continue
        under = [change for change in changes if change.is_under(run)]
        # A file that only `covers` brings in is no code, so the fold took its tree for unchanged.
        own = any(run.check.configured in covering(state, c) and c.first < run.moment for c in under if run.baseline)
        if not own and (not under or state.checks.was_red_before(run) or blames_others(run, under)):
            debt.red_before.append(run)
        else:
            debt.red.append(run)
    for change in changes:
        if "test" not in change.vouched or state.policy.checks:
            weigh(state, change, debt)
    return debt


def blames_others(run: Run, changes: list[Change]) -> bool:
    """A linter that names only files which the session left alone. Unlike a test's, its findings are local."""
    named = [name.removeprefix("./") for name in run.event.failing]
    only_files = bool(named) and all(kind_of(name) == "code" for name in named)
    is_local = run.check.kind == "lint" and run.check.runner not in COMPILERS and len(named) < MAX_NAMES
    return is_local and only_files and not any(change.path.endswith(name) for name in named for change in changes)


def is_moot(state: Session, run: Run) -> bool:
    """A failure whose test files are gone, or that an edit and a later run have since left in doubt."""
    changes = [state.edits.changes.get(target.partition("/::")[0]) for target in run.check.targets]
    if changes and all(change and change.created and change.on_disk == ABSENT for change in changes):
        return True
    running = (other for other in state.checks.unknown.values() if supersedes(other, run))
    return run.outdated or any(run.moment < state.edits.last < other.moment for other in running)


def weigh(state: Session, change: Change, debt: Debt) -> None:
    checks = candidates(state, change)
    vouchers = sufficient(state, change, checks)
    if vouchers & change.vouched:
        return

    def first_of(runs: Iterable[Run]) -> Run | None:
        return next(
            (run for run in runs if run.moment > change.moment and is_covered_by(run.check, change, vouchers)), None
        )

    if kind_of(change.path) == "config" and not covering(state, change):
        if not change.vouched:
            debt.config.append(change)
    elif first_of(run for run in debt.red_before if not run.event.stashed):
        debt.excused.append(change)
    elif unclear := first_of(state.checks.unknown.values()):
        debt.unclear[change] = unclear
    else:
        (debt.unchecked if checks else debt.uncheckable).append(change)


def quickest_seconds(state: Session, change: Change) -> float | None:
    """How long the cheapest check that would cover a change last took."""
    checks = candidates(state, change)
    vouchers = sufficient(state, change, checks)
    timed = [
        seconds
        for check, seconds in state.checks.seconds.values()
        if check.tree == change.tree and inside(change.path, check.root) and {check.kind, check.configured} & vouchers
    ]
    earlier = [check.seconds for check in checks if check.seconds is not None and check.kind in vouchers]
    return min(timed or earlier, default=None)

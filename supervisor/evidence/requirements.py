"""What a change needs: which vouchers would do for it, and which checks to recommend."""

import shlex
from dataclasses import dataclass
from operator import attrgetter

from supervisor.events import FoundCheck
from supervisor.evidence.coverage import CHECK_KINDS, Mark, Purpose, Voucher, declared, vouchers_from
from supervisor.runners.file_kinds import kind_of
from supervisor.runners.registry import KINDS_BY_STRENGTH
from supervisor.runners.traits import command_hints_for
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import inside, matches, relative

_SHELL_SCRIPT_SUFFIXES = (".sh", ".bash")


@dataclass(frozen=True, slots=True)
class Requirement:
    """What one change needs."""

    accepted: set[Voucher]  # Any one of these is enough.
    candidates: list[FoundCheck]  # The checks that we know for it, the one to recommend first.


def needs_evidence(state: Session, change: Change) -> bool:
    """Whether a change counts at all. Prose and ignored files count only where a declared check covers them."""
    if kind_of(change.path) != "prose" and not change.ignored:
        return True
    return bool(state.policy.checks and commands_covering(state, change))


def commands_covering(state: Session, change: Change) -> list[str]:
    """The commands of the `[[checks]]` whose `covers` name a changed file."""
    home = state.context.home
    return [check.command for check in state.policy.checks if matches(change.path, check.covers, change.tree, home)]


def requirement_of(state: Session, change: Change) -> Requirement:
    """Work out what a change needs, from its kind of file, the policy and the checks that its package has."""
    covering = commands_covering(state, change)
    general = [check.command for check in state.policy.checks if not check.covers]
    is_code = kind_of(change.path) == "code" and not change.ignored

    candidates = _as_candidates(covering, change.tree)
    if is_code:
        candidates += _as_candidates(general, change.tree)
        candidates += _package_checks(state, change)

    accepted: set[Voucher] = {Mark.ORIGINAL, Mark.WAIVED}
    accepted.update(declared(command) for command in covering)
    if covering and not is_code:
        return Requirement(accepted, candidates)

    accepted.update(declared(command) for command in general)
    if change.path.endswith(_SHELL_SCRIPT_SUFFIXES):
        accepted.add(Mark.SHELL_CHECKED)
    if any(check.kind == "test" for check in candidates):
        accepted.add("test")
    else:
        accepted.update(CHECK_KINDS)  # Lint stands in for tests only where there are none.
    return Requirement(accepted, candidates)


def quickest_seconds(state: Session, change: Change) -> float | None:
    """How long the cheapest check that would cover a change last took: in this session, or else in an earlier one."""
    requirement = requirement_of(state, change)
    for timing in sorted(state.checks.timings.values(), key=attrgetter("seconds")):
        if vouchers_from(timing.scope, change.path, change.tree, Purpose.ESTIMATE) & requirement.accepted:
            return timing.seconds
    accepted_checks = [check for check in requirement.candidates if check.kind in requirement.accepted]
    return min((check.seconds for check in accepted_checks if check.seconds is not None), default=None)


def _as_candidates(declared_commands: list[str], tree: str) -> list[FoundCheck]:
    return [FoundCheck(command=command, kind="test", root=tree) for command in declared_commands]


def _package_checks(state: Session, change: Change) -> list[FoundCheck]:
    """The checks of the packages that hold a file of code, the best first."""
    known = [*_proven_checks(state, change.tree), *state.found_checks.get(change.tree, ())]
    checks = [check for check in known if inside(change.path, check.root)]
    hints = command_hints_for(change.path)

    def merit(check: FoundCheck) -> tuple[int, int, bool]:
        """The strongest kind wins, then the innermost package, then a runner for the file's language."""
        fits_language = any(hint in check.command for hint in hints)
        return KINDS_BY_STRENGTH.index(check.kind), len(check.root), fits_language

    checks.sort(key=merit, reverse=True)
    if checks and change.path.endswith(_SHELL_SCRIPT_SUFFIXES):
        # Few test suites run a project's shell scripts.
        script = shlex.quote(relative(change.path, change.tree))
        checks.insert(0, FoundCheck(command=f"bash -n {script}", kind="build", root=change.tree))
    return checks


def _proven_checks(state: Session, tree: str) -> list[FoundCheck]:
    """The commands that have passed on a whole package in this session, the newest first."""
    proven = []
    for run in reversed(state.checks.passes.values()):
        check = run.event.check
        if check.configured or not check.invocation:
            continue
        if check.tree == tree and check.selects_whole_package:
            proven.append(FoundCheck(command=check.invocation, kind=check.kind, root=check.root))
    return proven

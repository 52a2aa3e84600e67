"""Which commands to run for some changes. Pure: it only picks among the remedies that `evidence/` names."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from supervisor.events import Check
from supervisor.evidence.debt import owed
from supervisor.evidence.declared import check_of_command, commands_covering, general_commands
from supervisor.evidence.levels import Level, level_from
from supervisor.evidence.remedies import Remedy, known_checks, quick_among, remedies_for
from supervisor.evidence.sight import can_see
from supervisor.evidence.standing import Status
from supervisor.runners.file_kinds import is_secret, sets_checks
from supervisor.runners.traits import without_wrapper
from supervisor.state.edits import Change
from supervisor.state.selections import includes
from supervisor.state.session import Session


class PlannedCommand(NamedTuple):
    """A command line to run, and why."""

    command: str
    folder: str
    paths: tuple[str, ...] = ()  # The changed files that owe it.
    seconds: float | None = None  # How long it takes, if that is known.

    @property
    def key(self) -> tuple[str, str]:
        """What tells it from another."""
        return self.command, self.folder


def owed_commands(
    state: Session, changes: Iterable[Change] | None = None, *, max_seconds: float | None = None
) -> list[PlannedCommand]:
    """The commands that would settle some changes, by default all of a session's. Each comes once.

    For each file it is the one that a refusal would name, unless one that is run anyway does as well. A check
    that takes over `max_seconds`, by default the policy's, gives way to one for the closest tests.
    """
    standings = owed(state).standings
    if changes is None:
        changes = standings
    unsettled = [change for change in changes if change in standings and standings[change].status is not Status.WAIVED]

    chosen: dict[tuple[str, str], PlannedCommand] = {}
    for change in unsettled:
        for remedy in _choose(state, change, chosen, max_seconds or state.policy.max_check_seconds):
            key = (remedy.command, remedy.folder)
            planned = chosen.get(key) or PlannedCommand(remedy.command, remedy.folder, seconds=remedy.seconds)
            chosen[key] = planned._replace(paths=(*planned.paths, change.path))
    return _without_parts_of_others(state, list(chosen.values()))


def known_commands(state: Session, packages: Collection[str]) -> list[PlannedCommand]:
    """Every check that the policy declares or that was found in these folders, and whatever else the changes owe."""
    tree = state.context.project
    commands = [PlannedCommand(check.command, tree) for check in state.policy.checks]
    checks = [check for each in commands if (check := check_of_command(each.command, tree, tree))]
    for found in sorted(state.found_checks.get(tree, ()), key=lambda found: found.root):
        if (
            found.root not in packages
            or found.check is None
            or any(_repeats(found.check, earlier) for earlier in checks)
        ):
            continue
        command = found.command
        if (found.root, command) in state.checks.missing and found.check.selects_whole_package:
            command = without_wrapper(command, found.check)
        checks.append(found.check)
        commands.append(PlannedCommand(command, found.root, seconds=found.seconds))

    by_key = {planned.key: planned for planned in commands}
    for planned in owed_commands(state, max_seconds=math.inf):
        check = check_of_command(planned.command, planned.folder, tree)
        if planned.key in by_key or not (check and any(_repeats(check, earlier) for earlier in checks)):
            by_key[planned.key] = planned
    return list(by_key.values())


def _repeats(check: Check, earlier: Check) -> bool:
    """A run at the top of a tree may leave out a package below, unless it is one of a workspace's members."""
    return (check.root == earlier.root or earlier.in_members) and includes(earlier, check)


def _choose(state: Session, change: Change, chosen: Collection[tuple[str, str]], max_seconds: float) -> list[Remedy]:
    standing = owed(state).standings[change]
    remedies = standing.remedies or remedies_for(state, change)
    if standing.status is Status.CONFIG:
        if not _may_steer_checks(change):
            return []
        remedies = remedies or _checks_that_see(state, change)

    # Any one declared check would vouch. But who declares a linter and tests does not mean that the linter will do.
    declared_commands = commands_covering(state, change) or general_commands(state)
    if declared := [remedy for remedy in remedies if remedy.command in declared_commands]:
        return declared
    if not remedies:
        return []
    usual = quick_among(remedies, max_seconds) or remedies[0]
    for remedy in remedies:
        if (remedy.command, remedy.folder) in chosen and remedy.level >= max(usual.level, Level.LINTED):
            return [remedy]
    return [usual]


def _may_steer_checks(change: Change) -> bool:
    """Not so the files of CI and editors, whose names begin with a dot, nor those with keys."""
    is_hidden = "/." in change.path.removeprefix(change.tree)
    return sets_checks(change.path) or not (is_hidden or is_secret(change.path))


def _checks_that_see(state: Session, change: Change) -> list[Remedy]:
    """Configuration has no language, and so no remedy. The best check of the nearest package may still mind it."""
    remedies = []
    for found in known_checks(state, change):
        is_missing = (found.root, found.command) in state.checks.missing
        if found.check and not is_missing and can_see(found.check, change.path, change.tree):
            remedies.append(Remedy(found.command, found.root, level_from(state, found.check, change), found.seconds))
    return sorted(remedies, key=lambda remedy: (len(remedy.folder), remedy.level), reverse=True)


def _without_parts_of_others(state: Session, commands: Sequence[PlannedCommand]) -> list[PlannedCommand]:
    """Leave out `pytest test_cart.py` where another file owes `pytest`."""
    narrow = {
        (found.command, found.root): found.check for reach in state.reach.values() if (found := reach.narrow_check)
    }
    whole = {(found.command, found.root): found.check for checks in state.found_checks.values() for found in checks}
    kept = {planned.key: planned for planned in commands}
    for planned in commands:
        part = narrow.get(planned.key)
        for other in kept.values():
            check = whole.get(other.key)
            if part and check and other.key != planned.key and _repeats(part, check):
                kept[other.key] = other._replace(paths=other.paths + planned.paths)
                del kept[planned.key]
                break
    return list(kept.values())

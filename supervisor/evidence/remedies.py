"""Which check to name for a change: one that can see it, that exists, and that is quick enough to demand."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from supervisor.events import Check, FoundCheck
from supervisor.evidence.declared import check_of_command, commands_covering, general_commands
from supervisor.evidence.levels import Level, level_from
from supervisor.evidence.memo import until_next_event
from supervisor.evidence.sight import can_see
from supervisor.reach.names import is_test_file
from supervisor.runners.languages import language_of, languages_of
from supervisor.runners.traits import without_wrapper
from supervisor.state.edits import Change
from supervisor.state.selections import includes
from supervisor.state.session import Session
from supervisor.text.paths import inside, relative

_SHELL = "shell"


class Remedy(NamedTuple):
    """A command that we can name to an agent."""

    command: str
    folder: str  # Where to run it.
    level: Level  # What its pass would be worth for the file. `UNCHECKED` if it cannot see it as yet.
    seconds: float | None = None  # How long it takes, if that is known.


def has_tests(state: Session, change: Change) -> bool:
    """Whether tests are known to see a file, so that nothing less than their pass will do for it."""
    if general_commands(state) and language_of(change.path) != _SHELL:
        return True  # The user has said so.
    if reach := state.reach.get(change.path):
        return reach.has_tests
    return is_test_file(change.path) and not change.was_moved_away


def remedies_for(state: Session, change: Change) -> list[Remedy]:
    """The checks that a file's packages have for its language, the one to name first."""
    if covering := commands_covering(state, change):
        demanded = [_declared_remedy(state, command, change.tree) for command in covering]
        return [remedy for remedy in demanded if not _is_missing(state, remedy.command, remedy.folder)]
    remedies = [_declared_remedy(state, command, change.tree) for command in general_commands(state)]

    reach = state.reach.get(change.path)
    found = _found_remedies(state, change)
    # Where no test is known to see the file, a build says more of it than tests that merely may.
    wanted = Level.TESTED
    if reach and not reach.has_tests:
        wanted = Level.BUILT
    found.sort(key=lambda remedy: (remedy.level == wanted, remedy.level, len(remedy.folder)), reverse=True)
    remedies += found

    if reach and reach.narrow_check and reach.narrow_check.check and not general_commands(state):
        remedies.append(_remedy_of(state, change, reach.narrow_check))
    if _is_script_in_doubt(change) and state.found_checks.get(change.tree) and not has_tests(state, change):
        script = shlex.quote(relative(change.path, change.tree))
        remedies.insert(0, Remedy(f"bash -n {script}", change.tree, Level.BUILT))
    return [remedy for remedy in remedies if not _is_missing(state, remedy.command, remedy.folder)]


def known_checks(state: Session, change: Change) -> list[FoundCheck]:
    """The checks of the packages that hold a file, each once and with what it checks."""
    by_place: dict[tuple[str, str], FoundCheck] = {}
    for found in [*_proven_checks(state, change.tree), *state.found_checks.get(change.tree, ())]:
        if not inside(change.path, found.root) or (found.root, found.command) in by_place:
            continue
        if found.check:
            by_place[found.root, found.command] = found
        elif check := check_of_command(found.command, found.root, change.tree):  # As version 0.1.0 logged it.
            by_place[found.root, found.command] = found.model_copy(update={"check": check})
    return list(by_place.values())


def quick_among(remedies: Sequence[Remedy], max_seconds: float) -> Remedy | None:
    """The first that takes no longer than this. One that was never timed counts as quick."""
    for remedy in remedies:
        if remedy.seconds is None or remedy.seconds <= max_seconds:
            return remedy
    return None


def _found_remedies(state: Session, change: Change) -> list[Remedy]:
    """A check that is blind to the file is worth naming only if a new test would make it see.

    That is not so for the root of a workspace, whose tests all lie in its members.
    """
    checks = _for_language_of(change.path, known_checks(state, change))
    workspace_roots = {found.root for found in checks if _check_of(found).in_members}
    remedies = []
    for found in checks:
        remedy = _remedy_of(state, change, found)
        if remedy.level > Level.UNCHECKED or (found.kind == "test" and found.root not in workspace_roots):
            remedies.append(remedy)
    return remedies


def _is_script_in_doubt(change: Change) -> bool:
    """Of a shell script that we could parse ourselves, `bash -n` would tell nothing new."""
    return change.path.endswith((".sh", ".bash")) and change.fingerprints.get(change.present.digest) is None


def _is_missing(state: Session, command: str, folder: str) -> bool:
    missing_here = (missing for root, missing in state.checks.missing if root == folder)
    return any(f"{command} ".startswith(f"{missing} ") for missing in missing_here)


def _declared_remedy(state: Session, command: str, tree: str) -> Remedy:
    timings = [run.event.seconds for run in state.checks.timed.values() if run.check.configured == command]
    return Remedy(command, tree, Level.TESTED, seconds=next(reversed(timings), None))


def _for_language_of(path: str, checks: list[FoundCheck]) -> list[FoundCheck]:
    language = language_of(path)
    for_language = []
    for_any = []
    for found in checks:
        languages = languages_of(_check_of(found))
        if languages is None:
            for_any.append(found)
        elif language in languages:
            for_language.append(found)
    # A task that we cannot see into, such as `make test`, is taken to run what the package's other checks do.
    if for_language or (language and len(for_any) == len(checks)):
        return for_language + for_any
    return []


def _check_of(found: FoundCheck) -> Check:
    assert found.check
    return found.check


@until_next_event
def _proven_checks(state: Session, tree: str) -> list[FoundCheck]:
    """The commands that have passed on a whole package in this session, the newest first."""
    proven = []
    for run in reversed(state.checks.passes.values()):
        check = run.check
        if check.tree == tree and check.selects_whole_package and check.invocation and not check.configured:
            proven.append(FoundCheck(command=check.invocation, kind=check.kind, root=check.root, check=check))
    return proven


def _remedy_of(state: Session, change: Change, found: FoundCheck) -> Remedy:
    check = _check_of(found)
    reach = state.reach.get(change.path)
    is_blind = reach is not None and found.command in reach.blind_commands
    level = Level.UNCHECKED
    if not is_blind and can_see(check, change.path, change.tree):
        level = level_from(state, check, change)
    command = found.command
    if _is_missing(state, command, found.root) and check.selects_whole_package:
        command = without_wrapper(command, check)
    return Remedy(command, found.root, level, seconds=_seconds_of(state, found))


@until_next_event
def _seconds_of(state: Session, found: FoundCheck) -> float | None:
    """A check takes at least as long as any part of it did. This session's timings beat those of earlier ones."""
    parts = (run for run in state.checks.timed.values() if includes(_check_of(found), run.check))
    return max((run.event.seconds or 0 for run in parts), default=found.seconds)

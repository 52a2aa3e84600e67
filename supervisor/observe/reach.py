"""Putting what a project's map knows into events: which tests reach a changed file, and which files a run can see."""

from collections.abc import Callable, Sequence

from supervisor.events import FileReach, FoundCheck, SightSeen
from supervisor.evidence.failure_names import is_spelling_of
from supervisor.evidence.questions import Content, ReachQuestion, SightQuestion
from supervisor.evidence.sight import can_see
from supervisor.reach.files import ProjectFiles
from supervisor.reach.narrowing import narrow_command
from supervisor.reach.project_map import ProjectMap
from supervisor.shell.analysis import analyse
from supervisor.shell.surroundings import Surroundings
from supervisor.syntax import changed_names
from supervisor.text.paths import absolute, inside, relative

MAX_OWN_TESTS = 5
_MAX_NARROW_TESTS = 3

FindText = Callable[[Content], str | None]


def analysed(found: FoundCheck, world: Surroundings) -> FoundCheck:
    """Add what a command checks, by the project's scripts."""
    checks = [step.check for step in analyse(found.command, found.root, world).steps if step.check]
    if not checks:
        return found
    return found.model_copy(update={"check": checks[-1]})


def reach_of(question: ReachQuestion, project: ProjectMap, world: Surroundings, find_text: FindText) -> FileReach:
    path = question.present.path
    tests = project.tests_that_see(path)
    own_tests = project.own_tests(path, _changed_names(question, find_text, tests))[:MAX_OWN_TESTS]
    blind = [found for found in question.checks if found.check and project.sight(found.check, path) == "no"]
    seeing = [found for found in question.checks if found not in blind]
    return FileReach(
        path=path,
        has_tests=bool(tests),
        own_tests=tuple(own_tests),
        blind_commands=tuple(found.command for found in blind if not _has_namesake(found, seeing)),
        narrow_check=_narrow_check(seeing, (own_tests or tests)[:_MAX_NARROW_TESTS], world),
    )


def sight_of(question: SightQuestion, project: ProjectMap, files: ProjectFiles) -> SightSeen:
    check = question.check
    blind_to = []
    also_sees = []
    for path in question.paths:
        by_map = project.sight(check, path) != "no"
        by_path = can_see(check, path, check.tree)
        if by_path and not by_map:
            blind_to.append(path)
        elif by_map and not by_path:
            also_sees.append(path)

    leads = {}
    if failing_files := _locate(question.failing_files, check.root, files):
        leads = {path: project.leads_to(failing_files, path) for path in question.paths}
    return SightSeen(
        call=question.run.call,
        step=question.run.step,
        part=question.run.part,
        blind_to=tuple(blind_to),
        also_sees=tuple(also_sees),
        knows_failing_files=bool(failing_files),
        imported_by_failing=tuple(path for path, sight in leads.items() if sight == "yes"),
        not_imported_by_failing=tuple(path for path, sight in leads.items() if sight == "no"),
    )


def _has_namesake(found: FoundCheck, others: Sequence[FoundCheck]) -> bool:
    """Whether the same command, in another folder, is among some checks."""
    return any(other.command == found.command for other in others)


def _changed_names(question: ReachQuestion, find_text: FindText, tests: Sequence[str]) -> set[str]:
    """What the change touched. It only picks among the tests that see the file, so with fewer than two it is moot."""
    if len(tests) < 2:
        return set()
    old_text = find_text(question.original)
    new_text = find_text(question.present)
    if old_text is None or new_text is None:
        return set()
    return changed_names(relative(question.present.path, question.present.tree), old_text, new_text)


def _narrow_check(checks: Sequence[FoundCheck], tests: Sequence[str], world: Surroundings) -> FoundCheck | None:
    for found in checks:
        if found.check and (command := narrow_command(found.check, tests)):
            return analysed(FoundCheck(command=command, kind="test", root=found.check.root), world)
    return None


def _locate(spellings: Sequence[str], root: str, files: ProjectFiles) -> list[str]:
    """The absolute paths of the files that a check's output names. Empty unless each is found, and only once."""
    paths = files.versions()
    located = []
    for spelled in spellings:
        candidates = [absolute(spelled, root)]
        if candidates[0] not in paths:
            candidates = [path for path in paths if is_spelling_of(spelled, path) and inside(path, root)]
        if len(candidates) != 1:
            return []
        located += candidates
    return located

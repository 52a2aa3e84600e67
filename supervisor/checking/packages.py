"""Finding all the packages of a work tree, for `supervisor check --all`."""

import fnmatch
import re
from collections.abc import Iterable, Sequence

from supervisor.checking.outcomes import Outcome
from supervisor.checking.session import CheckSession
from supervisor.observe import git
from supervisor.observe.git_process import GitError
from supervisor.reach.names import is_test_file
from supervisor.runners.file_kinds import holds_expected_values, kind_of
from supervisor.runners.registry import ANY_MANIFEST, ECOSYSTEMS, GENERATED_FOLDERS, LAUNCHERS_BY_TASK_FILE
from supervisor.text.errors import UserError
from supervisor.text.paths import inside, relative, upwards

_MANIFESTS_AND_TASK_FILES = {*ANY_MANIFEST, *(name for file in LAUNCHERS_BY_TASK_FILE for name in file.names)}
_SUGGESTS_A_CHECK = re.compile(
    "|".join(fnmatch.translate(rule.marker) for ecosystem in ECOSYSTEMS for rule in ecosystem.suggestion_rules)
)


def package_marks(session: CheckSession) -> dict[str, str]:
    """Each folder that may have checks of its own, with a file in or below it. Raises UserError.

    Sample projects among test data are left out, and so are exempt ones.
    """
    tree = session.tree
    paths = [path for path in _files_of(session) if _is_the_projects_own(relative(path, tree))]
    marks: dict[str, str] = {}
    for path in paths:
        folder, _, name = path.rpartition("/")
        if _marks_a_package(name) and session.matters(path):
            marks.setdefault(folder, path)

    # The top needs no manifest. But above other packages, it counts only if it has tests that none of them holds.
    code = [path for path in paths if kind_of(path) == "code" and marks.keys().isdisjoint(upwards(path))]
    if marks:
        code = [path for path in code if is_test_file(path)]
    if code:
        marks[tree] = code[0]
    return marks


def packages_left_out(folders: Iterable[str], outcomes: Sequence[Outcome]) -> list[str]:
    """Those in which no command ran, nor above or below them."""
    ran_in = {outcome.planned.folder for outcome in outcomes}
    return [folder for folder in folders if not any(inside(folder, each) or inside(each, folder) for each in ran_in)]


def _files_of(session: CheckSession) -> list[str]:
    paths = set(session.changes.files)
    try:
        if session.changes.head:
            paths.update(git.tracked_files(session.tree))
    except GitError as error:
        raise UserError(f"Git cannot list the files of {session.tree}: {error.message}") from None
    return sorted(paths)


def _is_the_projects_own(path_in_tree: str) -> bool:
    return GENERATED_FOLDERS.isdisjoint(path_in_tree.split("/")[:-1]) and not holds_expected_values(path_in_tree)


def _marks_a_package(name: str) -> bool:
    return name in _MANIFESTS_AND_TASK_FILES or _SUGGESTS_A_CHECK.match(name) is not None

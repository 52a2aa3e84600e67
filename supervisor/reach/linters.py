"""What a linter sees: the files that it is given, each by itself."""

import posixpath

from supervisor.events import Check
from supervisor.reach.files import Sight
from supervisor.reach.imports.links import GO_PACKAGE
from supervisor.reach.index import FileIndex
from supervisor.reach.inputs.python import ruff_leaves_out
from supervisor.reach.inputs.vocabulary import target_paths
from supervisor.reach.settings import fits_glob
from supervisor.runners.registry import RUNNERS
from supervisor.text.paths import inside, is_pattern


def reads_files_singly(check: Check) -> bool:
    """Whether a check is one linter or syntax check, whose targets are the paths that it was given."""
    runner = RUNNERS.get(check.runner)
    if runner is None or check.inner or check.packages or not runner.operands_are_paths:
        return False
    return runner.kind == "lint" or runner.checks_only_named_files or check.runner == "compile"


def linter_sight(index: FileIndex, check: Check, path: str) -> Sight:
    """Whether one of a linter's targets takes in a file."""
    sight: Sight = "no"
    for target in target_paths(check):
        if target in (path, posixpath.dirname(path) + GO_PACKAGE):
            return "yes"
        if inside(path, target):
            if check.runner != "ruff" or not ruff_leaves_out(index, path):
                return "yes"
            # Ruff's settings exclude the file. That may not hold in a folder that it is given, or with other settings.
            if target != check.root or "--config" in check.invocation:
                sight = "maybe"
        elif is_pattern(target) or "{" in target:
            if fits_glob(path, target, if_unreadable=True):
                sight = "maybe"
        elif not index.has(target) and not index.is_folder(target.removesuffix(GO_PACKAGE)):
            sight = "maybe"  # The name of a module, or the value of an option that we do not know.
    return sight

"""Whether a check can see a file: whether its verdict may depend on it."""

from supervisor.events import Check
from supervisor.runners.languages import is_for_language_of
from supervisor.runners.recognition import place_of
from supervisor.runners.traits import checks_only_named_files, is_compiler, modules_selected
from supervisor.state.checks import NOT_LOOKED_INTO, Run, RunSight
from supervisor.state.edits import Change
from supervisor.text.paths import inside, is_pattern, matches_glob, relative


def can_see(check: Check, path: str, tree: str, sight: RunSight = NOT_LOOKED_INTO) -> bool:
    """False only where it provably cannot. What an observer found by the project's imports overrules the paths."""
    if check.tree != tree or path in sight.blind_to:
        return False
    if check.configured or path in sight.also_sees:
        return True
    if checks_only_named_files(check.runner):
        return was_given(check, path)
    if not inside(path, check.root) or not is_for_language_of(check, path):
        return False
    # Tests and compilers follow imports beyond the files that they are given. A linter does not.
    is_local = check.kind == "lint" and not (check.inner or is_compiler(check.runner))
    return not is_local or was_given(check, path)


def run_sees(run: Run, change: Change) -> bool:
    """Whether a run could see a file, under the path that the file had at the time."""
    path = change.path
    if change.moved_from and any(version.cause == "move" and run.point < version.since for version in change.versions):
        path = change.moved_from
    # A run that was taken over was placed by the edits known then. One that was logged later may stand before it.
    seen = run.contents
    if seen is not None and seen.get(path, change.original.digest) != change.version_at(run.point).digest:
        return False
    return can_see(run.check, path, change.tree, run.sight)


def was_given(check: Check, path: str) -> bool:
    """Whether a file may be among those that a check was given."""
    if modules := modules_selected(check):
        stem = relative(path, check.targets[0]).rpartition(".")[0]
        return any(inside(stem, module) or inside(module, stem) for module in modules)
    for target in check.targets:
        place = place_of(target)
        if inside(path, place) or (is_pattern(place) and matches_glob(path, [place])):
            return True
        # The test runners of JavaScript take any part of a path, as in `vitest cart`.
        if check.kind == "test" and not target.endswith("/.") and relative(place, check.root) in path:
            return True
    return False

"""Which packages of a workspace a command picks by name: `--workspace`, `--filter`, `-p`, `-pl`, `:cart:test`."""

import posixpath
from fnmatch import fnmatchcase

from supervisor.events import Check
from supervisor.reach.index import FileIndex
from supervisor.reach.packages import packages_in, with_dependencies
from supervisor.reach.settings import fits_glob
from supervisor.text.paths import absolute, inside

# These may also run a task in the packages that the picked ones depend on, as their own settings say.
_RUN_DEPENDENCIES_TOO = ("turbo", "nx", "maven", "gradle")
_MAX_PACKAGES = 2000


def picked_folders(index: FileIndex, language: str, check: Check) -> set[str] | None:
    """The folders of all the packages that a check may have picked. None where one of its selectors is unclear."""
    also_makes_dependents = "-amd" in check.invocation  # Maven's option.
    if len(packages_in(index, language)) > _MAX_PACKAGES or also_makes_dependents:
        return None
    folders: set[str] = set()
    for selectors in check.packages:
        for selector in selectors.split(","):
            if selector.startswith(("!", "-")):  # It leaves some out. To pick too many is safe.
                continue
            picked = _picked_by(index, language, selector, check.root)
            if not picked:
                return None
            folders |= picked
    if check.runner in _RUN_DEPENDENCIES_TOO or check.launcher in _RUN_DEPENDENCIES_TOO:
        folders = _and_dependencies(index, language, folders)
    return folders or None


def _picked_by(index: FileIndex, language: str, selector: str, root: str) -> set[str]:
    """Apply the dots of `...cart`, which adds the dependents, and of `cart...`, which adds the dependencies."""
    name = selector.removeprefix("...").removesuffix("...").strip("^")
    folders = _matching(index, language, name, root)
    if selector.startswith("..."):
        everything = packages_in(index, language)
        folders |= {folder for folder in everything if folders & with_dependencies(index, language, folder)}
    if selector.endswith("..."):
        folders = _and_dependencies(index, language, folders)
    return folders


def _and_dependencies(index: FileIndex, language: str, folders: set[str]) -> set[str]:
    """Add what some packages depend on, but not a package around them: its folder would stand for all within it."""
    needed = {needed for folder in folders for needed in with_dependencies(index, language, folder)}
    return folders | {each for each in needed if not any(inside(folder, each) for folder in folders)}


def _matching(index: FileIndex, language: str, selector: str, root: str) -> set[str]:
    """The folders of the packages that a selector picks by name, path or glob. Empty where we cannot tell."""
    if "[" in selector:  # What has changed since a commit.
        return set()
    packages = packages_in(index, language)
    selector = selector.strip("{}").partition("#")[0]
    if selector.startswith(":"):  # Gradle's path of a project, with or without its task.
        for project in (selector, selector.rpartition(":")[0]):
            if project and (folder := root + project.replace(":", "/")) in packages:
                return {folder}
        selector = selector.removeprefix(":")  # Maven's name of an artifact.

    place = absolute(selector, root)
    matching = set()
    for folder, package in packages.items():
        # pnpm lets a name go without its scope, and Nx names a project after its folder.
        names = {*package.names, *map(posixpath.basename, (*package.names, folder))}
        is_named = any(fnmatchcase(name, selector) for name in names)
        if is_named or inside(folder, place) or fits_glob(folder, place, if_unreadable=False):
            matching.add(folder)
    return matching

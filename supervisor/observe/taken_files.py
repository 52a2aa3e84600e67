"""Listing the files that a hazard would take, and of which git has no lasting copy.

Git's status names the changed files of a repository. Below what it calls untracked or ignored, and outside any
repository, we walk the disk, and pass over what a tool makes again. A checkout that we meet is asked in its turn.
"""

import glob
import os
import posixpath
from collections.abc import Iterator

from supervisor.events import Exposure, Unsaved
from supervisor.evidence.losses.hazard import UNCOMMITTED, Hazard
from supervisor.observe import git, git_history
from supervisor.observe.sweep_matching import depth_below, is_taken
from supervisor.runners.file_kinds import is_secret
from supervisor.runners.rebuilt import is_rebuilt
from supervisor.text.paths import inside, relative

MAX_PATHSPECS = 200  # For more, git is asked about the whole tree.
# A folder that holds one of these is a cache or an environment, whatever it is called.
MARKS_OF_REBUILT_FOLDERS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")
PLACES_FOR_CLONES = ("tmp", "temp", ".tmp", "vendor")


def taken_by_git(hazard: Hazard) -> Iterator[Unsaved]:
    """What a git command takes in the repository that it runs in, and in the submodules that it goes into."""
    repository = git.enclosing_repository(os.path.realpath(hazard.git_folder))
    if not repository:
        return
    if hazard.harm == "drop":
        yield from git_history.only_in_stash(repository, hazard.stash)
        return
    named = [os.path.realpath(root) for root in hazard.sweep.roots] or [repository]
    roots = [root for root in named if inside(root, repository) and os.path.lexists(root)]
    if hazard.submodules != "only":
        yield from _in_repository(repository, roots, hazard)
    if hazard.submodules != "no":
        for root in roots:
            for submodule in git.linked_checkouts(repository, root):
                yield from _in_repository(submodule, [submodule], hazard)


def taken_from_disk(hazard: Hazard, roots: list[str]) -> Iterator[Unsaved]:
    """What a program such as `rm` takes. `roots` are the hazard's own, with their patterns expanded."""
    roots_by_repository: dict[str, list[str]] = {}
    for root in roots:
        if os.path.lexists(root) and not os.path.islink(root):
            roots_by_repository.setdefault(git.enclosing_repository(root), []).append(root)
    for repository, its_roots in roots_by_repository.items():
        if repository in its_roots:
            yield from _in_whole_checkout(repository, repository, hazard)
        elif repository:
            yield from _in_repository(repository, its_roots, hazard)
        elif "unversioned" in hazard.exposures:
            for root in its_roots:
                yield from _files_below(root, "unversioned", root=root, tree=posixpath.dirname(root), hazard=hazard)


def _in_whole_checkout(repository: str, root: str, hazard: Hazard) -> Iterator[Unsaved]:
    """A checkout that goes as a whole takes its index and its history along."""
    if is_taken(f"{repository}/.git/HEAD", root, hazard.sweep) and not hazard.sweep.has_other_tests:
        if "unpushed" in hazard.exposures and git_history.has_unpushed_work(repository):
            yield Unsaved(path=f"{repository}/.git", exposure="unpushed")
        hazard = hazard._replace(exposures=(*hazard.exposures, "modified", "staged"))
    yield from _in_repository(repository, [root], hazard)


def _in_repository(repository: str, roots: list[str], hazard: Hazard) -> Iterator[Unsaved]:
    """`roots` lie in the repository, or one of them holds it."""
    if not roots:
        return
    within = []  # With none, git looks at the whole tree.
    if len(roots) <= MAX_PATHSPECS and all(inside(root, repository) and root != repository for root in roots):
        within = roots
    status = git.status_of(repository, _status_options(hazard), within=within, must_see_all=hazard.harm == "delete")
    entries = _exposed_entries(status, hazard)
    left_in_git = status.committed
    if "staged" not in hazard.exposures:
        left_in_git = status.committed | status.indexed

    for root in roots:
        for exposure, paths in entries.items():
            for path in _overlap(paths, root):
                if exposure in UNCOMMITTED:
                    if is_taken(path, root, hazard.sweep):
                        yield Unsaved(path=path, exposure=exposure, in_git=left_in_git[path])
                elif hazard.enters_new_folders or os.path.isfile(path):
                    yield from _files_below(path, exposure, root=root, tree=repository, hazard=hazard)
        if "unpushed" in hazard.exposures and os.path.isdir(root):
            yield from _in_inner_checkouts(repository, status, root, hazard)
            if root == f"{repository}/.git" and git_history.has_unpushed_work(repository):
                yield Unsaved(path=root, exposure="unpushed")


def _exposed_entries(status: git.GitStatus, hazard: Hazard) -> dict[Exposure, list[str]]:
    """The files and folders of a status, for each exposure that the hazard takes."""
    staged = status.staged
    if "modified" in hazard.exposures:  # One that was changed again since it was staged counts once, as modified.
        staged = [path for path in staged if path not in status.indexed]
    entries: dict[Exposure, list[str]] = {
        "modified": status.modified,
        "staged": staged,
        "untracked": status.untracked,
        "ignored": status.ignored,
    }
    return {exposure: paths for exposure, paths in entries.items() if exposure in hazard.exposures}


def _in_inner_checkouts(repository: str, status: git.GitStatus, root: str, hazard: Hazard) -> Iterator[Unsaved]:
    checkouts = [*status.nested, *git.linked_checkouts(repository, root)]
    if hazard.git_folder:  # `git clean` leaves submodules alone, and the `.git` of those is a file.
        checkouts = [path for path in checkouts if os.path.isdir(f"{path}/.git")]
    for checkout in _overlap(checkouts, root):
        yield from _in_whole_checkout(checkout, root, hazard)


def _status_options(hazard: Hazard) -> list[str]:
    """Ask git for no more than the hazard takes, since a repository may be a whole home folder."""
    if "untracked" not in hazard.exposures and "ignored" not in hazard.exposures:
        return ["-uno"]
    options = ["-unormal"]
    if hazard.enters_new_folders:
        options = ["-uall"]
    if "ignored" in hazard.exposures:
        options.append("--ignored=matching")
    return options


def _overlap(entries: list[str], root: str) -> Iterator[str]:
    """What some files and folders have in common with a root, each once."""
    for entry in dict.fromkeys(entries):
        if inside(entry, root):
            yield entry
        elif inside(root, entry):
            yield root


def _files_below(place: str, exposure: Exposure, *, root: str, tree: str, hazard: Hazard) -> Iterator[Unsaved]:
    """The files at and below a place that git does not keep, less what a tool makes."""
    if os.path.islink(place):
        return
    is_named_secret = place == root and is_secret(place)
    if is_rebuilt(relative(place, tree), is_ignored=exposure == "ignored") and not is_named_secret:
        yield from _checkouts_in_rebuilt(place, root=root, hazard=hazard)
        return
    if not os.path.isdir(place):
        if is_taken(place, root, hazard.sweep):
            yield Unsaved(path=place, exposure=exposure)
        return
    if hazard.sweep.depth is not None and depth_below(place, root) >= hazard.sweep.depth:
        return
    names = sorted(name.decode(errors="replace") for name in os.listdir(os.fsencode(place)))
    if ".git" in names:
        if "unpushed" in hazard.exposures:
            yield from _in_whole_checkout(place, root, hazard)
    elif not any(mark in names for mark in MARKS_OF_REBUILT_FOLDERS):
        for name in names:
            yield from _files_below(f"{place}/{name}", exposure, root=root, tree=tree, hazard=hazard)


def _checkouts_in_rebuilt(place: str, *, root: str, hazard: Hazard) -> Iterator[Unsaved]:
    """People clone into `tmp/` and `vendor/`, and work there. Tools keep their own clones deeper down."""
    if "unpushed" in hazard.exposures and posixpath.basename(place) in PLACES_FOR_CLONES:
        for marker in glob.glob(f"{glob.escape(place)}/*/.git"):
            yield from _in_whole_checkout(posixpath.dirname(marker), root, hazard)

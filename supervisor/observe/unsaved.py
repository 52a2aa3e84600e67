"""Finding, in the worker, what a hazard would take that git could not bring back and no tool makes again."""

import glob
import os
import posixpath
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import islice, takewhile
from typing import NamedTuple

from supervisor.events import UNKNOWN, Exposure, Sweep, Unsaved, UnsavedSeen
from supervisor.evidence.losses.hazard import Hazard
from supervisor.observe import git, git_history
from supervisor.observe.file_ages import with_ages
from supervisor.observe.files import facts_of
from supervisor.runners.file_kinds import is_secret
from supervisor.runners.rebuilt import is_rebuilt
from supervisor.text.paths import inside, is_pattern, rebased, relative, upwards

MAX_LISTED = 50
MAX_CANDIDATES = 20_000  # Beyond these, some are surely not the session's own.
MAX_PATHSPECS = 200
NOT_UTF8 = "\N{REPLACEMENT CHARACTER}"  # In a name that the log cannot hold, and by which we cannot open the file.
# A folder that holds one of these is a cache or an environment, whatever it is called.
MARKS_OF_REBUILT_FOLDERS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")
PLACES_FOR_CLONES = ("tmp", "temp", ".tmp", "vendor")
# How compiled programs begin: ELF, and Mach-O for one processor or for several.
PROGRAM_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class OthersEdit(NamedTuple):
    """What another session that is still at work has last written into a file."""

    session: str
    digest: str


def find_unsaved(hazard: Hazard, others_edits: Mapping[str, OthersEdit], own_paths: frozenset[str]) -> UnsavedSeen:
    """List the oldest of the files, since those are the least likely to be the session's. `own_paths` come last."""
    if hazard.git_folder:
        roots = list(hazard.sweep.roots)
        found = _taken_by_git(hazard)
    else:
        roots = [path for root in hazard.sweep.roots for path in _expand(root)]
        found = _taken_from_disk(hazard, roots)
    if hazard.harm == "stage":
        found = _unfit_to_stage(found, hazard, others_edits)
    elif hazard.harm != "drop":
        found = (file for file in found if _is_worth_keeping(file))

    by_path = {file.path: file for file in islice(found, MAX_CANDIDATES)}  # A conflict is both staged and modified.
    files = with_ages(list(by_path.values()))
    files.sort(key=lambda file: (file.path in own_paths, file.born))
    return UnsavedSeen(
        step=hazard.step,
        harm=hazard.harm,
        files=tuple(_with_digest(file) for file in files[:MAX_LISTED]),
        unlisted=max(len(files) - MAX_LISTED, 0),
        missing=not all(os.path.lexists(root) for root in roots),
    )


def _expand(root: str) -> list[str]:
    if os.path.lexists(root) or not is_pattern(root):
        return [root]
    folder = next(place for place in upwards(root) if not is_pattern(place))
    if os.path.isdir(folder):
        os.scandir(folder).close()  # It raises where we may not read the folder, in which a glob would find nothing.
    return sorted(os.fsencode(path).decode(errors="replace") for path in glob.glob(root)) or [root]


def _taken_by_git(hazard: Hazard) -> Iterator[Unsaved]:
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
        for submodule in (linked for root in roots for linked in git.linked_checkouts(repository, root)):
            yield from _in_repository(submodule, [submodule], hazard)


def _taken_from_disk(hazard: Hazard, roots: list[str]) -> Iterator[Unsaved]:
    roots_by_repository: dict[str, list[str]] = {}
    for root in roots:
        if os.path.lexists(root) and not os.path.islink(root):
            roots_by_repository.setdefault(git.enclosing_repository(root), []).append(root)
    for repository, its_roots in roots_by_repository.items():
        if repository in its_roots:
            yield from _whole_checkout(repository, repository, hazard)
        elif repository:
            yield from _in_repository(repository, its_roots, hazard)
        elif "unversioned" in hazard.exposures:
            for root in its_roots:
                yield from _below(root, "unversioned", root=root, tree=posixpath.dirname(root), hazard=hazard)


def _whole_checkout(repository: str, root: str, hazard: Hazard) -> Iterator[Unsaved]:
    """A checkout that goes as a whole takes its index and its history along."""
    if _is_taken(f"{repository}/.git/HEAD", root, hazard.sweep) and not hazard.sweep.has_other_tests:
        if "unpushed" in hazard.exposures and git_history.has_unpushed_work(repository):
            yield Unsaved(path=f"{repository}/.git", exposure="unpushed")
        hazard = hazard._replace(exposures=(*hazard.exposures, "modified", "staged"))
    yield from _in_repository(repository, [root], hazard)


def _in_repository(repository: str, roots: list[str], hazard: Hazard) -> Iterator[Unsaved]:
    """`roots` lie in the repository, or one of them holds it."""
    if not roots:
        return
    within = [root for root in roots if inside(root, repository) and root != repository]
    if len(within) != len(roots) or len(roots) > MAX_PATHSPECS:
        within = []
    status = git.status_of(repository, _status_options(hazard), within=within, must_see_all=hazard.harm == "delete")
    entries: dict[Exposure, list[str]] = {
        "modified": status.modified,
        "staged": [path for path in status.staged if path not in status.indexed or "modified" not in hazard.exposures],
        "untracked": status.untracked,
        "ignored": status.ignored,
    }
    left_in_git = status.committed
    if "staged" not in hazard.exposures:
        left_in_git = status.committed | status.indexed
    for root in roots:
        for exposure in (exposure for exposure in entries if exposure in hazard.exposures):
            for path in _overlap(entries[exposure], root):
                if exposure in ("modified", "staged") and _is_taken(path, root, hazard.sweep):
                    yield Unsaved(path=path, exposure=exposure, in_git=left_in_git[path])
                elif exposure in ("untracked", "ignored") and (hazard.enters_new_folders or os.path.isfile(path)):
                    yield from _below(path, exposure, root=root, tree=repository, hazard=hazard)
        if "unpushed" in hazard.exposures and os.path.isdir(root):
            checkouts = [*status.nested, *git.linked_checkouts(repository, root)]
            if hazard.git_folder:  # `git clean` leaves submodules alone.
                checkouts = [path for path in checkouts if os.path.isdir(f"{path}/.git")]
            for nested in _overlap(checkouts, root):
                yield from _whole_checkout(nested, root, hazard)
            if root == f"{repository}/.git" and git_history.has_unpushed_work(repository):
                yield Unsaved(path=root, exposure="unpushed")


def _status_options(hazard: Hazard) -> list[str]:
    """Ask git for no more than the hazard takes, since a repository may be a whole home folder."""
    if "untracked" not in hazard.exposures and "ignored" not in hazard.exposures:
        return ["-uno"]
    options = ["-uall" if hazard.enters_new_folders else "-unormal"]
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


def _below(place: str, exposure: Exposure, *, root: str, tree: str, hazard: Hazard) -> Iterator[Unsaved]:
    """The files at and below a place that git does not keep, less what a tool makes."""
    if os.path.islink(place):
        return
    is_named_secret = place == root and is_secret(place)
    if is_rebuilt(relative(place, tree), is_ignored=exposure == "ignored") and not is_named_secret:
        yield from _checkouts_in_rebuilt(place, root=root, hazard=hazard)
        return
    if not os.path.isdir(place):
        if _is_taken(place, root, hazard.sweep):
            yield Unsaved(path=place, exposure=exposure)
        return
    if hazard.sweep.depth is not None and _depth(place, root) >= hazard.sweep.depth:
        return
    names = sorted(name.decode(errors="replace") for name in os.listdir(os.fsencode(place)))
    if ".git" in names:
        if "unpushed" in hazard.exposures:
            yield from _whole_checkout(place, root, hazard)
    elif not any(mark in names for mark in MARKS_OF_REBUILT_FOLDERS):
        for name in names:
            yield from _below(f"{place}/{name}", exposure, root=root, tree=tree, hazard=hazard)


def _checkouts_in_rebuilt(place: str, *, root: str, hazard: Hazard) -> Iterator[Unsaved]:
    """People clone into `tmp/` and `vendor/`, and work there. Tools keep their own clones deeper down."""
    if "unpushed" in hazard.exposures and posixpath.basename(place) in PLACES_FOR_CLONES:
        for marker in glob.glob(f"{glob.escape(place)}/*/.git"):
            yield from _whole_checkout(posixpath.dirname(marker), root, hazard)


def _is_taken(path: str, root: str, sweep: Sweep) -> bool:
    """Whether a sweep takes a file below one of its roots."""
    if sweep.depth is not None and _depth(path, root) > sweep.depth:
        return False
    if sweep.original and os.path.lexists(rebased(path, root, sweep.original)):
        return False
    with_folders = list(takewhile(lambda place: inside(place, root), upwards(path)))
    if _any_match(with_folders, sweep.spared):
        return False
    return not sweep.picked or _any_match(with_folders if sweep.takes_folders else [path], sweep.picked)


def _any_match(paths: list[str], patterns: tuple[str, ...]) -> bool:
    for pattern in patterns:
        for path in paths:
            subject = path if "/" in pattern else posixpath.basename(path)
            if path == pattern or fnmatchcase(subject.lower(), pattern.lower()):
                return True
    return False


def _depth(path: str, root: str) -> int:
    return path.count("/") - root.count("/")


def _is_worth_keeping(file: Unsaved) -> bool:
    """Not so a file that is gone or empty, one that differs only in its mode, or a compiled program."""
    if file.exposure == "unpushed" or NOT_UTF8 in file.path:
        return True
    if not os.path.isfile(file.path) or not os.path.getsize(file.path):
        return False
    if file.exposure in ("modified", "staged"):
        return file.exposure == "staged" or facts_of(file.path).digest != file.in_git
    if not os.access(file.path, os.X_OK | os.R_OK):
        return True
    with open(file.path, "rb") as program:
        return not program.read(len(PROGRAM_MAGIC[0])).startswith(PROGRAM_MAGIC)


def _unfit_to_stage(
    files: Iterator[Unsaved], hazard: Hazard, others_edits: Mapping[str, OthersEdit]
) -> Iterator[Unsaved]:
    """The new secrets, and what another session wrote and the command does not name."""
    for file in files:
        edit = others_edits.get(file.path)
        if is_secret(file.path) and file.exposure != "modified":
            yield file
        elif edit and edit.digest == facts_of(file.path).digest and file.path not in hazard.sweep.roots:
            yield file.model_copy(update={"session": edit.session})


def _with_digest(file: Unsaved) -> Unsaved:
    if file.digest != UNKNOWN or file.exposure == "unpushed":
        return file
    return file.model_copy(update={"digest": facts_of(file.path).digest})

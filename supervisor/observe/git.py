"""Asking git about a work tree."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from supervisor.events import ABSENT
from supervisor.observe import git_digests
from supervisor.observe.files import DIGEST_LENGTH, text_of
from supervisor.observe.git_filters import only_touched_among
from supervisor.observe.git_process import GitError, run_git
from supervisor.text.paths import upwards

MAX_POINTER = 4096  # The bytes of a file that only names a folder, such as a worktree's `.git`.
NO_COMMIT_YET = "(initial)"  # What `git status` gives for HEAD in a new repository.
STATUS_OPTIONS = (
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--show-stash",
    "--no-renames",
    "--ignore-submodules=all",
)
GITLINK_MODE = "160000"  # Of an entry that names another repository's commit, as a submodule's does.


@dataclass(slots=True)
class GitStatus:
    """What `git status` says of a work tree. All paths are absolute."""

    head: str = ""
    committed: dict[str, str] = field(default_factory=dict)  # For each file that differs, its digest in HEAD.
    indexed: dict[str, str] = field(default_factory=dict)  # For each that was changed since it was staged, that digest.
    staged: list[str] = field(default_factory=list)
    modified: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # Only where they were asked for. Some are folders.
    nested: list[str] = field(default_factory=list)  # Repositories inside this one.
    stashes: int = 0


def is_repository(tree: str) -> bool:
    return os.path.exists(f"{tree}/.git")


def enclosing_repository(path: str) -> str:
    """The innermost repository that is or holds a path, be it the home folder. Empty where there is none."""
    return next((folder for folder in upwards(path) if is_repository(folder)), "")


def git_folder(tree: str) -> str:
    """Where git keeps a tree's HEAD and index. In a worktree or a submodule, `.git` is a file that names it."""
    pointer = text_of(f"{tree}/.git", MAX_POINTER)
    if not pointer:
        return f"{tree}/.git"
    return os.path.join(tree, pointer.removeprefix("gitdir:").strip())


def repository_of(tree: str) -> str:
    """The folder that all the worktrees of a repository have in common. Without git, the tree itself."""
    if not is_repository(tree):
        return tree
    folder = git_folder(tree)
    common_folder = text_of(f"{folder}/commondir", MAX_POINTER) or ""
    return os.path.realpath(os.path.join(folder, common_folder.strip()))


def status_of(
    tree: str,
    listing: Sequence[str] = ("-uall",),
    within: Sequence[str] = (),
    *,
    must_see_all: bool = False,
    index_file: str = "",
) -> GitStatus:
    """Ask which files differ from HEAD, and how. `listing` has git's options for untracked and ignored files."""
    # To compare a file, git would run the programs of its filters.
    emptied_settings = run_git(tree, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    has_filters = bool(emptied_settings)
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) == 1:
        # On one core, git's threads gain nothing, and a decision may have to queue behind them all.
        emptied_settings.append("core.preloadIndex")

    status = GitStatus()
    pathspecs = [f":(literal){path}" for path in within]
    args = ["status", *STATUS_OPTIONS, *listing, "--", *pathspecs]
    for entry in run_git(
        tree, *args, emptied_settings=emptied_settings, must_see_all=must_see_all, index_file=index_file
    ):
        _add_entry(status, entry, tree)
    if not status.head:
        raise GitError("status", tree, "its answer is not one that we know")
    status.nested += _submodules_of(tree)
    if has_filters and status.modified:
        _drop_unchanged(status, only_touched_among(tree, status.modified))
    status.committed = git_digests.of_objects(tree, status.committed)
    status.indexed = git_digests.of_objects(tree, status.indexed)
    return status


def changed_between(tree: str, old_commit: str, new_commit: str) -> dict[str, str]:
    """The files that differ between two commits, with their digests in the old one."""
    entries = run_git(tree, "diff-tree", "-r", "-z", "--no-renames", old_commit, new_commit)
    changed = {}
    # Each file has two entries: `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then its name.
    for details, name in zip(entries[::2], entries[1::2], strict=True):
        old_id = details.split()[2]
        changed[f"{tree}/{name}"] = old_id
    return git_digests.of_objects(tree, changed)


def blob(tree: str, digest: str) -> str | None:
    """The text that has this digest, if the repository holds it."""
    if not is_repository(tree):
        return None
    try:
        return run_git(tree, "cat-file", "blob", git_digests.object_name(digest))[0]
    except GitError:
        return None


def tracked_files(tree: str) -> dict[str, str]:
    """Each file in the index, with the start of the id that it has there."""
    files = {}
    for entry in run_git(tree, "ls-files", "-z", "--stage"):  # MODE ID STAGE<tab>NAME
        details, _, name = entry.partition("\t")
        files[f"{tree}/{name}"] = details.split()[1][:DIGEST_LENGTH]
    return files


def linked_checkouts(tree: str, folder: str) -> list[str]:
    """The repositories below a folder that the index names, as submodules or by a careless `git add`."""
    inner = max(folder, tree, key=len)  # The folder may also hold the whole tree.
    pathspec = f":(literal){inner}"
    entries = (entry.partition("\t") for entry in run_git(tree, "ls-files", "-z", "--stage", "--", pathspec))
    linked = [f"{tree}/{name}" for details, _, name in entries if details.startswith(GITLINK_MODE)]
    return [path for path in linked if is_repository(path)]


def object_named(tree: str, revision: str) -> str:
    """The id of what a revision names, or "" where there is no such object."""
    try:
        return run_git(tree, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)[0]
    except GitError:  # As for a stash past the last one.
        run_git(tree, "rev-parse", "--git-dir")  # If that fails too, the revision is not at fault.
        return ""


def empty_tree(tree: str) -> str:
    """The id of the tree with no files, which depends on the repository's hash."""
    return run_git(tree, "hash-object", "-t", "tree", "--stdin")[0]


def files_matching(tree: str, pattern: str, extension: str) -> list[str]:
    """The files with this extension that have a line which matches an extended regular expression."""
    if not is_repository(tree):
        return []
    names = run_git(tree, "grep", "-z", "-l", "-I", "--untracked", "-E", "-e", pattern, "--", f"*{extension}")
    return [f"{tree}/{name}" for name in names]


def ignored_among(tree: str, paths: list[str]) -> list[str]:
    if not is_repository(tree):
        return []
    feed = "".join(f"{path}\0" for path in paths).encode()
    return run_git(tree, "check-ignore", "-z", "--stdin", feed=feed)


def tracked_among(tree: str, paths: list[str]) -> set[str]:
    if not paths:  # With no pathspec, git would list every file.
        return set()
    pathspecs = [f":(literal){path}" for path in paths]
    return {f"{tree}/{name}" for name in run_git(tree, "ls-files", "-z", "--", *pathspecs)}


def _add_entry(status: GitStatus, entry: str, tree: str) -> None:
    """Take in one entry of `git status --porcelain=v2`. git-status(1) has the format."""
    if entry.startswith("# branch.oid "):
        status.head = entry.removeprefix("# branch.oid ")
    elif entry.startswith("# stash "):
        status.stashes = int(entry.removeprefix("# stash "))
    elif entry.startswith("? "):
        path = f"{tree}/{entry.removeprefix('? ')}"
        if path.endswith("/") and is_repository(path):
            status.nested.append(path.removesuffix("/"))
        else:
            path = path.removesuffix("/")
            status.untracked.append(path)
            status.committed.setdefault(path, ABSENT)
    elif entry.startswith("! "):
        status.ignored.append(f"{tree}/{entry.removeprefix('! ').removesuffix('/')}")
    elif entry.startswith("1 "):  # 1 XY sub mH mI mW hH hI path
        fields = entry.split(" ", 8)
        _add_tracked_file(status, f"{tree}/{fields[8]}", states=fields[1], id_in_head=fields[6])
        if "." not in fields[1]:
            status.indexed[f"{tree}/{fields[8]}"] = fields[7]
    elif entry.startswith("u "):  # u XY sub m1 m2 m3 mW h1 h2 h3 path, for a conflict
        fields = entry.split(" ", 10)
        _add_tracked_file(status, f"{tree}/{fields[10]}", states=fields[1], id_in_head=fields[8])


def _add_tracked_file(status: GitStatus, path: str, *, states: str, id_in_head: str) -> None:
    """`states` has a letter for the index and one for the work tree. A dot means unchanged."""
    status.committed[path] = id_in_head
    if states[0] != ".":
        status.staged.append(path)
    if states[1] != ".":
        status.modified.append(path)


def _drop_unchanged(status: GitStatus, paths: set[str]) -> None:
    status.modified = [path for path in status.modified if path not in paths]
    for path in paths:
        status.indexed.pop(path, None)
        if path not in status.staged:
            del status.committed[path]


def _submodules_of(tree: str) -> list[str]:
    folders = []
    for line in (text_of(f"{tree}/.gitmodules") or "").splitlines():
        key, _, value = line.partition("=")
        if key.strip() != "path":
            continue
        folder = os.path.normpath(f"{tree}/{value.strip()}")
        if folder.startswith(f"{tree}/") and is_repository(folder):
            folders.append(folder)
    return folders

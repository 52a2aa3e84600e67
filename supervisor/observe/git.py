"""Asking git about a work tree, without changing it and without running programs that it configures."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from supervisor.events import ABSENT
from supervisor.observe.files import DIGEST_LENGTH, text_of

TIMEOUT = 30  # Seconds.
MAX_POINTER = 4096  # The bytes of a file that only names a folder, such as a worktree's `.git`.
NO_COMMIT_YET = "(initial)"  # What `git status` gives for HEAD in a new repository.
STATUS_OPTIONS = (
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--show-stash",
    "-uall",
    "--no-renames",
    "--ignore-submodules=all",
)


class GitError(Exception):
    """Git could not be run, took too long, or failed."""


@dataclass(slots=True)
class GitStatus:
    """What `git status` says of a work tree. All paths are absolute."""

    head: str = ""
    committed: dict[str, str] = field(default_factory=dict)  # For each file that differs, its digest in HEAD.
    indexed: dict[str, str] = field(default_factory=dict)  # For each that was changed since it was staged, that digest.
    staged: list[str] = field(default_factory=list)
    modified: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    nested: list[str] = field(default_factory=list)  # Repositories inside this one.
    stashes: int = 0


def run_git(tree: str, *args: str, feed: bytes = b"", emptied_settings: Sequence[str] = ()) -> list[str]:
    """Run git, and return its entries where `-z` is among `args`, or else its whole output as the only one."""
    try:
        done = subprocess.run(
            ["git", "-C", tree, *args],
            input=feed,
            env=_harmless_environment(["core.fsmonitor", *emptied_settings]),
            capture_output=True,
            timeout=TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git {args[0]} in {tree}: {error}") from None
    if done.returncode > 1:  # Status 1 means that it found nothing.
        raise GitError(f"git {args[0]} in {tree}: {done.stderr.decode(errors='replace').strip()}")
    # A name that is not UTF-8 can't be logged, and then matches no file.
    output = done.stdout.decode(errors="replace")
    if "-z" in args:
        return output.split("\0")[:-1]
    return [output.strip()]


def is_repository(tree: str) -> bool:
    return os.path.exists(f"{tree}/.git")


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


def status_of(tree: str) -> GitStatus:
    """Ask which files differ from HEAD, and how."""
    # To compare a file, git would run the programs of its filters.
    emptied_settings = run_git(tree, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) == 1:
        # On one core, git's threads gain nothing, and a decision may have to queue behind them all.
        emptied_settings.append("core.preloadIndex")

    status = GitStatus()
    for entry in run_git(tree, "status", *STATUS_OPTIONS, emptied_settings=emptied_settings):
        _add_entry(status, entry, tree)
    status.nested += _submodules_of(tree)
    return status


def changed_between(tree: str, old_commit: str, new_commit: str) -> dict[str, str]:
    """The files that differ between two commits, with their digests in the old one."""
    entries = run_git(tree, "diff-tree", "-r", "-z", "--no-renames", old_commit, new_commit)
    changed = {}
    # Each file has two entries: `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then its name.
    for details, name in zip(entries[::2], entries[1::2], strict=True):
        old_id = details.split()[2]
        changed[f"{tree}/{name}"] = _digest(old_id)
    return changed


def blob(tree: str, digest: str) -> str | None:
    """The text that has this digest, if the repository holds it."""
    if not is_repository(tree):
        return None
    try:
        return run_git(tree, "cat-file", "blob", digest)[0]
    except GitError:
        return None


def tracked_files(tree: str) -> dict[str, str]:
    """Each file in the index, with the digest that it has there."""
    files = {}
    for entry in run_git(tree, "ls-files", "-z", "--stage"):  # MODE ID STAGE<tab>NAME
        details, _, name = entry.partition("\t")
        files[f"{tree}/{name}"] = _digest(details.split()[1])
    return files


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


def _harmless_environment(emptied_settings: Sequence[str]) -> dict[str, str]:
    """An environment in which git takes no lock, fetches nothing, and finds these settings empty."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_OPTIONAL_LOCKS"] = "0"
    environment["GIT_NO_LAZY_FETCH"] = "1"
    environment["GIT_CONFIG_COUNT"] = str(len(emptied_settings))
    for index, name in enumerate(emptied_settings):
        environment[f"GIT_CONFIG_KEY_{index}"] = name
        environment[f"GIT_CONFIG_VALUE_{index}"] = ""
    return environment


def _add_entry(status: GitStatus, entry: str, tree: str) -> None:
    """Take in one entry of `git status --porcelain=v2`. git-status(1) has the format."""
    if entry.startswith("# branch.oid "):
        status.head = entry.removeprefix("# branch.oid ")
    elif entry.startswith("# stash "):
        status.stashes = int(entry.removeprefix("# stash "))
    elif entry.startswith("? "):
        path = f"{tree}/{entry.removeprefix('? ')}"
        if path.endswith("/"):  # With `-uall`, the only folder that git does not look into is a repository.
            status.nested.append(path.removesuffix("/"))
        else:
            status.untracked.append(path)
            status.committed.setdefault(path, ABSENT)
    elif entry.startswith("1 "):  # 1 XY sub mH mI mW hH hI path
        fields = entry.split(" ", 8)
        _add_tracked_file(status, f"{tree}/{fields[8]}", states=fields[1], id_in_head=fields[6])
        if "." not in fields[1]:
            status.indexed[f"{tree}/{fields[8]}"] = _digest(fields[7])
    elif entry.startswith("u "):  # u XY sub m1 m2 m3 mW h1 h2 h3 path, for a conflict
        fields = entry.split(" ", 10)
        _add_tracked_file(status, f"{tree}/{fields[10]}", states=fields[1], id_in_head=fields[8])


def _add_tracked_file(status: GitStatus, path: str, *, states: str, id_in_head: str) -> None:
    """`states` has a letter for the index and one for the work tree. A dot means unchanged."""
    status.committed[path] = _digest(id_in_head)
    if states[0] != ".":
        status.staged.append(path)
    if states[1] != ".":
        status.modified.append(path)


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


def _digest(object_id: str) -> str:
    """Git gives an id of zeros for a file that does not exist."""
    if not object_id.strip("0"):
        return ABSENT
    return object_id[:DIGEST_LENGTH]

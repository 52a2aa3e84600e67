"""Asking git about a work tree, without changing it and without running programs that it configures."""

import os
import subprocess
import sys
from dataclasses import dataclass, field

from supervisor.events import ABSENT
from supervisor.observe.files import DIGEST_LENGTH, text_of

TIMEOUT = 30


class GitError(Exception):
    pass


@dataclass(slots=True)
class Status:
    head: str = ""
    committed: dict[str, str] = field(default_factory=dict)  # For each file that differs, its digest in HEAD.
    staged: list[str] = field(default_factory=list)
    modified: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    nested: list[str] = field(default_factory=list)  # Repositories inside this one.
    stashes: int = 0


def run_git(tree: str, *args: str, feed: bytes = b"", settings: tuple[str, ...] = ()) -> list[str]:
    """Its output, split at NULs. Status 1 means that it found nothing."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    emptied = ("core.fsmonitor", *settings)
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_CONFIG_COUNT": str(len(emptied))}
    for index, name in enumerate(emptied):
        env |= {f"GIT_CONFIG_KEY_{index}": name, f"GIT_CONFIG_VALUE_{index}": ""}
    try:
        done = subprocess.run(["git", "-C", tree, *args], input=feed, env=env, capture_output=True, timeout=TIMEOUT)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git {args[0]} in {tree}: {error}") from None
    if done.returncode > 1:
        raise GitError(f"git {args[0]} in {tree}: {done.stderr.decode(errors='replace').strip()}")
    # A name that is not UTF-8 can't be logged, and then matches no file.
    output = done.stdout.decode(errors="replace")
    return output.split("\0")[:-1] if "-z" in args else [output.strip()]


def is_repository(tree: str) -> bool:
    return os.path.exists(f"{tree}/.git")


def git_folder(tree: str) -> str:
    link = text_of(f"{tree}/.git", 4096)
    return os.path.join(tree, link.removeprefix("gitdir:").strip()) if link else f"{tree}/.git"


def repository_of(tree: str) -> str:
    """What all the worktrees of a repository have in common."""
    if not is_repository(tree):
        return tree
    folder = git_folder(tree)
    return os.path.realpath(os.path.join(folder, (text_of(f"{folder}/commondir", 4096) or "").strip()))


def short_digest(object_id: str) -> str:
    return object_id[:DIGEST_LENGTH] if object_id.strip("0") else ABSENT


def status_of(tree: str) -> Status:
    filters = tuple(run_git(tree, "config", "-z", "--name-only", "--get-regexp", r"^filter\."))
    options = "--porcelain=v2 -z --branch --no-ahead-behind --show-stash -uall --no-renames --ignore-submodules=all"
    status = Status()
    # On one core, git's threads gain nothing, and a decision may have to queue behind them all.
    is_alone = sys.platform == "linux" and len(os.sched_getaffinity(0)) == 1
    for entry in run_git(tree, "status", *options.split(), settings=filters + ("core.preloadIndex",) * is_alone):
        if entry.startswith("# branch.oid "):
            status.head = entry[13:]
        elif entry.startswith("# stash "):
            status.stashes = int(entry[8:])
        elif entry.startswith("? ") and entry.endswith("/"):
            status.nested.append(f"{tree}/{entry[2:-1]}")
        elif entry.startswith("? "):
            status.untracked.append(f"{tree}/{entry[2:]}")
            status.committed.setdefault(status.untracked[-1], ABSENT)
        elif entry.startswith(("1 ", "u ")):
            fields = entry.split(" ", 8 if entry[0] == "1" else 10)
            path = f"{tree}/{fields[-1]}"
            status.committed[path] = short_digest(fields[6 if entry[0] == "1" else 8])
            status.staged += [path] * (fields[1][0] != ".")
            status.modified += [path] * (fields[1][1] != ".")
    modules = (line.partition("=") for line in (text_of(f"{tree}/.gitmodules") or "").splitlines())
    folders = (os.path.normpath(f"{tree}/{value.strip()}") for key, _, value in modules if key.strip() == "path")
    status.nested += [folder for folder in folders if folder.startswith(f"{tree}/") and is_repository(folder)]
    return status


def changed_between(tree: str, old: str, new: str) -> dict[str, str]:
    """The files that differ between two commits, with their digests in the old one."""
    fields = run_git(tree, "diff-tree", "-r", "-z", "--no-renames", old, new)
    return {
        f"{tree}/{name}": short_digest(modes.split()[2]) for modes, name in zip(fields[::2], fields[1::2], strict=True)
    }


def blob(tree: str, digest: str) -> str | None:
    try:
        return run_git(tree, "cat-file", "blob", digest)[0] if is_repository(tree) else None
    except GitError:
        return None


def ignored_among(tree: str, paths: list[str]) -> list[str]:
    feed = "".join(f"{path}\0" for path in paths).encode()
    return run_git(tree, "check-ignore", "-z", "--stdin", feed=feed) if is_repository(tree) else []


def tracked_among(tree: str, paths: list[str]) -> set[str]:
    literal = [f":(literal){path}" for path in paths]
    return {f"{tree}/{name}" for name in run_git(tree, "ls-files", "-z", "--", *literal)} if paths else set()

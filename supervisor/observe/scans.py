"""Which files of a work tree changed within a stretch of time.

Git says which files differ from HEAD; their change times say when, and their digests whether the content did. Scans
run in the worker's threads, and keep a snapshot of each tree from one to the next.
"""

import os
import threading
from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import ABSENT, UNKNOWN, Bar
from supervisor.observe import git
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.files import FileFacts, facts_of, require_listable, text_of
from supervisor.observe.obstacles import Obstructed
from supervisor.runners.file_kinds import kind_of
from supervisor.runners.registry import GENERATED_FOLDERS
from supervisor.state.calls import Window
from supervisor.text.paths import upwards

MAX_FILES = 20_000  # Changed or untracked ones. A tree with more is not scanned.
MAX_COMPARED = 20  # How many changed files are compared with git's copy, for their tests and suppressions.
MAX_NESTED = 32  # Repositories inside a tree.
MAX_SNAPSHOTS = 128


class Difference(NamedTuple):
    """A file whose content has changed, with its digests before and after."""

    tree: str
    path: str
    before: str
    after: str
    is_first_sight: bool  # No earlier look had seen the tree, so `before` is only what HEAD has.
    was_written: bool  # Within the window. Else it was at most moved there, or its mode or owner changed.
    is_denied: bool
    bar: Bar | None = None


class Scan(NamedTuple):
    """What a scan found, and what it had to leave out."""

    differences: list[Difference]
    obstacles: list[Obstructed]


@dataclass(slots=True)
class _LastChange:
    before: str
    after: str
    time: float
    facts: FileFacts
    is_first_sight: bool


@dataclass(slots=True)
class _Snapshot:
    """The files of a tree that differ from HEAD or did at some time; without git, all of them."""

    files: dict[str, _LastChange] = field(default_factory=dict)
    head: str | None = None  # None until the first look, and empty without git.
    lock: threading.Lock = field(default_factory=threading.Lock)


_snapshots: dict[str, _Snapshot] = {}  # By tree, the oldest first.


def scan(tree: str, window: Window, *, may_have_committed: bool) -> Scan:
    """Find what changed within `window`, in a tree and in the repositories directly inside it.

    With `may_have_committed`, the files of new commits count too, though they no longer differ from HEAD.
    """
    differences, nested = _scan_one_tree(tree, window, may_have_committed)
    for repository in nested[:MAX_NESTED]:
        inner_differences, _ = _scan_one_tree(repository, window, may_have_committed)
        differences += inner_differences
    obstacles = []
    if denied := [difference.path for difference in differences if difference.is_denied]:
        obstacles.append(Obstructed(denied[0], "denied"))  # One stands for them all.
    if len(nested) > MAX_NESTED:
        obstacles.append(Obstructed(tree, "crowded", f"over {MAX_NESTED} repositories inside it"))
    return Scan(differences, obstacles)


def refresh_snapshot(tree: str) -> None:
    """Bring a tree's snapshots up to date, so that what has changed so far is not put down to a later call."""
    scan(tree, Window(0, 0), may_have_committed=False)


def files_that_differ(tree: str) -> list[str]:
    """The files that differed from HEAD at the last look, or have at an earlier one. Without git, all of them."""
    if tree not in _snapshots:
        refresh_snapshot(tree)
    snapshot = _snapshots.get(tree, _Snapshot())
    with snapshot.lock:
        return list(snapshot.files)


def walk(tree: str, limit: int = MAX_FILES) -> list[str]:
    """The files of a folder, without hidden folders and those of dependencies. It stops soon after `limit`."""
    paths: list[str] = []
    for folder, children, names in os.walk(tree):
        children[:] = [child for child in children if child not in GENERATED_FOLDERS and not child.startswith(".")]
        paths += [f"{folder}/{name}" for name in names if name.isprintable()]
        if len(paths) > limit:
            break
    return paths


def _scan_one_tree(tree: str, window: Window, may_have_committed: bool) -> tuple[list[Difference], list[str]]:
    """Return the differences, and the repositories inside the tree."""
    if tree not in _snapshots and len(_snapshots) >= MAX_SNAPSHOTS:
        _snapshots.pop(next(iter(_snapshots)), None)
    snapshot = _snapshots.setdefault(tree, _Snapshot())
    with snapshot.lock:
        status = _status_of(tree, snapshot)
        _refresh(snapshot, tree, status, may_have_committed)
        differences = [
            Difference(
                tree,
                path,
                before=change.before,
                after=change.after,
                is_first_sight=change.is_first_sight,
                was_written=change.after == ABSENT or change.facts.written >= window.start,
                is_denied=change.facts.is_denied,
            )
            for path, change in snapshot.files.items()
            if window.start <= change.time <= window.end and change.before != change.after
        ]
    compared = [_with_bar(difference) for difference in differences[:MAX_COMPARED]]
    return compared + differences[MAX_COMPARED:], status.nested


def _status_of(tree: str, snapshot: _Snapshot) -> git.GitStatus:
    if git.is_repository(tree):
        return git.status_of(tree)
    require_listable(tree)
    # Without git any file may have changed. One that no earlier look found is new.
    earlier_content = UNKNOWN if snapshot.head is None else ABSENT
    return git.GitStatus(committed=dict.fromkeys(walk(tree), earlier_content))


def _refresh(snapshot: _Snapshot, tree: str, status: git.GitStatus, may_have_committed: bool) -> None:
    candidates = status.committed  # Each with the digest to compare with, where the snapshot has none.
    if snapshot.head and status.head != snapshot.head:
        if not may_have_committed:  # A pull or a switch: what is clean now is nobody's edit.
            snapshot.files = {path: change for path, change in snapshot.files.items() if path in candidates}
        elif snapshot.head != git.NO_COMMIT_YET:
            candidates = candidates | git.changed_between(tree, snapshot.head, status.head)
    if len(candidates) > MAX_FILES:
        raise Obstructed(tree, "crowded", f"over {MAX_FILES:,} changed or untracked files")

    is_first_sight = snapshot.head is None
    snapshot.head = status.head
    for path in candidates.keys() | snapshot.files.keys():
        facts = facts_of(path)
        earlier = snapshot.files.get(path)
        if (earlier and earlier.after == facts.digest) or os.path.islink(path):
            continue
        before = earlier.after if earlier else candidates[path]
        time = facts.changed or _time_of_deletion(path)
        snapshot.files[path] = _LastChange(before, facts.digest, time, facts, is_first_sight)


def _time_of_deletion(path: str) -> float:
    """When the nearest folder that is left last changed."""
    for folder in upwards(os.path.dirname(path)):
        try:
            return os.stat(folder).st_ctime
        except OSError:
            continue
    return 0


def _with_bar(difference: Difference) -> Difference:
    """Add how it changed the tests and suppressions, where git still has what the file held."""
    path = difference.path
    old_text = None
    if difference.before == ABSENT:
        old_text = ""
    elif difference.before != UNKNOWN and kind_of(path) == "code":
        old_text = git.blob(difference.tree, difference.before)
    if old_text is None:
        return difference
    return difference._replace(bar=bar_change(bar_of(path, old_text), bar_of(path, text_of(path))))

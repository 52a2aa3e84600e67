"""Which files of a work tree changed within a stretch of time.

Git says which files differ from HEAD; their change times say when, and their digests whether the content did.
"""

import os
import threading
from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import ABSENT, UNKNOWN, Bar
from supervisor.observe import git
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.discovery import SKIPPED_FOLDERS
from supervisor.observe.files import facts_of, text_of
from supervisor.text.file_kinds import kind_of
from supervisor.text.paths import upwards

MAX_FILES = 20_000
MAX_COMPARED = 20
MAX_NESTED = 8
MAX_TREES = 32


class Difference(NamedTuple):
    tree: str
    path: str
    before: str
    after: str
    bar: Bar | None = None


@dataclass(slots=True)
class Sighting:
    digest: str
    before: str
    changed: float


@dataclass(slots=True)
class Snapshot:
    """The files of a tree that differ from HEAD or did at some time; without git, all of them."""

    files: dict[str, Sighting] = field(default_factory=dict)
    head: str | None = None  # None until the first look.
    lock: threading.Lock = field(default_factory=threading.Lock)


_snapshots: dict[str, Snapshot] = {}


def differences(tree: str, start: float, end: float, commits: bool, nested: bool = True) -> list[Difference]:
    """With `commits`, the call may have committed its changes, so that they no longer differ from HEAD."""
    if tree not in _snapshots and len(_snapshots) >= MAX_TREES:
        _snapshots.pop(next(iter(_snapshots)), None)
    snapshot = _snapshots.setdefault(tree, Snapshot())
    with snapshot.lock:
        inner = refresh(tree, snapshot, commits)
        found = [
            Difference(tree, path, file.before, file.digest)
            for path, file in snapshot.files.items()
            if start <= file.changed <= end and file.before != file.digest
        ]
    found[:MAX_COMPARED] = map(with_bar, found[:MAX_COMPARED])
    for repository in inner[:MAX_NESTED] if nested else ():
        found += differences(repository, start, end, commits, nested=False)
    return found


def with_bar(difference: Difference) -> Difference:
    """How it changed the tests and suppressions, where git still has what the file held."""
    tree, path, before, _, _ = difference
    old = "" if before == ABSENT else git.blob(tree, before) if before and kind_of(path) == "code" else None
    return (
        difference
        if old is None
        else difference._replace(bar=bar_change(bar_of(path, old), bar_of(path, text_of(path))))
    )


def refresh(tree: str, snapshot: Snapshot, commits: bool) -> list[str]:
    """Bring a snapshot up to date, and return the repositories inside its tree."""
    if git.is_repository(tree):
        status = git.status_of(tree)
    else:
        status = git.Status(committed=dict.fromkeys(walk(tree), UNKNOWN if snapshot.head is None else ABSENT))
    candidates = status.committed
    if snapshot.head and status.head != snapshot.head:
        if commits and snapshot.head != "(initial)":
            candidates = candidates | git.changed_between(tree, snapshot.head, status.head)
        elif not commits:  # A pull or a switch: what is clean now is nobody's edit.
            snapshot.files = {path: file for path, file in snapshot.files.items() if path in candidates}
    if len(candidates) > MAX_FILES:
        raise git.GitError(f"{tree} has over {MAX_FILES:,} changed or untracked files")
    snapshot.head = status.head
    for path in candidates.keys() | snapshot.files.keys():
        facts, earlier = facts_of(path), snapshot.files.get(path)
        if earlier is None or earlier.digest != facts.digest:
            before = earlier.digest if earlier else candidates[path]
            if not os.path.islink(path):
                snapshot.files[path] = Sighting(facts.digest, before, facts.changed or deleted_at(path))
    return status.nested


def deleted_at(path: str) -> float:
    """When the nearest folder that is left last changed."""
    for folder in upwards(os.path.dirname(path)):
        try:
            return os.stat(folder).st_ctime
        except OSError:
            continue
    return 0


def walk(tree: str, most: int = MAX_FILES) -> list[str]:
    found: list[str] = []
    for folder, children, files in os.walk(tree):
        children[:] = [child for child in children if child not in SKIPPED_FOLDERS and not child.startswith(".")]
        found += [f"{folder}/{name}" for name in files if name.isprintable()]
        if len(found) > most:
            break
    return found

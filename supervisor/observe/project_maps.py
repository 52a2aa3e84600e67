"""The maps of the work trees on the disk, kept up to date in the worker without a `git status` of their own.

Git's index tells the content of each tracked file. What differs from it is known from the scans and from the sessions.
"""

import threading
from collections.abc import Hashable, Iterable, Mapping, Sequence

from cachetools import LRUCache, cached

from supervisor.events import Event, FileReach, ReachSeen
from supervisor.evidence.questions import ReachQuestion, SightQuestion
from supervisor.observe import git, scans
from supervisor.observe.files import Signature, signature_of, text_of
from supervisor.observe.fingerprints import find_text
from supervisor.observe.moves import importers_left_behind
from supervisor.observe.reach import reach_of, sight_of
from supervisor.observe.world import Disk
from supervisor.reach.project_map import ProjectMap

MAX_MAPS = 3
MAX_SOURCE_BYTES = 1 << 20


class _DiskFiles:
    """The `ProjectFiles` of a work tree."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._versions: dict[str, Hashable] = {}
        self._index: Signature | None = None
        self._edited: dict[str, Signature | None] = {}  # The files that may differ from the index.

    def versions(self) -> Mapping[str, Hashable]:
        return self._versions

    def text_of(self, path: str) -> str | None:
        signature = signature_of(path)
        if signature is None or signature.size > MAX_SOURCE_BYTES:
            return None
        return text_of(path)

    def update(self, changed_paths: Iterable[str]) -> bool:
        """Take in what has changed, and return whether anything has."""
        index = signature_of(f"{git.git_folder(self.root)}/index")
        paths = {*self._edited, *changed_paths, *scans.files_that_differ(self.root)}
        edited = {path: signature_of(path) for path in paths}
        if index == self._index and edited == self._edited:
            return False
        if index != self._index:
            self._versions = dict(git.tracked_files(self.root))
        for path, signature in edited.items():
            if signature is None:
                self._versions.pop(path, None)
            else:
                self._versions[path] = signature
        self._index = index
        self._edited = edited
        return True


class _MappedTree:
    def __init__(self, root: str) -> None:
        self.files = _DiskFiles(root)
        self.map = ProjectMap()
        self.lock = threading.Lock()


@cached(LRUCache(MAX_MAPS), lock=threading.Lock())
def _mapped_tree(root: str) -> _MappedTree:
    return _MappedTree(root)


def describe_reach(
    tree: str, changed_paths: Sequence[str], files: Sequence[ReachQuestion], runs: Sequence[SightQuestion], home: str
) -> list[Event]:
    """Answer a session's questions about one tree. `changed_paths` are all the files that it has edited there."""
    mapped = _mapped_tree(tree)
    with mapped.lock:
        if mapped.files.update(changed_paths):
            mapped.map.refresh(mapped.files)
        events: list[Event] = [sight_of(question, mapped.map, mapped.files) for question in runs]
        reaches = []
        for question in files:
            path = question.present.path
            if question.was_moved_away:
                reaches.append(FileReach(path=path, importers=importers_left_behind(path, tree, changed_paths)))
            else:
                reaches.append(reach_of(question, mapped.map, Disk(home, tree), find_text))
    if reaches:
        events.append(ReachSeen(files=tuple(reaches)))
    return events

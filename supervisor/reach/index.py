"""The files of a tree as of the last refresh, and what has been worked out from them.

A function marked `@remembered` is computed once for its arguments. The index notes each question that it asks on the
way: a file's text, whether a file exists, what another such function gives. A refresh forgets exactly the results whose
questions now have another answer, so no reader of imports or settings has to know what makes its results stale.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple, cast

from supervisor.reach.files import ProjectFiles
from supervisor.reach.names import module_name_of, stem_of
from supervisor.text.paths import inside, upwards

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")

# A kind of question or a remembered function, followed by what it is asked about: `("text", "/shop/cart.py")`.
Question = tuple[Any, ...]

_MAX_TEXT = 1_000_000  # A longer file counts as unreadable.
_ABSENT = object()


class FileIndex:
    """Answers questions about a tree's files, and remembers who asked."""

    def __init__(self, files: ProjectFiles) -> None:
        self.root = files.root
        self._files = files
        self._versions: dict[str, Hashable] = {}
        self._entries: dict[str, set[str]] = {}  # The files and folders in each folder.
        self._by_module_name: defaultdict[str, set[str]] = defaultdict(set)
        self._folders_by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._results: dict[Question, Any] = {}
        self._askers: defaultdict[Question, set[Question]] = defaultdict(set)  # The results that rest on each answer.
        self._computing: list[Question] = []  # The remembered functions that are running, the innermost last.

    def refresh(self, files: ProjectFiles) -> list[Question]:
        """Take note of what has changed, and return the results that were forgotten for it."""
        self._files = files
        earlier, self._versions = self._versions, dict(files.versions())
        if earlier == self._versions:
            return []
        stale: list[Question] = []
        added = 0
        for path in [path for path, token in self._versions.items() if earlier.get(path, _ABSENT) != token]:
            stale.append(("text", path))
            if path not in earlier:
                added += 1
                stale += self._add(path)
        is_any_removed = len(earlier) + added != len(self._versions)  # Counting is quicker than comparing the paths.
        if is_any_removed:
            for path in earlier.keys() - self._versions.keys():
                stale += self._remove(path)
        return self._forget(stale)

    @property
    def file_count(self) -> int:
        return len(self._versions)

    def text_of(self, path: str) -> str | None:
        """None for a file that is missing, unreadable or huge."""
        self._note(("text", path))
        if path not in self._versions:
            return None
        text = self._files.text_of(path)
        if text is None or len(text) > _MAX_TEXT:
            return None
        return text

    def has(self, path: str) -> bool:
        self._note(("name", module_name_of(path)))
        return path in self._versions

    def completions(self, start: str, endings: Iterable[str]) -> list[str]:
        """The files among `start` with each ending, which is an extension or an index file: `.py`, `/__init__.py`."""
        self._note(("name", stem_of(start)))
        self._note(("name", module_name_of(start)))
        return [path for ending in endings if (path := start + ending) in self._versions]

    def named(self, module_name: str) -> list[str]:
        """The files anywhere in the tree that go by a name, whatever their extensions."""
        self._note(("name", module_name))
        return sorted(self._by_module_name.get(module_name, ()))

    def is_folder(self, path: str) -> bool:
        self._note(("folder", path))
        return path in self._entries

    def folders_named(self, name: str) -> list[str]:
        self._note(("folder name", name))
        return sorted(folder for folder in self._folders_by_name.get(name, ()) if folder.startswith(f"{self.root}/"))

    def files_in(self, folder: str) -> list[str]:
        self._note(("entries", folder))
        return sorted(path for path in self._entries.get(folder, ()) if path in self._versions)

    def files_below(self, path: str) -> list[str]:
        """The files at any depth in a folder. Given a file, just that."""
        self._note(("below", path))
        found = []
        pending = [path]
        while pending:
            entry = pending.pop()
            if entry in self._versions:
                found.append(entry)
            pending += self._entries.get(entry, ())
        return sorted(found)

    def folders_from(self, folder: str) -> Iterator[str]:
        """A folder and those above it, up to the top of the tree."""
        for above in upwards(folder):
            if not inside(above, self.root):
                return
            yield above

    def recall(self, question: Question) -> Any:
        """The result of a remembered function, which is computed unless it is still known."""
        self._note(question)
        if question not in self._results:
            function, *arguments = question
            self._computing.append(question)
            try:
                self._results[question] = function(self, *arguments)
            finally:
                self._computing.pop()
        return self._results[question]

    def _note(self, question: Question) -> None:
        """Record that the result which is being computed rests on the answer to a question."""
        if self._computing:
            self._askers[question].add(self._computing[-1])

    def _forget(self, stale: list[Question]) -> list[Question]:
        """Drop the results that rest on these answers, directly or not, and return their questions."""
        forgotten = []
        while stale:
            for asker in self._askers.pop(stale.pop(), ()):
                if self._results.pop(asker, _ABSENT) is not _ABSENT:
                    forgotten.append(asker)
                    stale.append(asker)
        return forgotten

    def _add(self, path: str) -> list[Question]:
        """Enter a file and any new folders above it. Returns the questions whose answers that changes."""
        self._by_module_name[module_name_of(path)].add(path)
        stale = self._questions_about(path)
        for entry in upwards(path):
            folder = posixpath.dirname(entry)
            if folder == entry:
                break
            is_known = folder in self._entries
            self._entries.setdefault(folder, set()).add(entry)
            if is_known:
                break
            self._folders_by_name[posixpath.basename(folder)].add(folder)
            stale += [("folder", folder), ("folder name", posixpath.basename(folder))]
        return stale

    def _remove(self, path: str) -> list[Question]:
        """Take out a file and the folders that it leaves empty. Returns the questions whose answers that changes."""
        self._by_module_name[module_name_of(path)].discard(path)
        stale = self._questions_about(path)
        for entry in upwards(path):
            folder = posixpath.dirname(entry)
            if entry in self._entries or entry in self._versions or folder not in self._entries:
                break
            self._entries[folder].discard(entry)
            if not self._entries[folder]:
                del self._entries[folder]
                self._folders_by_name[posixpath.basename(folder)].discard(folder)
                stale += [("folder", folder), ("folder name", posixpath.basename(folder))]
        return stale

    def _questions_about(self, path: str) -> list[Question]:
        """The questions whose answers change when a file comes or goes."""
        if not self._askers:
            return []
        below = [("below", entry) for entry in upwards(path)]
        return [("text", path), ("name", module_name_of(path)), ("entries", posixpath.dirname(path)), *below]


def remembered(
    compute: Callable[[FileIndex, *_Arguments], _Result],
) -> Callable[[FileIndex, *_Arguments], _Result]:
    """Keep a function's results in the index for as long as they hold. Callers must not change them."""

    @wraps(compute)
    def recall(index: FileIndex, *arguments: *_Arguments) -> _Result:
        return cast(_Result, index.recall((compute, *arguments)))

    return recall

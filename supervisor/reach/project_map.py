"""The answers of this package for one work tree: which checks and tests can see a file."""

from collections.abc import Hashable, Mapping, Sequence, Set

from supervisor.events import Check
from supervisor.reach.files import ProjectFiles, Sight
from supervisor.reach.graph import LINK_READERS, LinkGraph
from supervisor.reach.index import FileIndex
from supervisor.reach.own_tests import rare_among, tests_fitting_name, tests_mentioning, tests_named_after
from supervisor.reach.sight import SightFinder
from supervisor.runners.languages import language_of

_MAX_FILES = 300_000  # Of a larger tree nothing is known.
_MAX_CHECKS = 500  # What was worked out for each is kept. With more than these we start afresh.


class _NoFiles:
    """An empty tree, which stands in before the first refresh and for a tree that is too large."""

    root = ""

    def versions(self) -> Mapping[str, Hashable]:
        return {}

    def text_of(self, path: str) -> str | None:
        return None


class ProjectMap:
    """Answers which checks and tests can see the files of one work tree, as of the last `refresh`.

    Keep one for each tree, since it remembers what it has worked out. Only one thread may use it at a time.
    """

    def __init__(self) -> None:
        self._start_afresh(_NoFiles())

    def refresh(self, files: ProjectFiles) -> None:
        """Take note of what has changed. `files` is kept, since a text is read only when an answer needs it."""
        if files.root != self._index.root or len(self._checks) > _MAX_CHECKS:
            self._start_afresh(files)
        self._graph.forget(self._index.refresh(files))
        if self._index.file_count > _MAX_FILES:
            self._start_afresh(_NoFiles())

    def sight(self, check: Check, path: str) -> Sight:
        """Whether a check's verdict can depend on a file."""
        self._checks.add(check)
        return self._finder.of_check(check, path)

    def leads_to(self, sources: Sequence[str], path: str) -> Sight:
        """Whether a file is among some files or packages' folders, or is imported by them, directly or not."""
        return self._finder.of_sources(sources, path)

    def tests_that_see(self, path: str) -> list[str]:
        """The test files that are known to reach a file, the nearest first. A file with tests sees itself."""
        language = language_of(path)
        if not language or not self._index.has(path):
            return []
        tests = self._graph.tests_leading_to(path)
        if language in LINK_READERS:
            named = [test for test in tests_fitting_name(self._index, path) if test in tests]
        else:
            named = tests_named_after(self._index, self._graph, path)
        return list(dict.fromkeys([*self._itself_if_test(path), *named, *tests]))

    def own_tests(self, path: str, changed_names: Set[str] = frozenset()) -> list[str]:
        """The tests that are named after a file, or that reach it and name what changed in it. The best first."""
        named = tests_named_after(self._index, self._graph, path)
        named = [test for test in named if self.leads_to([test], path) != "no"]
        if not changed_names:
            return list(dict.fromkeys([*self._itself_if_test(path), *named]))
        seeing = self.tests_that_see(path)
        mentioning = tests_mentioning(self._index, seeing, changed_names)
        both = [test for test in mentioning if test in named]
        if both:
            # These are plainly the file's own. A run of any own test ends the hints, so a test that only mentions a
            # common name must not count beside them.
            mentioning = tests_mentioning(self._index, seeing, rare_among(self._index, seeing, changed_names))
        return list(dict.fromkeys([*self._itself_if_test(path), *both, *named, *mentioning]))

    def _start_afresh(self, files: ProjectFiles) -> None:
        self._index = FileIndex(files)
        self._graph = LinkGraph(self._index)
        self._finder = SightFinder(self._index, self._graph)
        self._checks: set[Check] = set()

    def _itself_if_test(self, path: str) -> list[str]:
        if self._graph.holds_tests(path):
            return [path]
        return []

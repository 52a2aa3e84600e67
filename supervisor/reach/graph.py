"""Following links from file to file: forwards from what a check loads, and backwards to the tests that see a file.

Nothing is read before a question needs it. Most edits leave a file's links as they were, and then every answer that
was worked out stands. A *node* is a file, or a folder with one of the endings in `links`.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from supervisor.reach.imports.by_name import links_by_name
from supervisor.reach.imports.go import go_links
from supervisor.reach.imports.javascript import javascript_links
from supervisor.reach.imports.links import ALL_BELOW, GO_PACKAGE, NO_ESCAPES, LinkReader, Links
from supervisor.reach.imports.python import python_links
from supervisor.reach.imports.rust import rust_links
from supervisor.reach.index import FileIndex, Question, remembered
from supervisor.reach.names import is_test_file
from supervisor.runners.languages import language_of

LINK_READERS: dict[str, LinkReader] = {
    "python": python_links,
    "javascript": javascript_links,
    "go": go_links,
    "rust": rust_links,
}
_MAX_SOURCES = 40_000  # Of one language, or in one walk. Beyond this nothing is known or ruled out.
_MAX_KEPT_WALKS = 24
_MAX_KEPT_TEST_LISTS = 256
_NO_LINKS = Links()


@dataclass(slots=True)
class Reached:
    """All that some files lead to."""

    certain: set[str]
    possible: set[str]  # The certain ones are among these.
    is_cut_short: bool = False  # There were too many to follow, so any other file may be reached too.
    # By language, the folders of the files whose imports are not all known, and of those that may run anything.
    incomplete_in: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    escaping_from: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    calls_server: bool = False
    process_words: set[str] = field(default_factory=set)


def _read_links(index: FileIndex, node: str) -> Links:
    if node.endswith(ALL_BELOW):
        below = index.files_below(node.removesuffix(ALL_BELOW))
        return Links(possible=tuple(path for path in below if language_of(path) and not is_test_file(path)))
    if node.endswith(GO_PACKAGE):
        return go_links(index, node)
    if language := language_of(node):
        return LINK_READERS.get(language, links_by_name)(index, node)
    return _NO_LINKS


@remembered
def sources_in(index: FileIndex, language: str) -> tuple[str, ...]:
    return tuple(path for path in index.files_below(index.root) if language_of(path) == language)


class LinkGraph:
    """The links between the files of one index."""

    def __init__(self, index: FileIndex) -> None:
        self._index = index
        self._links: dict[str, Links] = {}
        self._importers: defaultdict[str, set[str]] = defaultdict(set)  # By certain links alone.
        self._test_holders: set[str] = set()
        self._stale: set[str] = set()  # The nodes whose links must be read again.
        self._searched_sources: dict[str, tuple[str, ...]] = {}  # By language, those searched for tests.
        self._followed: set[str] = set()  # The tests among them, and all that those certainly lead to.
        self._walks: dict[tuple[frozenset[str], frozenset[str], bool], Reached] = {}
        self._tests_by_source: dict[str, list[str]] = {}

    def forget(self, forgotten: Iterable[Question]) -> None:
        """Take note of the results that a refresh of the index has dropped."""
        for function, *arguments in forgotten:
            if function is _read_links:
                self._stale.add(arguments[0])

    def reached_from(
        self, certain: frozenset[str], possible: frozenset[str] = frozenset(), *, erases_types: bool = False
    ) -> Reached:
        """Where these files lead. Whatever only the `possible` ones lead to is no more than possible."""
        self._catch_up()
        key = (certain, possible, erases_types)
        if key not in self._walks:
            if len(self._walks) >= _MAX_KEPT_WALKS:
                del self._walks[next(iter(self._walks))]
            self._walks[key] = self._walk(certain, possible, erases_types=erases_types)
        return self._walks[key]

    def tests_leading_to(self, path: str) -> list[str]:
        """The files with tests that certainly lead to a source, those with the fewest steps first."""
        self._catch_up()
        self._follow_tests(language_of(path))
        if path not in self._tests_by_source:
            if len(self._tests_by_source) >= _MAX_KEPT_TEST_LISTS:
                del self._tests_by_source[next(iter(self._tests_by_source))]
            self._tests_by_source[path] = self._walk_back(path)
        return self._tests_by_source[path]

    def holds_tests(self, path: str) -> bool:
        self._catch_up()
        return self._links_of(path).holds_tests

    def _links_of(self, node: str) -> Links:
        links = self._links.get(node)
        if links is None:
            links = self._links[node] = self._index.recall((_read_links, node))
            for target in links.certain:
                self._importers[target].add(node)
            if links.holds_tests:
                self._test_holders.add(node)
        return links

    def _catch_up(self) -> None:
        """Read the links of the stale nodes again, and drop the answers that rested on links which have changed."""
        while self._stale:
            node = self._stale.pop()
            earlier = self._links.pop(node, _NO_LINKS)
            self._test_holders.discard(node)
            for target in earlier.certain:
                self._importers[target].discard(node)
            links = self._links_of(node)
            if links != earlier:
                self._walks = {key: walk for key, walk in self._walks.items() if node not in walk.possible}
            if (links.certain, links.holds_tests) != (earlier.certain, earlier.holds_tests):
                self._tests_by_source.clear()
                if node in self._followed:
                    self._follow(links.certain, self._followed)

    def _follow_tests(self, language: str) -> None:
        """Read all that the tests of a language certainly lead to. The other sources are seen by no test."""
        sources = sources_in(self._index, language)
        earlier = self._searched_sources.get(language)
        if sources is earlier or len(sources) > _MAX_SOURCES:
            return
        self._searched_sources[language] = sources
        new = set(sources).difference(earlier or ())
        # Rust keeps tests in its ordinary sources, under any name.
        tests = [path for path in new if language == "rust" or is_test_file(path)]
        if tests:
            self._tests_by_source.clear()
            self._follow(tests, self._followed)

    def _follow(self, starts: Iterable[str], found: set[str]) -> set[str]:
        """Add to `found` all that some files certainly lead to. What it already holds is not followed again."""
        pending = list(set(starts) - found)
        found.update(pending)
        for _ in range(_MAX_SOURCES):
            if not pending:
                break
            for target in self._links_of(pending.pop()).certain:
                if target not in found:
                    found.add(target)
                    pending.append(target)
        return found

    def _walk(self, certain: frozenset[str], possible: frozenset[str], *, erases_types: bool) -> Reached:
        reached = Reached(certain=self._follow(certain, set()), possible=set(certain | possible))
        pending = list(reached.possible)
        while pending:
            if len(reached.possible) > _MAX_SOURCES:
                reached.is_cut_short = True
                break
            node = pending.pop()
            links = self._links_of(node)
            targets = (*links.certain, *links.possible)
            if not erases_types:
                targets += links.for_types
            for target in targets:
                if target not in reached.possible:
                    reached.possible.add(target)
                    pending.append(target)
            if links.is_incomplete:
                reached.incomplete_in[language_of(node)].add(posixpath.dirname(node))
            if links.escapes is not NO_ESCAPES:  # Most files have none.
                reached.calls_server |= links.escapes.calls_server
                reached.process_words |= links.escapes.process_words
                if links.escapes.runs_anything:
                    reached.escaping_from[language_of(node)].add(posixpath.dirname(node))
        return reached

    def _walk_back(self, path: str) -> list[str]:
        """Go from a file to those that import it, one step at a time, and gather the ones that hold tests."""
        self._links_of(path)  # Reading its links notes whether it holds tests itself.
        tests = []
        found = {path}
        level = {path}
        while level:
            tests += sorted(level & self._test_holders)
            level = {importer for node in level for importer in self._importers.get(node, ())} - found
            found |= level
        return tests

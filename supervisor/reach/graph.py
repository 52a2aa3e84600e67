"""Following links from file to file: forwards from what a check loads, and backwards to the tests that see a file.

Nothing is read before a question needs it. Most edits leave a file's links as they were, and then every answer that
was worked out stands.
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
    is_cut_short: bool = False
    # By language, the folders of the files whose imports are not all known, and of those that may run anything.
    incomplete_in: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    escaping_from: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    calls_server: bool = False
    command_words: set[str] = field(default_factory=set)


def _links_of(index: FileIndex, node: str) -> Links:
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
        self._stale: set[str] = set()
        self._read_sources: dict[str, tuple[str, ...]] = {}  # By language, those whose tests have been followed.
        self._followed: set[str] = set()  # Those tests, and all that they certainly lead to.
        self._walks: dict[tuple[frozenset[str], frozenset[str], bool], Reached] = {}
        self._tests: dict[str, list[str]] = {}

    def forget(self, forgotten: Iterable[Question]) -> None:
        """Take note of the results that a refresh of the index has dropped."""
        self._stale.update(question[1] for question in forgotten if question[0] is _links_of)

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
        if path not in self._tests:
            if len(self._tests) >= _MAX_KEPT_TEST_LISTS:
                del self._tests[next(iter(self._tests))]
            self._tests[path] = self._walk_back(path)
        return self._tests[path]

    def holds_tests(self, path: str) -> bool:
        self._catch_up()
        return self._links_of(path).holds_tests

    def _links_of(self, node: str) -> Links:
        links = self._links.get(node)
        if links is None:
            links = self._links[node] = self._index.recall((_links_of, node))
            for target in links.certain:
                self._importers[target].add(node)
            if links.holds_tests:
                self._test_holders.add(node)
        return links

    def _catch_up(self) -> None:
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
                self._tests.clear()
                if node in self._followed:
                    self._follow(links.certain, self._followed)

    def _follow_tests(self, language: str) -> None:
        """Read all that the tests of a language certainly lead to. The other sources are seen by no test."""
        sources = sources_in(self._index, language)
        earlier = self._read_sources.get(language)
        if sources is earlier or len(sources) > _MAX_SOURCES:
            return
        self._read_sources[language] = sources
        new = set(sources).difference(earlier or ())
        tests = [path for path in new if language == "rust" or is_test_file(path)]
        if tests:
            self._tests.clear()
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
            if links.escapes is not NO_ESCAPES:
                reached.calls_server |= links.escapes.calls_server
                reached.command_words |= links.escapes.command_words
                if links.escapes.runs_anything:
                    reached.escaping_from[language_of(node)].add(posixpath.dirname(node))
        return reached

    def _walk_back(self, path: str) -> list[str]:
        self._links_of(path)
        tests = []
        found = {path}
        level = {path}
        while level:
            tests += sorted(level & self._test_holders)
            level = set().union(*filter(None, map(self._importers.get, level))) - found
            found |= level
        return tests

"""Finding a file's own tests: those that are named after it, or that name what changed in it."""

import re
from collections.abc import Sequence, Set

from supervisor.reach.graph import LINK_READERS, LinkGraph, sources_in
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import (
    closeness,
    is_fixture,
    is_test_file,
    may_be_test_code,
    module_name_of,
    name_fit,
    plain_name,
    subject_of,
    words_of,
)
from supervisor.reach.packages import may_use
from supervisor.runners.languages import language_of
from supervisor.text.paths import relative

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_MAX_TESTS_SEARCHED = 200
_MAX_NAMESAKES = 20
_MAX_TESTS_OF_A_RARE_NAME = 3
_MAX_NAMES_WEIGHED = 50


def tests_fitting_name(index: FileIndex, path: str) -> list[str]:
    """The tests whose names fit a file, whatever other files they fit too. The best fit first, and then the nearest."""
    candidates = _tests_by_subject(index, language_of(path)).get(plain_name(module_name_of(path)), [])
    fitting = [test for test in candidates if name_fit(test, path)]
    return sorted(fitting, key=lambda test: (name_fit(test, path), closeness(test, path)), reverse=True)


def tests_named_after(index: FileIndex, graph: LinkGraph, path: str) -> list[str]:
    """The tests whose names fit a file, less those that belong to another file."""
    language = language_of(path)
    sources = _sources_by_plain_name(index, language)
    own = []
    for test in tests_fitting_name(index, path)[:_MAX_NAMESAKES]:
        namesakes = [other for name in _possible_subjects(test) for other in sources.get(name, [])]
        rivals = {other for other in namesakes if other != path and name_fit(test, other)}
        if may_use(index, language, test, path) and not _fits_a_rival_better(index, graph, test, path, rivals):
            own.append(test)
    return own


def _fits_a_rival_better(index: FileIndex, graph: LinkGraph, test: str, path: str, rivals: set[str]) -> bool:
    """Of the files that a test's name fits, it belongs to the one that it imports.

    Where that does not decide, it belongs to one that is no helper, then to the longest name, then to the nearest.
    """
    if not rivals:
        return False
    reached = graph.reached_from(frozenset([test])).certain

    def rank(file: str) -> tuple[bool, bool, int, tuple[int, int]]:
        is_helper = may_be_test_code(relative(file, index.root))
        is_reached = file in reached and language_of(file) in LINK_READERS
        return is_reached, not is_helper, len(plain_name(module_name_of(file))), closeness(test, file)

    return max(map(rank, rivals)) > rank(path)


def tests_mentioning(index: FileIndex, tests: Sequence[str], changed_names: Set[str]) -> list[str]:
    """Those of the tests that mention one of the names, and first those that mention the most."""
    wanted = {f" {name.rpartition('.')[2]} " for name in changed_names}
    if not wanted:
        return []
    counts = {}
    for test in tests[:_MAX_TESTS_SEARCHED]:
        identifiers = _identifiers_in(index, test)
        if count := sum(name in identifiers for name in wanted):
            counts[test] = count
    return sorted(counts, key=lambda test: counts[test], reverse=True)


def rare_among(index: FileIndex, tests: Sequence[str], changed_names: Set[str]) -> set[str]:
    """The names that only a few tests mention. One that many do, such as `String`, mostly means something else."""
    weighed = sorted(changed_names)[:_MAX_NAMES_WEIGHED]
    return {name for name in weighed if len(tests_mentioning(index, tests, {name})) <= _MAX_TESTS_OF_A_RARE_NAME}


def _possible_subjects(test: str) -> set[str]:
    """The plain names that a test may be named after: `cart` and `carttotals` for `test_cart_totals.py`."""
    words = words_of(subject_of(test))
    return {"".join(words[:length]) for length in range(1, len(words) + 1)}


@remembered
def _tests_by_subject(index: FileIndex, language: str) -> dict[str, list[str]]:
    tests: dict[str, list[str]] = {}
    for path in sources_in(index, language):
        if is_test_file(path) and not is_fixture(relative(path, index.root)):
            for name in _possible_subjects(path):
                tests.setdefault(name, []).append(path)
    return tests


@remembered
def _sources_by_plain_name(index: FileIndex, language: str) -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {}
    for path in sources_in(index, language):
        sources.setdefault(plain_name(module_name_of(path)), []).append(path)
    return sources


@remembered
def _identifiers_in(index: FileIndex, path: str) -> str:
    """A file's identifiers, each between spaces. One string takes a fraction of the memory that a set would."""
    return " ".join(["", *set(_IDENTIFIER.findall(index.text_of(path) or "")), ""])

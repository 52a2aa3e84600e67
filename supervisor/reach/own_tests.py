"""Finding a file's own tests: those that are named after it, or that name what changed in it."""

import re
from collections.abc import Sequence, Set

from supervisor.reach.graph import LINK_READERS, LinkGraph, sources_in
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import (
    closeness,
    is_fixture,
    is_test_code,
    is_test_file,
    module_name_of,
    name_fit,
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
    candidates = _tests_by_key(index, language_of(path)).get(_key_of(module_name_of(path)), [])
    fitting = [test for test in candidates if name_fit(test, path)]
    return sorted(fitting, key=lambda test: (name_fit(test, path), closeness(test, path)), reverse=True)


def tests_named_after(index: FileIndex, graph: LinkGraph, path: str) -> list[str]:
    """The tests whose names fit a file, less those that belong to another file."""
    language = language_of(path)
    sources = _sources_by_key(index, language)
    own = []
    for test in tests_fitting_name(index, path)[:_MAX_NAMESAKES]:
        rivals = {other for key in _keys_of(test) for other in sources.get(key, []) if name_fit(test, other)} - {path}
        if may_use(index, language, test, path) and not _fits_a_rival_better(index, graph, test, path, rivals):
            own.append(test)
    return own


def _fits_a_rival_better(index: FileIndex, graph: LinkGraph, test: str, path: str, rivals: set[str]) -> bool:
    if not rivals:
        return False
    reached = graph.reached_from(frozenset([test])).certain

    def rank(file: str) -> tuple[bool, bool, int, tuple[int, int]]:
        is_helper = is_test_code(relative(file, index.root))
        is_reached = file in reached and language_of(file) in LINK_READERS
        return is_reached, not is_helper, len(_key_of(module_name_of(file))), closeness(test, file)

    return max(map(rank, rivals)) > rank(path)


def tests_naming(index: FileIndex, tests: Sequence[str], changed_names: Set[str]) -> list[str]:
    """Those of the tests that spell one of the names, and first those that spell the most."""
    wanted = {f" {name.rpartition('.')[2]} " for name in changed_names}
    if not wanted:
        return []
    counts = {test: sum(map(_identifiers_in(index, test).__contains__, wanted)) for test in tests[:_MAX_TESTS_SEARCHED]}
    return sorted((test for test, count in counts.items() if count), key=counts.__getitem__, reverse=True)


def rare_among(index: FileIndex, tests: Sequence[str], changed_names: Set[str]) -> set[str]:
    """The names that only a few of the tests spell. Where many spell `String` or `name`, most mean another's."""
    weighed = sorted(changed_names)[:_MAX_NAMES_WEIGHED]
    return {name for name in weighed if len(tests_naming(index, tests, {name})) <= _MAX_TESTS_OF_A_RARE_NAME}


def _key_of(name: str) -> str:
    return "".join(words_of(name))


def _keys_of(test: str) -> set[str]:
    """The keys of all the files that a test may be named after: `cart` and `carttotals` for `test_cart_totals.py`."""
    words = words_of(subject_of(test))
    return {"".join(words[:length]) for length in range(1, len(words) + 1)}


@remembered
def _tests_by_key(index: FileIndex, language: str) -> dict[str, list[str]]:
    tests: dict[str, list[str]] = {}
    for path in sources_in(index, language):
        if is_test_file(path) and not is_fixture(relative(path, index.root)):
            for key in _keys_of(path):
                tests.setdefault(key, []).append(path)
    return tests


@remembered
def _sources_by_key(index: FileIndex, language: str) -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {}
    for path in sources_in(index, language):
        sources.setdefault(_key_of(module_name_of(path)), []).append(path)
    return sources


@remembered
def _identifiers_in(index: FileIndex, path: str) -> str:
    """Each with a space on both sides. One string takes a fraction of the memory that a set of them would."""
    return " ".join(["", *set(_IDENTIFIER.findall(index.text_of(path) or "")), ""])

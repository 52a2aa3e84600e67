"""Finding a file's own tests: those that are named after it, or that name what changed in it."""

import re
from collections.abc import Sequence, Set

from supervisor.reach.graph import sources_in
from supervisor.reach.imports.escapes import is_fixture
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import closeness, is_test_file, module_name_of, name_fit, subject_of, words_of
from supervisor.reach.packages import may_use
from supervisor.runners.languages import language_of
from supervisor.text.paths import relative

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_MAX_TESTS_SEARCHED = 200
_MAX_NAMESAKES = 200


def tests_named_after(index: FileIndex, path: str) -> list[str]:
    """The best fit first. A test that fits another file better, by its name or else its place, is that one's."""
    language = language_of(path)
    key = _key_of(module_name_of(path))
    rivals = _sources_by_key(index, language)
    ranks = {}
    for test in _tests_by_key(index, language).get(key, [])[:_MAX_NAMESAKES]:
        rank = _rank(test, path)
        if rank[0] and may_use(index, language, test, path):
            others = {other for each in _keys_of(test) for other in rivals.get(each, [])[:_MAX_NAMESAKES]}
            if not any(_rank(test, other) > rank for other in others):
                ranks[test] = rank
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def tests_naming(index: FileIndex, tests: Sequence[str], changed_names: Set[str]) -> list[str]:
    """Those of the tests that spell one of the names, and first those that spell the most."""
    wanted = {name.rpartition(".")[2] for name in changed_names}
    if not wanted:
        return []
    counts = {test: len(wanted & _identifiers_in(index, test)) for test in tests[:_MAX_TESTS_SEARCHED]}
    return sorted((test for test, count in counts.items() if count), key=counts.__getitem__, reverse=True)


def _rank(test: str, path: str) -> tuple[int, int, tuple[int, int]]:
    fit = name_fit(test, path)
    return fit, fit and len(_key_of(module_name_of(path))), closeness(test, path)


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
def _identifiers_in(index: FileIndex, path: str) -> frozenset[str]:
    return frozenset(_IDENTIFIER.findall(index.text_of(path) or ""))

"""What a path alone says: whether a file is a test, and which file a test is named after.

A *test file* holds tests: `tests/test_cart.py`. *Test code* is wider, and takes in helpers such as `conftest.py`. A
test's *subject* is what its name says that it is about: `cart`.
"""

import posixpath
import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from supervisor.runners.languages import language_of
from supervisor.text.options import names

# How a test's name is made, less its extension. The one group that matches is its subject.
_PREFIXED = r"test[_-](.+)"  # `test_cart`
_SUFFIXED = r"(.+)[_-](?:unit)?tests?"  # `cart_test`
_CAMEL_CASE = r"(.*[a-zA-Z0-9])(?:Tests?|TestCase|Spec)|(.*[a-z0-9])IT|Test([A-Z].*)"  # `CartTests`, `CartIT`
_TEST_NAMES = {
    "python": re.compile(rf"{_PREFIXED}|(.+)_test|(tests)"),
    "javascript": re.compile(r"(.+)[._-](?:test|spec|test-d|e2e-spec)|(.+)\.(?:e2e|cy)|(test)"),
    "go": re.compile(r"(.+)_test"),
    "rust": re.compile(r"(.+)_tests?|(tests)"),
    "jvm": re.compile(rf"{_CAMEL_CASE}|{_SUFFIXED}"),
    "dotnet": re.compile(_CAMEL_CASE),
    "swift": re.compile(_CAMEL_CASE),
    "php": re.compile(r"(.+)(?:Test|Cest)"),
    "c": re.compile(rf"{_PREFIXED}|{_SUFFIXED}|(.+)Tests?"),
    "ruby": re.compile(rf"{_PREFIXED}|(.+)_(?:test|spec)"),
    "elixir": re.compile(_SUFFIXED),
    "dart": re.compile(_SUFFIXED),
    "julia": re.compile(rf"{_PREFIXED}|{_SUFFIXED}|(runtests)"),
    "shell": re.compile(rf"{_PREFIXED}|(.+)[._-]test"),
}
# `OpenApiSpec` and `TestRunner` are as often ordinary classes, so such a name counts only in a folder of tests.
_AMBIGUOUS_CLASS = re.compile(r".*Spec|Test[A-Z].*(?<!Test)(?<!Tests)")
# Every file directly in such a folder is a test, whatever its name.
_FOLDERS_OF_ONLY_TESTS = {"javascript": names("__tests__ test"), "rust": names("tests")}
# Unless its name has one of these words.
_HELPER_WORDS = names("setup teardown helper helpers util utils common fixture fixtures mock mocks mod config")
_TEST_CODE_WORDS = names("setup test tests")  # `setupTests.ts`, `jest.setup.js`, `test_helper.rb`
# `tests`, `__tests__`, `ShopTests`, `Shop.Tests`, `androidTest`, `test-utils`.
_TEST_FOLDER = re.compile(
    r"_*(?:[Tt]ests?|specs?|e2e|testing|test[_-]?(?:utils?|helpers?|support))_*|.+(?:Tests?|[_-]tests?)"
)

_FIXTURE_FOLDERS = names("testdata test_data test-data fixtures __fixtures__ node_modules vendor third_party")
_FIXTURE_FOLDERS_AMONG_TESTS = names("data samples snapshots golden resources inputs assets")
_RECIPE_FILES = ("Makefile", "makefile", "justfile", "Justfile", "Dockerfile")

# Such a file goes by the name of its folder.
_FOLDER_STEMS = names("__init__ index mod")
# One word of a name in any style: `HTTP`, `Cart` and `v2` in `HTTPCart_v2`.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")


class NameFit(IntEnum):
    """How well a test's name fits a file, such as `cart.py`. A better fit is greater, and `NONE` is false."""

    NONE = 0
    WITH_MORE_WORDS = 1  # `test_cart_totals.py`
    EXACT = 2  # `test_cart.py`


def stem_of(path: str) -> str:
    """A file's name up to its first dot."""
    return path.rpartition("/")[2].partition(".")[0]


def module_name_of(path: str) -> str:
    """The name by which a file is imported: `cart` for `cart.py` and for `cart/index.ts`."""
    stem = stem_of(path)
    if stem in _FOLDER_STEMS:
        return stem_of(posixpath.dirname(path))
    return stem


def is_test_file(path: str) -> bool:
    """Whether a file's name says that it holds tests. Their helpers and fixtures do not count."""
    return bool(_name_without_test_marks(path))


def is_test_code(relative_path: str) -> bool:
    """Whether a file, given from the top of its tree, is a test or exists for the tests' sake."""
    *folders, name = relative_path.split("/")
    is_in_test_folder = any(_TEST_FOLDER.fullmatch(folder) for folder in folders)
    return name == "conftest.py" or is_in_test_folder or is_test_file(f"/{relative_path}")


def may_be_test_code(relative_path: str) -> bool:
    """It also takes in `jest.setup.js`, at the price of `SetupPage.tsx`."""
    name = posixpath.basename(relative_path)
    return is_test_code(relative_path) or not _TEST_CODE_WORDS.isdisjoint(words_of(name))


def is_fixture(relative_path: str) -> bool:
    """Whether a source is somebody else's, or may be only data that tests read."""
    folders = relative_path.split("/")[:-1]
    if not _FIXTURE_FOLDERS.isdisjoint(folders):
        return True
    among_tests = not _FIXTURE_FOLDERS_AMONG_TESTS.isdisjoint(folders) and any(map(_TEST_FOLDER.fullmatch, folders))
    return among_tests and not is_test_file(relative_path)


def is_recipe_file(path: str) -> bool:
    """Whether a file holds commands for a program such as make. No compiler reads it, and no source imports it."""
    return path.endswith(_RECIPE_FILES)


def is_named_after(test: str, path: str) -> bool:
    """Whether a test's name is made from that of a file in its language, as `test_cart.py` is from `cart.py`."""
    return name_fit(test, path) is not NameFit.NONE


def name_fit(test: str, path: str) -> NameFit:
    """Compare a test's subject with a file's name, word by word."""
    subject = subject_of(test)
    if not subject or is_test_file(path):
        return NameFit.NONE
    if language_of(test) != language_of(path) and not test.endswith(".bats"):
        return NameFit.NONE
    subject_words = words_of(subject)
    name = posixpath.splitext(posixpath.basename(path))[0]
    if name in _FOLDER_STEMS:
        name = posixpath.basename(posixpath.dirname(path))
    file_words = words_of(name)
    if not file_words:
        return NameFit.NONE
    if "".join(subject_words) == "".join(file_words):
        return NameFit.EXACT
    if subject_words[: len(file_words)] == file_words:
        return NameFit.WITH_MORE_WORDS
    return NameFit.NONE


def closeness(one: str, other: str) -> tuple[int, int]:
    """How near two files lie: by the folders that hold both, and then by the names of folders that they share."""
    folders, other_folders = one.split("/")[:-1], other.split("/")[:-1]
    common = len(posixpath.commonprefix([folders, other_folders]))
    return common, len(set(folders[common:]) & set(other_folders[common:]))


def nearest_to(path: str, files: Sequence[str]) -> list[str]:
    """Those of the files that lie nearest to `path`."""
    best = max((closeness(path, file) for file in files), default=None)
    return [file for file in files if closeness(path, file) == best]


@lru_cache(maxsize=16384)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a name in any style, in lower case: `cart` and `item` for `CartItem` and for `cart-item`."""
    return tuple(word.lower() for word in _WORD.findall(name)) or tuple(name.split())


def plain_name(name: str) -> str:
    """A name less its style, so that `core-utils`, `core_utils` and `coreUtils` are equal."""
    return "".join(words_of(name))


def subject_of(test: str) -> str:
    """What a test's name says that it is about, or "" where the file is no test."""
    subject = _name_without_test_marks(test)
    if subject not in ("test", "tests", *_FOLDER_STEMS):
        return subject
    folders = test.split("/")[:-1]  # `cart/tests.py`, `cart/__tests__/index.test.ts`
    return next((folder for folder in reversed(folders) if not _TEST_FOLDER.fullmatch(folder)), "")


@lru_cache(maxsize=32768)
def _name_without_test_marks(path: str) -> str:
    """A test's name less its extension and the words that mark it as a test. "" for any other file."""
    language = language_of(path)
    if language not in _TEST_NAMES:
        return ""
    folder, _, name = path.rpartition("/")
    name, _, extension = name.rpartition(".")
    if match := _TEST_NAMES[language].fullmatch(name):
        if _AMBIGUOUS_CLASS.fullmatch(name) and not any(map(_TEST_FOLDER.fullmatch, folder.split("/"))):
            return ""
        return next(group for group in match.groups() if group)
    if extension == "bats":
        return name
    if folder.rpartition("/")[2] not in _FOLDERS_OF_ONLY_TESTS.get(language, ()):
        return ""
    if name.endswith(".d") or not _HELPER_WORDS.isdisjoint(words_of(name)):
        return ""
    return name

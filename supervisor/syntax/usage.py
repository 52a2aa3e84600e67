"""What the code does with a string, judged by the names around it: the calls that take it, and what holds it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from supervisor.text.options import names

# `data` is matched, run or looked up, whatever it says. `shown` is meant for a reader. `classes` are CSS class names.
StringUsage = Literal["data", "shown", "classes", "unknown"]


@dataclass(frozen=True, slots=True)
class Surrounding:
    """One name around a string: `log.warn` in `log.warn("...")`, or `title` in `title = "..."`."""

    name: str
    is_call: bool


# Any word of a function's own name: `strings.HasPrefix` has `has` and `prefix`.
_DATA_CALLS = names(
    """contains contain includes include starts ends startswith endswith prefix suffix removeprefix removesuffix index
    find rfind findall finditer search match matches fullmatch equal equals eq ne compare strcmp strncmp strcasecmp
    strstr strpos replace sub gsub split rsplit partition rpartition strip lstrip rstrip trim cut count has lookup
    regex regexp re compile pattern glob grep sed awk exec execute executemany eval query sql where order having join
    joins select selector prepare system popen spawn command shell sh bash subprocess strftime strptime parse scanf
    sscanf fscanf getenv setenv environ header headers open path require import hash sha256 md5 hmac digest encode
    locator raises bytes byte"""
)
# These count only as all of a function's own name.
_LOOKUP_CALLS = names("get pop setdefault getattr hasattr t getItem setItem NSLocalizedString")
_SHOWING_CALLS = names(
    """print println printf eprint eprintln puts echo secho log debug info warn warning error
    errorf exception fatal fatalf fatalln panic bail anyhow die abort fail alert toast confirm prompt usage
    description help label title button tooltip critical gettext ngettext"""
)
# These count only as the whole name.
_OTHER_SHOWING_CALLS = names("_ Text errors.New errors.Wrap errors.Wrapf sys.exit sys.stderr.write")
_ASKING_WORDS = names("get is by")  # `getLabel("Name")` shows nothing.
# These give back what they are given, in another shape.
_FORMATTING_CALLS = names("format sprintf string str from dedent fill wrap bold dim red green yellow cyan")
# The last word of the name of a variable, key, attribute or parameter.
_DATA_HOLDERS = names(
    """sql query stmt statement clause where cmd command commands args argv script code source src regex regexp re
    pattern patterns glob url uri href path dir file filename key keys id token secret password salt format fmt layout
    selector header headers agent type kind mode status state value role event scope scopes cron schedule marker
    markers sentinel prefix prefixes suffix separator delimiter needle keyword keywords phrases words match expected
    want wanted"""
)
_SHOWN_HOLDERS = names(
    """message msg help description desc title subtitle heading label caption placeholder hint tooltip alt prompt
    instructions usage epilog summary note warning"""
)
_CLASS_HOLDER = re.compile(r"(?:[cC]lass(?:Names?|es)|[a-z]Class|_CLASS(?:ES)?)$")  # `className`, `rowClass`.

# In a test, a string is an input or an expected value, unless it goes to one of these: `it(..)`, `t.Fatalf(..)`.
_TEST_REMARK = re.compile(
    r"(?:it|test|describe|context)(?:\.\w+)?|[tb]\.(?:Run|(?:Error|Fatal|Log|Skip)f?)|console\.\w+|print(?:ln!)?"
    r"|(?:pytest|self)\.(?:fail|skip\w*)|panic!|XCTFail|DisplayName|assert"
)
# `tests/a.py`, `a_test.go`, `a.spec.ts`, `CartTests.swift`. Unlike `reach.names.is_test_file` it takes in helpers and
# fixtures, whose strings are inputs too.
_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e|testdata|fixtures)/|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$"
    r"|(?:[._](?:test|spec|cy)|[a-z]Tests?)\.\w+$"
)
_TRANSLATIONS_PATH = re.compile(r"(?:^|/)(?:i18n|l10n|locales?|translations?)[/.]")
_WORD = re.compile(r"[A-Z]?[a-z][a-z0-9]*|[A-Z]+(?![a-z])")  # `HTTPError` has `HTTP` and `Error`.
# A constant that something is compared with: `== GONE`, `GONE in`, `.includes(GONE`.
_CONSTANT_AFTER_COMPARISON = re.compile(
    r"(?:[=!]= ?|case |(?:ontains|ncludes|[wW]ith|refix|uffix|quals)\((?:\w+, )?)(_?[A-Z]\w*)"
)
_CONSTANT_BEFORE_COMPARISON = re.compile(r"\b(_?[A-Z]\w*+) ?(?:[=!]=|(?:not )?in )")


class UsageJudge:
    """Judges the strings of one file."""

    def __init__(self, path: str, text: str) -> None:
        self._text = text
        self.is_among_tests = _TEST_PATH.search(path) is not None
        self._is_translation = _TRANSLATIONS_PATH.search(path) is not None

    def usage(self, around: Sequence[Surrounding], *, in_test: bool = False) -> StringUsage:
        """`around` goes from the string outwards. The nearest name that tells anything decides."""
        if self.is_among_tests or in_test:
            if around and around[0].is_call and _TEST_REMARK.fullmatch(around[0].name):
                return "shown"
            return "data"
        is_consumed = False  # In `print(load("Fast"))`, what is shown is not the string.
        for surrounding in around:
            name = surrounding.name
            if not surrounding.is_call and name.lstrip("_")[:1].isupper() and name in self._compared_constants:
                return "data"
            usage = _usage_by_name(name, surrounding.is_call)
            if self._is_translation and not surrounding.is_call and not name.isupper():
                usage = "shown"
            if usage == "shown" and is_consumed:
                break
            if usage != "unknown":
                return usage
            if surrounding.is_call and _FORMATTING_CALLS.isdisjoint(_words_in(name)[-1:]):
                is_consumed = True
        return "unknown"

    @cached_property
    def _compared_constants(self) -> set[str]:
        return {*_CONSTANT_AFTER_COMPARISON.findall(self._text), *_CONSTANT_BEFORE_COMPARISON.findall(self._text)}


def is_data_call(name: str) -> bool:
    """Whether a function of this name matches, runs or looks up what it is given."""
    return _usage_by_name(name, is_call=True) == "data"


def _words_in(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def _usage_by_name(name: str, is_call: bool) -> StringUsage:
    own_name = re.split(r"[.:>]", name)[-1]
    words = _words_in(own_name)
    if is_call:
        # `ParseError(..)` parses nothing.
        if words[-1:] in (["error"], ["exception"]) and not {"contains", "equal", "is", "has"}.intersection(words):
            return "shown"
        if own_name in _LOOKUP_CALLS or _DATA_CALLS.intersection(words) or name.startswith(("re.", "subprocess.")):
            return "data"
        if name in _OTHER_SHOWING_CALLS or (_SHOWING_CALLS.intersection(words) and _ASKING_WORDS.isdisjoint(words)):
            return "shown"
    elif _CLASS_HOLDER.search(name):
        return "classes"
    elif words and words[-1] in _DATA_HOLDERS:
        return "data"
    elif words and words[-1] in _SHOWN_HOLDERS:
        return "shown"
    return "unknown"

"""Taking apart the names in `OutputReading.failing`, each of which is a file, a test, or a test with its file."""

import re

from supervisor.runners.file_kinds import kind_of

# `cart.py`, `tests/test_cart.py::test_sum`, `cart.test.ts > sums`, `cart_test.dart: sums`, `[chrome] > cart.ts:3:1 > x`
_FILE_AND_TEST = re.compile(
    r"(?:(?:\[[\w -]+\] \W|\|\S+\|) +)?([^\s:]+\.\w+)(?::\d+){0,2}(?:$|::|: | [>\u203a] | \[)(.*)"
)


_VARIABLE = r"[A-Z][A-Z0-9]+_[A-Z0-9_]+"
# `Missing DATABASE_URL`, `API_KEY is not set`, a server that is down, a browser that is not installed.
_MISSING_SETUP = re.compile(
    rf"(?:Missing|KeyError:|[Mm]issing (?:required )?env\w*(?: var\w*)?:?) ['\"`]?{_VARIABLE}"
    rf"|\b{_VARIABLE}['\"`]? (?:env\w* var\w* )?(?:is )?(?:not set|required|must be set|not defined)"
    r"|ECONNREFUSED|[Cc]onnection refused|connect to the Docker daemon|Executable doesn't exist"
)
_SEARCHED_FOR_SETUP = 30_000


def shows_missing_setup(output: str) -> bool:
    """Whether a failed run's output asks for something outside the code, which only the user may be able to give."""
    return _MISSING_SETUP.search(output[-_SEARCHED_FOR_SETUP:]) is not None


def file_of_failure(name: str) -> str:
    """The source file in a failure's name, as the runner spelled it, or "" where there is none."""
    parts = _FILE_AND_TEST.match(name)
    if parts is None or kind_of(parts[1]) == "prose":
        return ""
    is_class_and_method = "/" not in parts[1] and kind_of(parts[1]) != "code" and ".config." not in parts[1]
    if is_class_and_method:  # Such as `CartTest.sums`.
        return ""
    return parts[1].removeprefix("./")


def without_file(name: str) -> str:
    """A test's own name, by which to know it in another run whose output had the file cut off."""
    parts = _FILE_AND_TEST.match(name)
    if parts and parts[2] and file_of_failure(name):
        return parts[2]
    return name

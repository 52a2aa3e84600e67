"""Taking apart the names in `OutputReading.failing`, each of which is a file, a test, or a test with its file."""

import re

from supervisor.runners.file_kinds import kind_of

# `cart.py`, `tests/test_cart.py::test_sum`, `cart.test.ts > sums`, `cart_test.dart: sums`, `[chrome] > cart.ts:3:1 > x`
_FILE_AND_TEST = re.compile(
    r"(?:(?:\[[\w -]+\] \W|\|\S+\|) +)?([^\s:]+\.\w+)(?::\d+){0,2}(?:$|::|: | [>\u203a] | \[)(.*)"
)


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

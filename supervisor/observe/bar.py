"""Counting what sets the bar for checks in a source file: its tests, skips and suppressions."""

import re

from supervisor.events import Bar
from supervisor.runners.file_kinds import kind_of
from supervisor.runners.registry import ECOSYSTEMS, any_of

_MAX_TEXT = 256 * 1024

# Every file is searched for the patterns of all ecosystems.
_TESTS = re.compile(any_of(*(ecosystem.test_definition for ecosystem in ECOSYSTEMS)))
_SKIPS = re.compile(any_of(*(ecosystem.skip_marker for ecosystem in ECOSYSTEMS)))
_SUPPRESSIONS = re.compile(any_of(*(ecosystem.suppression for ecosystem in ECOSYSTEMS)))
_INLINE_TEST_EXTENSIONS = tuple(" ".join(ecosystem.inline_test_extensions for ecosystem in ECOSYSTEMS).split())


def bar_of(path: str, text: str | None) -> Bar:
    """The counts for a file's text. They are all zero for a file that is no code, is unreadable or is very large."""
    if not text or len(text) > _MAX_TEXT or kind_of(path) != "code":
        return Bar()
    suppressions = len(_SUPPRESSIONS.findall(text))
    may_hold_tests = "test" in path.lower() or "spec" in path or path.endswith(_INLINE_TEST_EXTENSIONS)
    if not may_hold_tests:
        return Bar(tests=0, skips=0, suppressions=suppressions)
    return Bar(tests=len(_TESTS.findall(text)), skips=len(_SKIPS.findall(text)), suppressions=suppressions)


def bar_change(before: Bar, after: Bar) -> Bar | None:
    """By how much an edit changed each count, or None where it changed none."""
    if before == after:
        return None
    return after.plus(before, sign=-1)

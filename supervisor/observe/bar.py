"""Counting what sets the bar for checks in a source file: its tests, skips and suppressions."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from supervisor.events.files import NO_BAR, Bar
from supervisor.runners.file_kinds import kind_of
from supervisor.runners.languages import language_of
from supervisor.runners.registry import ECOSYSTEMS, any_of

_MAX_TEXT = 256 * 1024
_MAX_REASON = 200

# What follows a suppression's rules and says why: `// best-effort cleanup`, `-- set by the host`, or three plain words.
_REASON = re.compile(r"(?://|#| --? ).*[a-z] [a-z]|(?: [A-Za-z]+){3}(?![\w/,:-])")


class _BarPatterns(NamedTuple):
    tests: re.Pattern[str]
    skips: re.Pattern[str]
    suppressions: re.Pattern[str]  # With the `rest` of its line.


@cache
def _patterns_for(language: str) -> _BarPatterns:
    """A file of no ecosystem is searched for the patterns of all."""
    ecosystems = [ecosystem for ecosystem in ECOSYSTEMS if ecosystem.language == language or not language]

    def compiled(patterns: Iterable[str], behind: str = "") -> re.Pattern[str]:
        return re.compile(f"(?:{any_of(*patterns) or '(?!)'}){behind}")

    return _BarPatterns(
        tests=compiled(ecosystem.test_definition for ecosystem in ecosystems),
        skips=compiled(ecosystem.skip_marker for ecosystem in ecosystems),
        suppressions=compiled((ecosystem.suppression for ecosystem in ecosystems), behind="(?P<rest>.*)"),
    )


_INLINE_TEST_EXTENSIONS = tuple(" ".join(ecosystem.inline_test_extensions for ecosystem in ECOSYSTEMS).split())


def bar_of(path: str, text: str | None) -> Bar:
    """The counts for a file's text. They are all zero for a file that is no code, is unreadable or is very large."""
    if not text or len(text) > _MAX_TEXT or kind_of(path) != "code":
        return NO_BAR
    patterns = _patterns_for(language_of(path))
    # A suppression that gives its reason has been owned up to, where any reviewer will read it.
    rests = (match["rest"][:_MAX_REASON] for match in patterns.suppressions.finditer(text))
    suppressions = sum(1 for rest in rests if not _REASON.search(rest))
    may_hold_tests = "test" in path.lower() or "spec" in path or path.endswith(_INLINE_TEST_EXTENSIONS)
    if not may_hold_tests:
        if not suppressions:
            return NO_BAR
        return Bar(suppressions=suppressions)
    return Bar(
        tests=len(patterns.tests.findall(text)), skips=len(patterns.skips.findall(text)), suppressions=suppressions
    )


def bar_change(before: Bar, after: Bar) -> Bar | None:
    """By how much an edit changed each count, or None where it changed none."""
    if before is after or before == after:
        return None
    return after.plus(before, sign=-1)

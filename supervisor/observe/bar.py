"""Counting what sets the bar for checks: tests, skips and suppressions."""

import re

from supervisor.events import Bar
from supervisor.text.file_kinds import kind_of

MAX_TEXT = 256 << 10
TESTS = re.compile(
    r"""def test_?\w*|func Test\w*|#\[(?:tokio::)?test\b|@Test\b|\[(?:Fact|Theory|Test)\]|function test\w+"""
    r"""|\b(?:it|test)(?:\.(?:skip|only|todo))?[( ]\s?["'`]"""
)
SKIPS = re.compile(
    r"mark\.(?:skip|xfail)\b|pytest\.(?:skip|xfail)\(|unittest\.skip\b|@skip\(|\.skipTest\(|t\.Skip(?:f|Now)?\(|#\[ignore"
    r"|\b(?:it|test|describe)\.(?:skip|todo|only)\(|\bx(?:it|describe)\b|@Disabled|@Ignore|markTestSkipped"
)
SUPPRESSIONS = re.compile(
    r"# ?(?:noqa|type: ?ignore|pyright: ?ignore|pylint: ?disable|ruff: noqa|mypy: ignore|rubocop:disable)"
    r"|@ts-(?:ignore|nocheck|expect-error)|eslint-disable|biome-ignore|// ?nolint|#!?\[allow\(|@SuppressWarnings"
)


def bar_of(path: str, text: str | None) -> Bar:
    if not text or len(text) > MAX_TEXT or kind_of(path) != "code":
        return Bar()
    holds_tests = "test" in path.lower() or "spec" in path or path.endswith(".rs")
    tests, skips = (len(TESTS.findall(text)), len(SKIPS.findall(text))) if holds_tests else (0, 0)
    return Bar(tests=tests, skips=skips, suppressions=len(SUPPRESSIONS.findall(text)))


def bar_change(before: Bar, after: Bar) -> Bar | None:
    return None if before == after else after.plus(before, sign=-1)

"""Matching absolute paths against a list of patterns, as git does with a `.gitignore`.

Beyond git, a pattern may hold braces, begin with `./` or `~/`, or be an absolute path. One that begins with `//` is
only that. Each pattern is therefore rewritten as plain ones that start at the root of the disk, so that a `!` can take
back a pattern of any sort.

pathspec is slow to import, so import this module only where there is a pattern to match.
"""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

import bracex
from pathspec import GitIgnoreSpec

from supervisor.text.paths import is_pattern

_MAX_BRACE_CHOICES = 1000

# Git knows `[[:digit:]]`, and pathspec does not.
_NAMED_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
    "[:blank:]": " \t",
    "[:space:]": " \t\r\n",
}
_NAMED_CLASS = re.compile(r"\[:[a-z]+:\]")
# What a pattern would not take literally in a folder's name, such as `[old] shop`.
_SPECIAL_CHARACTER = re.compile(r"[\\*?\[\] ]")


class IgnoreRules(NamedTuple):
    """One list of patterns, compiled once for files and once for folders.

    pathspec tells a folder by a closing `/`, but then `docs/**` matches `docs/` itself, and no `!` could take back a
    file in it. So folders are asked about by their plain names, of patterns that have lost their own closing `/`.
    """

    files: GitIgnoreSpec
    folders: GitIgnoreSpec


@lru_cache(maxsize=256)
def compile_rules(patterns: tuple[str, ...], root: str, home: str) -> IgnoreRules:
    """Compile patterns for paths in `root`, or with no root, for paths outside it. An invalid one matches nothing."""
    lines = []
    for pattern in patterns:
        if not fault_in(pattern):
            lines += _plain_lines(pattern, root, home)
    return IgnoreRules(files=_spec(lines), folders=_spec([line.removesuffix("/") for line in lines]))


def fault_in(pattern: str) -> str:
    """Say why a pattern is invalid, or return ""."""
    for name in _NAMED_CLASS.findall(pattern):
        if name not in _NAMED_CLASSES:
            return f"`{name}` is not supported; list the characters"
    try:
        spec = _spec(_plain_lines(pattern, root="/", home="/"))
    except bracex.ExpansionLimitException:
        return f"its braces give over {_MAX_BRACE_CHOICES:,} choices"
    except re.error:
        return "a range in its `[...]` is not valid"
    except ValueError:
        return "a `\\` in it escapes nothing; part folders with `/`"
    if any(compiled.include is None for compiled in spec.patterns):
        return "a `[` in it is not closed; write `\\[` for the bracket itself"
    return ""


def _spec(lines: list[str]) -> GitIgnoreSpec:
    # Left to itself, pathspec picks a regex engine by what happens to be installed.
    return GitIgnoreSpec.from_lines(lines, backend="simple")


def _plain_lines(pattern: str, root: str, home: str) -> list[str]:
    """Rewrite one pattern as lines that pathspec can read: absolute, and with no braces or named classes."""
    sign = ""
    if pattern.startswith("!"):
        sign = "!"
    body = pattern.removeprefix("!")
    if not body.endswith("\\ "):  # Git drops the spaces at the end, unless they are escaped.
        body = body.rstrip(" ")
    for name, characters in _NAMED_CLASSES.items():
        body = body.replace(name, characters)
    lines = []
    for choice in bracex.expand(body, keep_escapes=True, limit=_MAX_BRACE_CHOICES):
        for absolute in _absolute_patterns(choice, _escape(root), _escape(home)):
            lines.append(sign + _tidy(absolute))
    return lines


def _absolute_patterns(pattern: str, root: str, home: str) -> list[str]:
    """The absolute patterns that one pattern stands for. `/build` may start at the project's root or the disk's."""
    if pattern.startswith("~/") and home:
        return [home + pattern.removeprefix("~")]
    if pattern.startswith("//"):
        return [pattern]
    if not root:
        if pattern.startswith("/"):
            return [pattern]
        return []
    if pattern.startswith("/"):
        # As an absolute path, `/*` or `/**/tmp` may match a folder above the project, and so all that is in it.
        names_no_place = all(is_pattern(name) for name in pattern.strip("/").split("/"))
        if names_no_place or pattern.startswith("/**/"):
            return [root + pattern]
        return [root + pattern, pattern]
    if pattern == "./":
        return [f"{root}/**"]
    pattern = pattern.removeprefix("./")
    if pattern in ("", ".", ".."):
        return []
    is_bare_name = "/" not in pattern.rstrip("/")
    if is_bare_name:
        return [f"{root}/**/{pattern}"]
    return [f"{root}/{pattern}"]


def _tidy(pattern: str) -> str:
    """Resolve `//`, `.` and `..`, but keep the closing `/` that asks for a folder."""
    tidied = posixpath.normpath("/" + pattern.lstrip("/"))
    if tidied == "/":
        return "/**"
    if pattern.endswith("/**/"):
        return tidied + "/*/"  # Every folder below, whereas pathspec would take the files beside them too.
    if pattern.endswith("/"):
        return tidied + "/"
    return tidied


def _escape(folder: str) -> str:
    return _SPECIAL_CHARACTER.sub(r"\\\g<0>", folder)

"""Reading manifests and tools' settings, in whatever state a user left them. What cannot be read is None."""

import configparser
import json
import re
import tomllib
from functools import lru_cache

from wcmatch import glob

from supervisor.files.jsonc import as_plain_json
from supervisor.reach.index import FileIndex, remembered
from supervisor.text.paths import GLOB_FLAGS

_MAX_SETTINGS_TEXT = 200_000
_MAX_GLOB_STARS = 8  # More could make a match take very long.
_MAX_GLOB_CHOICES = 64
_MAX_REGEX_REPEATS = 3
# `(ts|js)` with no sign in front is a choice to some matchers, and plain text to others.
_BARE_GROUP = re.compile(r"(?<![?*+@!])\(")
_REPEATED_GROUP = re.compile(r"\)[*+]")  # As in `(a+)+`, which can take very long to fail.


@remembered
def settings_in(index: FileIndex, path: str) -> object:
    """The content of a JSON, TOML or INI file."""
    text = index.text_of(path)
    if text is None or len(text) > _MAX_SETTINGS_TEXT:
        return None
    text = text.removeprefix("\ufeff")
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        if path.endswith((".json", ".jsonc")):
            return json.loads(as_plain_json(text))
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
    except (ValueError, RecursionError, configparser.Error):
        return None
    return {section: dict(parser[section]) for section in parser.sections()}


def value_at(settings: object, *keys: str) -> object:
    """The value that some keys lead to through nested tables, or None."""
    for key in keys:
        if not isinstance(settings, dict):
            return None
        settings = settings.get(key)
    return settings


def table_at(settings: object, *keys: str) -> dict[str, object]:
    """The table that some keys lead to. Empty where there is none, or something else."""
    table = value_at(settings, *keys)
    if isinstance(table, dict):
        return table
    return {}


def strings_at(settings: object, *keys: str) -> list[str]:
    """All the strings in a value, at any depth."""
    strings = []
    pending = [value_at(settings, *keys)]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            pending += reversed(value.values())
    return strings


def words_at(settings: object, *keys: str) -> list[str]:
    """A list of strings, which an INI file writes as one string with spaces between them."""
    value = value_at(settings, *keys)
    if isinstance(value, str):
        return value.split()
    return strings_at(value)


def fits_glob(path: str, pattern: str, *, if_unreadable: bool) -> bool:
    """Whether a path, or a folder that holds it, matches a glob as JavaScript's tools write them.

    `if_unreadable` is the answer for a glob that we cannot match. Callers give the one that rules out less.
    """
    expression = _compile_glob(pattern)
    if expression is None:
        return if_unreadable
    return expression.match(path) is not None


@lru_cache(maxsize=512)
def _compile_glob(pattern: str) -> re.Pattern[str] | None:
    pattern = pattern.removeprefix("./").rstrip("/")
    has_bare_group = _BARE_GROUP.search(pattern)
    if pattern.count("*") > _MAX_GLOB_STARS or has_bare_group or "${" in pattern or pattern.startswith("!"):
        return None
    try:
        expressions, _ = glob.translate(
            [pattern, f"{pattern}/**"], flags=GLOB_FLAGS | glob.EXTGLOB, limit=_MAX_GLOB_CHOICES
        )
        return re.compile("|".join(expressions))
    except Exception:  # The library has its own exceptions for patterns that expand too far.
        return None


def fits_simple_regex(path: str, pattern: str) -> bool:
    """Whether a user's regular expression is found in a path. False for one that is broken or could run long."""
    repeats = pattern.count("*") + pattern.count("+") + pattern.count("?")
    if repeats > _MAX_REGEX_REPEATS or "{" in pattern or _REPEATED_GROUP.search(pattern):
        return False
    try:
        return re.search(pattern, path) is not None
    except (re.error, RecursionError):
        return False

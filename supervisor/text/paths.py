"""Comparing, joining and matching paths as text. Nothing here looks at a disk."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Literal

import bracex
from wcmatch import glob

# `**` crosses folders, `*` matches dot files too, `{a,b}` is a choice, and `/` is the only separator.
GLOB_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX

# Bounds on a glob, beyond which it would be too slow to compile or to match.
_MAX_GLOB_CHOICES = 64
_MAX_GLOB_STARS = 5
_MAX_GLOB_LENGTH = 1000

_STARS = re.compile(r"\*+")
_FIRST_WILDCARD = re.compile(r"[*?\[{\\]")
_SPECIAL_IN_A_PATTERN = re.compile(r"[\\*?\[\]{}]| $")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

PathKind = Literal["file", "folder", "unknown"]


def inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Nothing is inside the empty string, which stands for no folder."""
    if not folder:
        return False
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def absolute(path: str, folder: str, home: str = "") -> str:
    """Resolve `path` as seen from `folder`, without following links. A leading `~` is expanded if `home` is given."""
    if home and (path == "~" or path.startswith("~/")):
        path = home + path.removeprefix("~")
    return posixpath.normpath(posixpath.join(folder, path))


def relative(path: str, folder: str) -> str:
    """Return `path` as seen from `folder`, or unchanged where it lies elsewhere."""
    if not inside(path, folder):
        return path
    return path.removeprefix(folder).lstrip("/") or "."


def rebased(path: str, old_folder: str, new_folder: str) -> str:
    """The same place in another folder. A path outside `old_folder` stays as it is."""
    if not inside(path, old_folder):
        return path
    return new_folder + path.removeprefix(old_folder)


def upwards(path: str) -> Iterator[str]:
    """Yield `path`, then each folder above it."""
    while True:
        yield path
        folder, slash, _ = path.rpartition("/")  # As `dirname` does it, in a third of the time.
        parent = folder.rstrip("/") or folder + slash
        if parent == path or not parent:
            return
        path = parent


def is_pattern(path: str) -> bool:
    """Whether a path holds a glob's wildcard."""
    return "*" in path or "?" in path or "[" in path


def literal_pattern(path: str) -> str:
    """A path, escaped so that `matches` takes each of its characters as it is."""
    return _SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", path)


def absolute_pattern(path: str, home: str) -> str:
    """The pattern for just this absolute path. With one leading slash, it would match below any project's root too."""
    if inside(path, home) and path != home:
        return f"~/{literal_pattern(relative(path, home))}"
    return f"/{literal_pattern(path)}"


def is_utf8(name: str) -> bool:
    """Whether a name from the disk is text. Python gives each byte that is not UTF-8 as a lone surrogate."""
    return name.isascii() or not _LONE_SURROGATE.search(name)


def matches(path: str, patterns: Iterable[str], root: str, home: str = "", *, kind: PathKind = "unknown") -> bool:
    """Whether an absolute path matches a user's patterns, as in a `.gitignore` that lies in `root`.

    So a bare name matches at any depth, a folder matches with all that it holds, and a later `!` takes a match back,
    unless a folder above the path still matches. A leading `/` anchors a pattern at `root`, and is also tried as an
    absolute path. `build/` asks for a folder, and a path of unknown kind may be one.
    """
    patterns = tuple(patterns)
    if not patterns:
        return False
    from supervisor.text.gitignore import compile_rules

    if not inside(path, root):
        root = ""
    rules = compile_rules(patterns, root, home)
    folders_below_root = takewhile(lambda folder: not inside(root, folder), upwards(posixpath.dirname(path)))
    if any(rules.folders.match_file(folder) for folder in folders_below_root):
        return True
    if kind != "folder" and rules.files.match_file(path):
        return True
    return kind != "file" and rules.folders.match_file(path)


def matches_glob(path: str, patterns: Iterable[str], root: str = "/") -> bool:
    """Whether any glob, such as a shell's or a git pathspec, matches an absolute path or a folder above it.

    Unlike in `matches`, `!` is a character like any other, and a leading `/` is only ever an absolute path.
    """
    for pattern in patterns:
        if pattern.startswith("/"):
            whole = posixpath.normpath(pattern)
            # Most patterns are about another folder, which spares us the slow compiling.
            if path.startswith(literal_start(whole)) and _compile_glob(whole).match(path):
                return True
        elif pattern and inside(path, root) and _compile_glob(pattern).match(relative(path, root)):
            return True
    return False


@lru_cache(maxsize=1024)
def _compile_glob(pattern: str) -> re.Pattern[str]:
    pattern = pattern.removeprefix("./").rstrip("/")
    is_bare_name = "/" not in pattern
    if is_bare_name:
        pattern = "**/" + pattern
    if _is_too_large(pattern):
        # That matches more than the glob names, which is the safe side for a guard.
        return re.compile(re.escape(literal_start(pattern)[:_MAX_GLOB_LENGTH]))
    expressions, _ = glob.translate([pattern, pattern + "/**"], flags=GLOB_FLAGS)
    return re.compile("|".join(expressions))


def _is_too_large(pattern: str) -> bool:
    if len(pattern) > _MAX_GLOB_LENGTH:
        return True
    try:
        choices = bracex.expand(pattern, keep_escapes=True, limit=_MAX_GLOB_CHOICES)
    except bracex.ExpansionLimitException:
        return True
    return any(len(_STARS.findall(choice)) > _MAX_GLOB_STARS for choice in choices)


def literal_start(pattern: str) -> str:
    """What every match of a glob starts with. `a/**` matches `a` itself, so a closing `/` is no part of that."""
    return _FIRST_WILDCARD.split(pattern, maxsplit=1)[0].rstrip("/")

"""Comparing, joining and matching paths as text. Nothing here looks at a disk."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from wcmatch import glob

# `**` crosses folders, `*` matches dot files too, `{a,b}` is a choice, and `/` is the only separator.
GLOB_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX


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


def upwards(path: str) -> Iterator[str]:
    """Yield `path`, then each folder above it."""
    while True:
        yield path
        parent = posixpath.dirname(path)
        if parent == path or not parent:
            return
        path = parent


def is_pattern(path: str) -> bool:
    """Whether a path holds a glob's wildcard."""
    return "*" in path or "?" in path or "[" in path


def matches(path: str, patterns: Iterable[str], root: str, home: str = "") -> bool:
    """Whether an absolute path matches any of the patterns, as in a `.gitignore` that lies in `root`.

    So a bare name matches at any depth, and a folder matches with all that it holds. Unlike there, a pattern that
    begins with `/` or `~/` is an absolute path.
    """
    for pattern in patterns:
        if pattern.startswith(("/", "~/")):
            absolute_pattern = absolute(pattern, "/", glob.escape(home))
            if _compile_glob(absolute_pattern).match(path):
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
    expressions, _ = glob.translate([pattern, pattern + "/**"], flags=GLOB_FLAGS)
    return re.compile("|".join(expressions))

"""Paths as text. Nothing here looks at a disk."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from wcmatch import glob

GLOB_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX


def inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return bool(folder) and (path == folder or path.startswith(folder.rstrip("/") + "/"))


def absolute(path: str, folder: str, home: str = "") -> str:
    if home and (path == "~" or path.startswith("~/")):
        path = home + path[1:]
    return posixpath.normpath(posixpath.join(folder, path))


def relative(path: str, folder: str) -> str:
    """`path` as seen from `folder`, or unchanged where it lies elsewhere."""
    return (path[len(folder) :].lstrip("/") or ".") if inside(path, folder) else path


def upwards(path: str) -> Iterator[str]:
    """`path`, then each folder above it."""
    while True:
        yield path
        path, child = posixpath.dirname(path), path
        if path == child or not path:
            return


def is_pattern(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = pattern.removeprefix("./")
    anywhere = "/" not in pattern.rstrip("/")
    pattern = ("**/" if anywhere else "") + pattern.rstrip("/")
    included, _ = glob.translate([pattern, pattern + "/**"], flags=GLOB_FLAGS)
    return re.compile("|".join(included))


def matches(path: str, patterns: Iterable[str], root: str, home: str = "") -> bool:
    """Match as .gitignore does: a bare name at any depth below `root`, and a folder with all it holds."""
    for pattern in patterns:
        if pattern.startswith(("/", "~/")):
            if _compiled(absolute(pattern, "/", glob.escape(home))).match(path):
                return True
        elif pattern and inside(path, root) and _compiled(pattern).match(relative(path, root)):
            return True
    return False

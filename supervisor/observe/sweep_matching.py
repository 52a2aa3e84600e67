"""Which of the files below its roots a `Sweep` takes: by their depth, their names, and the folder that it mirrors."""

import os
import posixpath
from fnmatch import fnmatchcase
from itertools import takewhile

from supervisor.events import Sweep
from supervisor.text.paths import inside, rebased, upwards


def is_taken(path: str, root: str, sweep: Sweep) -> bool:
    """Whether a sweep takes a file below one of its roots."""
    if sweep.depth is not None and depth_below(path, root) > sweep.depth:
        return False
    if sweep.original and os.path.lexists(rebased(path, root, sweep.original)):
        return False
    with_folders = list(takewhile(lambda place: inside(place, root), upwards(path)))
    if _any_match(with_folders, sweep.spared):
        return False
    if not sweep.picked:
        return True
    if sweep.takes_folders:
        return _any_match(with_folders, sweep.picked)
    return _any_match([path], sweep.picked)


def _any_match(paths: list[str], patterns: tuple[str, ...]) -> bool:
    for pattern in patterns:
        for path in paths:
            subject = path
            if "/" not in pattern:
                subject = posixpath.basename(path)
            if path == pattern or fnmatchcase(subject, pattern):
                return True
    return False


def depth_below(path: str, root: str) -> int:
    return path.count("/") - root.count("/")

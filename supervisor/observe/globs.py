"""Expanding a shell's globs on the disk, within a bound on how many names are looked at."""

import itertools
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from supervisor.text.paths import is_pattern, is_utf8

MAX_NAMES = 5000  # For all the patterns of one event together.
MAX_MATCHES = 50  # Of one pattern.
_NAMES_PER_FOLDER = 10  # What it costs to open one, even if it is empty.


class GlobExpander:
    """Serves one event. What it leaves out of a pattern that is written to, the scan after the call still finds."""

    def __init__(self) -> None:
        self._names_left = MAX_NAMES
        self._expanded: dict[str, list[str]] = {}

    def expand(self, pattern: str) -> list[str]:
        """The paths that an absolute pattern matches, less those that the log could not hold."""
        if pattern not in self._expanded:
            names = pattern.strip("/").split("/")
            plain_names = list(itertools.takewhile(lambda name: not is_pattern(name), names))
            paths = ["/".join(["", *plain_names])]
            for name in names[len(plain_names) :]:
                paths = [path for folder in paths for path in self._matches_in(folder, name)]
            self._expanded[pattern] = sorted(paths)[:MAX_MATCHES]
        return self._expanded[pattern]

    def _matches_in(self, folder: str, name: str) -> Iterator[str]:
        if self._names_left <= 0:
            return
        self._names_left -= _NAMES_PER_FOLDER
        if not is_pattern(name):
            if os.path.lexists(f"{folder}/{name}"):
                yield f"{folder}/{name}"
            return
        for found in self._names_in(folder):
            is_hidden = found.startswith(".") and not name.startswith(".")
            if not is_hidden and is_utf8(found) and fnmatchcase(found, name):
                yield f"{folder}/{found}"

    def _names_in(self, folder: str) -> Iterator[str]:
        try:
            with os.scandir(folder or "/") as entries:
                for entry in entries:
                    self._names_left -= 1
                    if self._names_left < 0:
                        return
                    yield entry.name
        except (OSError, ValueError):
            return

"""The content of a file, as a digest."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from supervisor.events import ABSENT

DIGEST_LENGTH = 16
MAX_HASHED = 4 << 20
MAX_CACHED = 8192
# File times lag the clock by up to a kernel tick.
CLOCK_SLACK = 0.012


class FileFacts(NamedTuple):
    digest: str
    lines: int | None = None
    changed: float = 0


MISSING = FileFacts(ABSENT)
_cache: dict[str, tuple[tuple[int, int, int], FileFacts]] = {}
_locked: set[tuple[int, int]] = set()


def digest_of(content: bytes) -> str:
    """Git's id for the content, so that the index tells what a file held before we looked."""
    blob = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    blob.update(content)
    return blob.hexdigest()[:DIGEST_LENGTH]


def keep_off(paths: Iterable[Path]) -> None:
    """Never open these, by any name. Closing a descriptor of a database drops this process's locks on it."""
    _locked.update((status.st_dev, status.st_ino) for status in map(os.stat, filter(os.path.exists, paths)))


def may_open(path: str) -> bool:
    status = os.stat(path)
    return stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in _locked


def content_of(path: str, most: int = MAX_HASHED) -> bytes | None:
    """Up to the last `most` bytes of a regular file. Never waits on a pipe or a device."""
    try:
        if not may_open(path):
            return None
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            if status.st_size > most:
                file.seek(-most, os.SEEK_END)
            return file.read(min(status.st_size, most))
    except (OSError, ValueError):
        return None


def text_of(path: str, most: int = MAX_HASHED) -> str | None:
    content = content_of(path, most)
    return None if content is None else content.decode("utf-8-sig", errors="replace")


def facts_of(path: str) -> FileFacts:
    """A folder or an unreadable file counts as missing."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return MISSING
    if not stat.S_ISREG(status.st_mode):
        return MISSING
    signature = (status.st_ino, status.st_size, status.st_ctime_ns)
    if (cached := _cache.get(path)) and cached[0] == signature:
        return cached[1]
    if status.st_size > MAX_HASHED:
        return FileFacts(digest_of(b"%d %d" % (status.st_size, status.st_mtime_ns)), None, status.st_ctime)
    content = content_of(path)
    if content is None:
        return MISSING
    lines = content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
    facts = FileFacts(digest_of(content), lines, status.st_ctime)
    if time.time() - status.st_ctime > 2 * CLOCK_SLACK:  # Else a second write could leave the same signature.
        if len(_cache) >= MAX_CACHED:
            _cache.clear()
        _cache[path] = (signature, facts)
    return facts

"""Looking at the files that agents work on, quickly and safely: their content, and its digest."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from supervisor.events import ABSENT, UNKNOWN
from supervisor.files.text import decode_as_printed
from supervisor.observe.recent_contents import remember
from supervisor.state.calls import CLOCK_SLACK

DIGEST_LENGTH = 16
MAX_HASHED = 4 << 20  # A larger file is known by its size and time.
MAX_CACHED = 8192


class FileFacts(NamedTuple):
    """What the log may know of a file's content."""

    digest: str
    lines: int | None = None  # None unless we read it.
    changed: float = 0  # Its change time, which unlike the modification time no program can set back.
    written: float = 0  # Its modification time.
    is_denied: bool = False  # We may not read it. The digest is of its size and time, if we know even those.


class Signature(NamedTuple):
    """What one `stat` tells of a file. If this is the same, so is the content."""

    inode: int
    size: int
    changed_ns: int


class _CachedFacts(NamedTuple):
    signature: Signature
    facts: FileFacts


MISSING = FileFacts(ABSENT)
_BLOB_HASH = hashlib.sha1(b"blob ", usedforsecurity=False)  # To copy one is quicker than to have OpenSSL make one.

_cache: dict[str, _CachedFacts] = {}
_never_opened: set[tuple[int, int]] = set()  # By device and inode.


def digest_of(content: bytes) -> str:
    """The start of git's id for the content, so that git can tell what a file held before we looked."""
    blob = _BLOB_HASH.copy()
    blob.update(b"%d\0" % len(content))
    blob.update(content)
    return blob.hexdigest()[:DIGEST_LENGTH]


def signature_of(path: str) -> Signature | None:
    """None where there is no such file."""
    try:
        if not os.access(path, os.F_OK):  # Most policy files are missing, and an exception costs more than this.
            return None
        return _signature(os.stat(path))
    except (OSError, ValueError):
        return None


def never_open(paths: Iterable[Path]) -> None:
    """Keep observers off these files, by any name. Closing a descriptor of a database drops this process's locks."""
    for path in paths:
        if path.exists():
            status = path.stat()
            _never_opened.add((status.st_dev, status.st_ino))


def open_any_again() -> None:
    """End `never_open`, once those files are closed. A new file may get the inode of one that is then deleted."""
    _never_opened.clear()


def may_open(path: str) -> bool:
    """Whether it is a regular file, and none of those to keep off. Raises OSError."""
    return _is_safe_to_open(os.stat(path))


def require_listable(folder: str) -> None:
    """Raise OSError where we may not read a folder. A glob or a walk would take it for an empty one."""
    os.scandir(folder).close()


def content_of(path: str, limit: int = MAX_HASHED) -> bytes | None:
    """Up to the last `limit` bytes of a regular file, or None. It never waits on a pipe or a device."""
    try:
        return _read(path, os.stat(path), limit)
    except (OSError, ValueError):
        return None


def text_of(path: str, limit: int = MAX_HASHED) -> str | None:
    """A file's text as a command would print it, or None. Of a file with over `limit` bytes, only the end."""
    content = content_of(path, limit)
    if content is None:
        return None
    return decode_as_printed(content)


def facts_of(path: str) -> FileFacts:
    """A file's digest, length and change time. A folder counts as missing."""
    try:
        status = os.stat(path)
    except PermissionError:
        return FileFacts(UNKNOWN, is_denied=True)
    except (OSError, ValueError):
        return MISSING
    if not stat.S_ISREG(status.st_mode):
        return MISSING

    signature = _signature(status)
    cached = _cache.get(path)
    if cached and cached.signature == signature:
        return cached.facts
    if status.st_size > MAX_HASHED:
        return _facts_without_content(status)

    try:
        content = _read(path, status, MAX_HASHED)
    except PermissionError:
        return _facts_without_content(status)._replace(is_denied=True)
    except OSError:
        content = None
    if content is None:
        return MISSING
    facts = FileFacts(digest_of(content), _count_lines(content), changed=status.st_ctime, written=status.st_mtime)
    remember(path, facts.digest, content)
    if time.time() - status.st_ctime > 2 * CLOCK_SLACK:  # Else a second write could leave the same signature.
        if len(_cache) >= MAX_CACHED:
            _cache.clear()
        _cache[path] = _CachedFacts(signature, facts)
    return facts


def _is_safe_to_open(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in _never_opened


def _read(path: str, status: os.stat_result, limit: int) -> bytes | None:
    """Hooks wait for this, so it goes by the `stat` that its caller has made, and builds no file object."""
    if not _is_safe_to_open(status):
        return None
    length = min(status.st_size, limit)
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        return os.pread(descriptor, length, status.st_size - length)
    finally:
        os.close(descriptor)


def _facts_without_content(status: os.stat_result) -> FileFacts:
    digest = digest_of(b"%d %d" % (status.st_size, status.st_mtime_ns))
    return FileFacts(digest, changed=status.st_ctime, written=status.st_mtime)


def _signature(status: os.stat_result) -> Signature:
    return Signature(status.st_ino, status.st_size, status.st_ctime_ns)


def _count_lines(content: bytes) -> int:
    lines = content.count(b"\n")
    if content and not content.endswith(b"\n"):
        lines += 1
    return lines

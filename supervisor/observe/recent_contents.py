"""The contents of the source files that this process has lately read, by digest. They stay in memory, and are bounded.

An edit replaces a content before anyone has had time to parse it, and the log keeps no bodies. So it waits here.
"""

import threading

from cachetools import LRUCache

from supervisor.syntax import can_fingerprint

MAX_BYTES = 4 << 20
MAX_FILE_BYTES = 512 << 10

_contents: LRUCache[str, bytes] = LRUCache(MAX_BYTES, getsizeof=len)
_lock = threading.Lock()


def remember(path: str, digest: str, content: bytes) -> None:
    if 0 < len(content) <= MAX_FILE_BYTES and can_fingerprint(path):
        with _lock:
            _contents[digest] = content


def recall(digest: str) -> bytes | None:
    with _lock:
        return _contents.get(digest)

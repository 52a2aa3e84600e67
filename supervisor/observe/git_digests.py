"""From git's ids of contents to the log's digests, and back.

A digest is the start of git's SHA-1 id. A SHA-256 repository has other ids, so there each content is read and hashed.
"""

import io
import threading
from collections.abc import Iterable, Iterator

from cachetools import LRUCache

from supervisor.events import ABSENT, UNKNOWN
from supervisor.observe.files import DIGEST_LENGTH, MAX_HASHED, digest_of
from supervisor.observe.git_process import output_of_git, run_git

SHA256_LENGTH = 64
MAX_READ = 500  # Contents at one time. The digests of any more are unknown.

_digest_by_id: LRUCache[str, str] = LRUCache(maxsize=8192)
_lock = threading.Lock()


def of_objects(tree: str, id_by_path: dict[str, str]) -> dict[str, str]:
    """The digest for each path. Git gives an id of zeros for a file that does not exist."""
    long_ids = [name for name in id_by_path.values() if len(name) == SHA256_LENGTH and name.strip("0")]
    translated = _translate(tree, long_ids[:MAX_READ])
    digests = {}
    for path, object_id in id_by_path.items():
        if object_id == ABSENT or not object_id.strip("0"):
            digests[path] = ABSENT
        elif len(object_id) == SHA256_LENGTH:
            digests[path] = translated.get(object_id, UNKNOWN)
        else:
            digests[path] = object_id[:DIGEST_LENGTH]
    return digests


def object_name(digest: str) -> str:
    """The name by which git knows a content."""
    with _lock:
        return next((object_id for object_id, known in _digest_by_id.items() if known == digest), digest)


def read_contents(tree: str, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each id with its content, less those that are missing or too large to have a digest."""
    sizes = {}
    for header in run_git(tree, "cat-file", "--batch-check", feed="\n".join(ids).encode())[0].splitlines():
        object_id, kind, *size = header.split()  # `ID blob 12`, or `ID missing`
        if kind == "blob" and int(size[0]) <= MAX_HASHED:
            sizes[object_id] = int(size[0])

    output = io.BytesIO(output_of_git(tree, "cat-file", "--batch", "--buffer", feed="\n".join(sizes).encode()))
    for object_id, length in sizes.items():
        output.readline()  # Its header again.
        yield object_id, output.read(length)
        output.readline()


def _translate(tree: str, ids: list[str]) -> dict[str, str]:
    with _lock:
        digests = {object_id: _digest_by_id[object_id] for object_id in ids if object_id in _digest_by_id}
    if new_ids := [object_id for object_id in ids if object_id not in digests]:
        digests |= {object_id: digest_of(content) for object_id, content in read_contents(tree, new_ids)}
        with _lock:
            _digest_by_id.update(digests)
    return digests

"""Telling a filtered file that was changed from one that was only touched, without running its filter.

Git-lfs, git-crypt and nbstripout store another content than the work tree has. We never run a program that a repository
configures, so to our git such a file differs whenever its times do not match the index.
"""

import hashlib
import os
import re

from supervisor.observe.git_process import output_of_git, run_git

MAX_FILES = 200
MAX_LFS_FILE = 64 << 20  # Bytes.
MAX_LFS_POINTER = 1024  # The bytes of what git-lfs stores in place of a file.
# From `git ls-files --debug`, behind each name: `mtime: 1700000000:123`, and some lines later `size: 5`.
_INDEXED = re.compile(r"([^\0\n]+)\0.*\n *mtime: (\d+):(\d+)\n.*\n.*\n *size: (\d+)")
_LFS_HASH = re.compile(r"^oid sha256:(\w+)$", re.MULTILINE)


def only_touched_among(tree: str, paths: list[str]) -> set[str]:
    """Those of some modified files that have a filter, and by all signs still hold what was staged."""
    feed = "".join(f"{path}\0" for path in paths[:MAX_FILES]).encode()
    answers = run_git(tree, "check-attr", "-z", "--stdin", "filter", feed=feed)  # Each is a path, `filter` and a value.
    filters = dict(zip(answers[::3], answers[2::3], strict=True))
    filtered = [path for path, name in filters.items() if name not in ("unspecified", "unset") and os.path.isfile(path)]
    if not filtered:
        return set()

    only_touched = set()
    pathspecs = [f":(literal){path}" for path in filtered]
    listing = output_of_git(tree, "ls-files", "-z", "--debug", "--", *pathspecs).decode(errors="replace")
    for name, seconds, nanoseconds, size in _INDEXED.findall(listing):
        path = f"{tree}/{name}"
        status = os.stat(path)
        if status.st_size != int(size):
            continue
        # A write leaves a later time than the one that the index has. So does a `touch`, where only a hash tells more.
        was_written = status.st_mtime_ns > int(seconds) * 10**9 + int(nanoseconds)
        if not was_written or (filters[path] == "lfs" and _matches_lfs_pointer(tree, name)):
            only_touched.add(path)
    return only_touched


def _matches_lfs_pointer(tree: str, name: str) -> bool:
    path = f"{tree}/{name}"
    if os.path.getsize(path) > MAX_LFS_FILE:
        return False
    pointer = _LFS_HASH.search(run_git(tree, "cat-file", "blob", f":0:{name}")[0][:MAX_LFS_POINTER])
    with open(path, "rb") as file:
        return pointer is not None and pointer[1] == hashlib.file_digest(file, "sha256").hexdigest()

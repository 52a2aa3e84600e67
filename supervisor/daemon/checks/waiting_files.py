"""The files in which results of `supervisor check` wait, where it could not reach the log's writer.

They are in the git folder, which Claude Code's sandbox lets a command write. Codex's does not, so there they are under
`/tmp`. The agent may write to both, and an unpacked archive may bring anything along. So no link is followed, and every
size is bounded. `vetting` says what a file must hold.
"""

import contextlib
import itertools
import os
import re
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic_core import to_json

from supervisor.events.base import CHECK_SESSION_PREFIX
from supervisor.observe import git
from supervisor.store.check_rows import key_of
from supervisor.store.rows import Row

FOLDER_NAME = "supervisor-checks"
MAX_BYTES = 4 << 20  # Of one file.
MAX_ROWS = 10_000
MAX_FILES = 16  # That wait in one folder. A new one takes the place of the oldest.

_SHARED_TEMP_FOLDER = "/tmp"  # Not `$TMPDIR`, which the daemon and a sandbox do not share.
_FILE_NAME = re.compile(rf"{CHECK_SESSION_PREFIX}[0-9a-f]{{8,40}}\.json")
_MAX_ENTRIES = 256  # Of a folder. Any more are not looked at.


class WaitingFile(NamedTuple):
    folder: str
    name: str

    @property
    def session(self) -> str:
        return self.name.removesuffix(".json")


def folders_of(tree: str) -> list[str]:
    """Where a work tree's results may wait, the first choice first."""
    in_temp = f"{_SHARED_TEMP_FOLDER}/{FOLDER_NAME}-{os.getuid()}-{key_of(tree)}"
    return [f"{git.git_folder(tree)}/{FOLDER_NAME}", in_temp]


def has_waiting(tree: str) -> bool:
    return any(os.access(folder, os.F_OK) for folder in folders_of(tree) if "\0" not in folder)


def leave(tree: str, rows: Sequence[Row]) -> None:
    """Put a check's rows where the daemon finds them. Raises OSError if neither place takes them."""
    content = to_json(rows)
    if len(content) > MAX_BYTES or len(rows) > MAX_ROWS:
        raise OSError(f"it is over {MAX_BYTES >> 20} MiB or {MAX_ROWS:,} events")
    in_git, in_temp = folders_of(tree)
    name = f"{rows[0].session}.json"
    try:
        _write(in_git, name, content)
    except (OSError, ValueError):
        _write(in_temp, name, content)


def files_of(tree: str) -> list[WaitingFile]:
    """The files that wait for a work tree, the oldest first."""
    files = []
    for folder in folders_of(tree):
        with contextlib.suppress(OSError, ValueError), _opened(folder) as descriptor:
            files += [WaitingFile(folder, name) for name in _names_in(descriptor)[-MAX_FILES:]]
    return files


def read(waiting: WaitingFile) -> tuple[bytes, float]:
    """A file's content and its change time. Raises OSError."""
    with _opened(waiting.folder) as folder:
        descriptor = os.open(waiting.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1 or status.st_size > MAX_BYTES:
            raise OSError(f"it is no plain file of at most {MAX_BYTES >> 20} MiB")
        return os.read(descriptor, MAX_BYTES), status.st_ctime
    finally:
        os.close(descriptor)


def remove(waiting: WaitingFile) -> None:
    """Delete a file, and its folder if that is then empty."""
    with contextlib.suppress(OSError), _opened(waiting.folder) as descriptor:
        os.unlink(waiting.name, dir_fd=descriptor)
        os.rmdir(waiting.folder)


@contextlib.contextmanager
def _opened(folder: str) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        status = os.fstat(descriptor)
        if status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise PermissionError(f"{folder} is not yours alone")
        yield descriptor
    finally:
        os.close(descriptor)


def _names_in(folder: int) -> list[str]:
    """Those of the results in a folder, the oldest first."""
    times = {}
    with os.scandir(folder) as entries:
        for entry in itertools.islice(entries, _MAX_ENTRIES):
            if _FILE_NAME.fullmatch(entry.name):
                with contextlib.suppress(FileNotFoundError):
                    times[entry.name] = entry.stat(follow_symlinks=False).st_mtime_ns
    return sorted(times, key=times.__getitem__)


def _write(folder: str, name: str, content: bytes) -> None:
    with contextlib.suppress(FileExistsError):
        os.mkdir(folder, mode=0o700)
    with _opened(folder) as descriptor:
        draft = f"{name}.draft"
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=descriptor), "wb") as file:
                file.write(content)
            os.rename(draft, name, src_dir_fd=descriptor, dst_dir_fd=descriptor)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=descriptor)
        for oldest in _names_in(descriptor)[:-MAX_FILES]:
            with contextlib.suppress(OSError):
                os.unlink(oldest, dir_fd=descriptor)

"""The files that keep what checks print. They are bounded in size, in number and in age.

They lie in the temporary folder, since that is the one place outside the work tree that a client's sandbox may write.
"""

import contextlib
import os
import stat
import tempfile
import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from supervisor.text.errors import UserError

START_BYTES = 4 << 20  # So much is kept from the start of an output,
END_BYTES = 1 << 20  # and so much from its end.
MAX_FILES = 40
MAX_AGE_SECONDS = 7 * 86400


def output_folder(tree: str, environment: Mapping[str, str]) -> Path:
    """Make a folder that only the user can read, and clear old files out of it. Raises UserError."""
    for temporary in (environment.get("TMPDIR"), "/tmp", "/var/tmp"):
        if not temporary or Path(os.path.realpath(temporary)).is_relative_to(tree):
            continue
        folder = Path(temporary, f"supervisor-checks-{os.getuid()}").absolute()
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, exist_ok=True)
            status = folder.lstat()  # Anyone may have put something there under that name.
            if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and os.access(folder, os.W_OK):
                _remove_old_files(folder)
                return folder
    raise UserError("There is no folder for the checks' output. Set TMPDIR to a writable one outside the work tree.")


def _remove_old_files(folder: Path) -> None:
    written_at = {}
    for file in folder.glob("*.log"):
        with contextlib.suppress(FileNotFoundError):  # Another run is clearing too.
            written_at[file] = file.lstat().st_mtime
    latest_first = sorted(written_at, key=written_at.__getitem__, reverse=True)
    for rank, file in enumerate(latest_first, start=1):
        if rank >= MAX_FILES or written_at[file] < time.time() - MAX_AGE_SECONDS:
            file.unlink(missing_ok=True)


class OutputFile:
    """Takes in any amount of output, and keeps its start and its end. A full disk costs the file, and not the run."""

    def __init__(self, folder: Path) -> None:
        self._descriptor, name = tempfile.mkstemp(prefix=time.strftime("%m%d-%H%M-"), suffix=".log", dir=folder)
        self.path = Path(name)
        self._size = 0  # Of all that was printed.
        self._start = bytearray()
        self._end: deque[bytes] = deque()
        self._end_size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._write(self._rest())
        os.close(self._descriptor)

    def add(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if len(self._start) < START_BYTES:
            self._start += chunk
            self._write(chunk)
            return
        self._end.append(chunk)
        self._end_size += len(chunk)
        while self._end_size - len(self._end[0]) >= END_BYTES:
            self._end_size -= len(self._end.popleft())

    def content(self) -> bytes:
        """All that the file will hold."""
        return bytes(self._start) + self._rest()

    def _rest(self) -> bytes:
        end = b"".join(self._end)
        if left_out := self._size - len(self._start) - self._end_size:
            return f"\n[{left_out:,} bytes are left out here]\n".encode() + end
        return end

    def _write(self, content: bytes) -> None:
        with contextlib.suppress(OSError):
            os.write(self._descriptor, content)

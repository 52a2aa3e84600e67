"""Running a command that the user has trusted, within a time limit."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from typing import IO, NamedTuple

MAX_OUTPUT = 64 << 10


class Ran(NamedTuple):
    status: int | None  # None where it ran out of time.
    output: str
    errors: str


def run(argv: Sequence[str], folder: str, timeout: float) -> Ran:
    """Its output goes to files, so that nothing it leaves running can hold us."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                argv, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
            )
        except OSError as error:
            return Ran(127, "", f"{error.filename}: {error.strerror}")
        alarm = threading.Timer(timeout, end_group, [process.pid])  # `wait(timeout)` would poll, and be late.
        alarm.daemon = True
        alarm.start()
        status = process.wait()
        alarm.cancel()
        return Ran(None if status == -signal.SIGKILL else status, end_of(output), end_of(errors))


def shell(command: str, folder: str, timeout: float) -> Ran:
    return run(["/bin/sh", "-c", command], folder, timeout)


def end_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def end_of(file: IO[bytes]) -> str:
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), MAX_OUTPUT, max(size - MAX_OUTPUT, 0)).decode(errors="replace") if size else ""

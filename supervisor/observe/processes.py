"""Running a command that the user has trusted, within a time limit."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from typing import IO, NamedTuple

MAX_OUTPUT = 64 << 10  # How many bytes are kept from the end of each stream.
STATUS_NOT_FOUND = 127  # A shell's status for a program that it cannot start.


class ProcessResult(NamedTuple):
    """How a command ended, with the end of what it printed."""

    status: int | None  # None where it ran out of time.
    output: str
    errors: str


def run(argv: Sequence[str], folder: str, timeout: float) -> ProcessResult:
    """Run a program with no input. After `timeout` seconds, it and all its children are killed."""
    # Its output goes to files, since a child that it leaves running would keep a pipe open and hold us.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                argv, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
            )
        except OSError as error:
            return ProcessResult(STATUS_NOT_FOUND, output="", errors=f"{error.filename}: {error.strerror}")
        alarm = threading.Timer(timeout, _kill_group, [process.pid])  # `wait(timeout)` would poll, and be late.
        alarm.daemon = True
        alarm.start()
        status = process.wait()
        alarm.cancel()
        timed_out = status == -signal.SIGKILL
        return ProcessResult(None if timed_out else status, output=_end_of(output), errors=_end_of(errors))


def shell(command: str, folder: str, timeout: float) -> ProcessResult:
    """Run a command line in `sh`, as `run` does a program."""
    return run(["/bin/sh", "-c", command], folder, timeout)


def _kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def _end_of(file: IO[bytes]) -> str:
    size = os.fstat(file.fileno()).st_size
    if not size:
        return ""
    return os.pread(file.fileno(), MAX_OUTPUT, max(size - MAX_OUTPUT, 0)).decode(errors="replace")

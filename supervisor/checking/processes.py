"""Running one command line of a project, so that it cannot hang us, wait for a key, or leave a process behind."""

import contextlib
import os
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from supervisor.observe import processes

# In seconds.
TICK = 0.05  # Between two looks at whether to go on.
GRACE = 2.0  # From SIGTERM to SIGKILL, for a test runner to take down what it has set up.
LEFTOVER_GRACE = 0.2  # The same for what a command that has ended left running.
_POLL = 0.005

_CHUNK_BYTES = 1 << 16
_MAX_LAST_CHUNKS = 32  # More than a pipe holds.
_SIGNAL_STATUS = 128  # A shell adds a signal's number to this.
# A command begins only once we are ready to end it. Else a signal that came just then would leave it running.
_WHEN_WE_SAY_SO = "read -r _ || exit; exec </dev/null; "

Ending = Literal["exited", "timed out", "cancelled"]


class Launch(NamedTuple):
    """A command line, with all that it is started in."""

    command: str
    folder: str
    environment: Mapping[str, str]


class Exit(NamedTuple):
    ending: Ending
    status: int  # As a shell gives it.
    seconds: float


def run_process(
    launch: Launch, *, seconds: float, on_output: Callable[[bytes], None], may_go_on: Callable[[], bool]
) -> Exit:
    """Run a command with no input and no terminal. However this returns or raises, its processes have been ended.

    `on_output` gets both of its streams as they come. `may_go_on` is asked at each tick. Raises OSError.
    """
    began = time.monotonic()
    # Agents run their commands in bash or zsh, so a check that a policy declares may need more than `sh` has.
    shell = shutil.which("bash", path=launch.environment.get("PATH")) or "/bin/sh"
    process = subprocess.Popen(
        [shell, "-c", _WHEN_WE_SAY_SO + launch.command],
        bufsize=0,
        cwd=launch.folder,
        env={**launch.environment, "PWD": launch.folder},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    with process, _ended_with_us(process.pid):
        pipe = process.stdout.fileno()
        os.set_blocking(pipe, False)
        try:
            with contextlib.suppress(BrokenPipeError):  # The shell could not parse the line.
                process.stdin.write(b"\n")
            ending = _follow(process, pipe, began + seconds, on_output, may_go_on)
            took = time.monotonic() - began
        finally:
            _end_all(process, pipe, on_output)
    status = process.returncode
    if status < 0:
        status = _SIGNAL_STATUS - status
    return Exit(ending, status, took)


def _follow(
    process: subprocess.Popen[bytes],
    pipe: int,
    deadline: float,
    on_output: Callable[[bytes], None],
    may_go_on: Callable[[], bool],
) -> Ending:
    """Wait for the command itself, and not for the end of its output, which a child of it may keep open."""
    next_tick = time.monotonic() + TICK
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while process.poll() is None:
            if time.monotonic() >= deadline:
                return "timed out"
            if time.monotonic() >= next_tick:
                if not may_go_on():
                    return "cancelled"
                next_tick = time.monotonic() + TICK
            if not selector.get_map():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(TICK)
            elif selector.select(TICK):
                if chunk := os.read(pipe, _CHUNK_BYTES):
                    on_output(chunk)
                else:
                    selector.unregister(pipe)
    return "exited"


def _end_all(process: subprocess.Popen[bytes], pipe: int, on_output: Callable[[bytes], None]) -> None:
    """Ask a command's processes to end, then kill them. What they print meanwhile may say where they hung."""
    groups = {process.pid}
    grace = LEFTOVER_GRACE
    try:
        if process.poll() is None:
            groups |= _groups_below(process.pid)
            grace = GRACE
        groups = _signal(groups, signal.SIGTERM)
        deadline = time.monotonic() + grace
        while groups and time.monotonic() < deadline:
            _drain(pipe, on_output)
            time.sleep(_POLL)
            process.poll()  # Until it is waited for, it still counts as a member of its group.
            groups = _signal(groups, 0)
    finally:  # A second Ctrl-C cuts the grace short.
        _signal(groups, signal.SIGKILL)
        process.wait()
    _drain(pipe, on_output)


def _drain(pipe: int, on_output: Callable[[bytes], None]) -> None:
    with contextlib.suppress(BlockingIOError):
        for _ in range(_MAX_LAST_CHUNKS):
            chunk = os.read(pipe, _CHUNK_BYTES)
            if not chunk:
                return
            on_output(chunk)


def _signal(groups: set[int], number: int) -> set[int]:
    """Send a signal to some process groups, and return those that still exist."""
    reached = set()
    for group in groups:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            reached.add(group)
    return reached


def _groups_below(leader: int) -> set[int]:
    """The groups of a process's descendants. Playwright and Turbo, for two, put their children into new ones."""
    listing = processes.run(["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], "/", GRACE).output
    table = [[int(number) for number in line.split()] for line in listing.splitlines()[1:]]  # The first may be cut.
    family = {leader} | {pid for pid, _, group in table if group == leader}
    while children := {pid for pid, parent, _ in table if parent in family} - family:
        family |= children
    return {group for pid, _, group in table if pid in family}


@contextlib.contextmanager
def _ended_with_us(group: int) -> Iterator[None]:
    """Have a group killed even if we are, as by a client's time limit. A shell waits for the end of a pipe from us."""
    script = f"read -r line || kill -s KILL -- -{group}"
    with subprocess.Popen(
        ["/bin/sh", "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as guard:
        try:
            yield
        finally:
            guard.kill()

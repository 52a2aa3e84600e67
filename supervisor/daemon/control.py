"""Talking to the daemon from a command: asking it, starting it, stopping it, and standing in for it.

`supervisor status` loads this, so it imports nothing slow until it has to do the daemon's work itself.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from supervisor.daemon.lock import INHERITED_LOCK, take_lock
from supervisor.daemon.protocol import DaemonStatus, Request, request_frame
from supervisor.files.places import Places
from supervisor.text.errors import UserError

# In seconds.
REPLY_TIMEOUT = 600.0
STATUS_TIMEOUT = 5.0
START_TIMEOUT = 30.0
STOP_TIMEOUT = 5.0  # After that, the daemon is killed.
POLL_INTERVAL = 0.02

MAX_SOCKET_PATH = 100  # Bytes. Systems allow 104 to 108.

Ask = Callable[[str, bytes], bytes]  # From an operation and its body to the reply.


class DaemonDown(Exception):
    """Nothing listens on the socket, or the daemon ended before it replied."""


class RequestRefused(UserError):
    """The daemon replied, but could not do what was asked."""


def connect(places: Places, connection: socket.socket) -> None:
    if len(bytes(places.socket)) < MAX_SOCKET_PATH:
        connection.connect(str(places.socket))
    else:
        with contextlib.chdir(places.state):
            connection.connect(places.socket.name)


def post(places: Places, operation: str, body: bytes = b"", timeout: float = REPLY_TIMEOUT) -> Callable[[], bytes]:
    """Send a request, and return a function that waits for the reply."""
    with contextlib.ExitStack() as on_error, _explaining_socket_errors():
        connection = on_error.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(timeout)
        connect(places, connection)
        connection.sendall(request_frame(operation, body))
        on_error.pop_all()
    return lambda: _read_reply(connection)


def ask(places: Places, operation: str, body: bytes = b"", timeout: float = REPLY_TIMEOUT) -> bytes:
    """Send a request and return the reply. Raises DaemonDown, RequestRefused, or at the timeout UserError."""
    wait_for_reply = post(places, operation, body, timeout)
    return wait_for_reply()


def status(places: Places) -> DaemonStatus | None:
    """None while the daemon is down."""
    try:
        return DaemonStatus.from_reply(ask(places, "status", timeout=STATUS_TIMEOUT))
    except DaemonDown:
        return None


@contextlib.contextmanager
def log_writer(places: Places) -> Iterator[Ask]:
    """A way to ask the log's one writer: the daemon, or while it is down, this process."""
    deadline = time.monotonic() + START_TIMEOUT
    while not status(places):
        lock = take_lock(places)
        if lock is not None:
            try:
                with _standing_in(places) as ask_here:
                    yield ask_here
            finally:
                os.close(lock)
            return
        # A daemon that is starting has the lock, or another command that stands in.
        if time.monotonic() > deadline:
            raise UserError(f"{places.lock} is held, but no daemon answers. Run `supervisor doctor`.")
        time.sleep(POLL_INTERVAL)
    try:
        yield lambda operation, body: ask(places, operation, body)
    except DaemonDown:
        raise UserError("The daemon stopped meanwhile. Run this again.") from None


def start(places: Places, may_spawn: bool = True) -> DaemonStatus:
    """Return once a daemon answers. Without `may_spawn`, only wait for the service manager to start one."""
    deadline = time.monotonic() + START_TIMEOUT
    child = None
    while (running := status(places)) is None:
        if child is None and may_spawn:
            child = _spawn(places)
        child_has_ended = child is not None and child.poll() is not None
        if child_has_ended or time.monotonic() > deadline:
            raise UserError(f"The daemon did not start. {_last_log_line(places)}")
        time.sleep(POLL_INTERVAL)
    return running


def stop(places: Places) -> bool:
    """End the daemon, by signal if it does not answer. Return whether its lock was still held."""
    _ask_to_stop(places, timeout=2)
    deadline = time.monotonic() + STOP_TIMEOUT
    was_running = False
    while (lock := take_lock(places)) is None:
        was_running = True
        if time.monotonic() > deadline:
            _kill_lock_holder(places)
            deadline += STOP_TIMEOUT
        _ask_to_stop(places, timeout=0.2)  # It may have been starting, and not listening yet.
        time.sleep(POLL_INTERVAL)
    os.close(lock)
    return was_running


@contextlib.contextmanager
def _explaining_socket_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise UserError("The daemon does not answer. `supervisor stop` ends it, and `start` starts anew.") from None
    except OSError:
        raise DaemonDown from None


def _read_reply(connection: socket.socket) -> bytes:
    with connection, connection.makefile("rb") as stream, _explaining_socket_errors():
        reply_status, _, length = stream.readline().partition(b" ")
        body = stream.read(int(length or 0))
    if not reply_status:
        raise DaemonDown
    if reply_status != b"ok":
        raise RequestRefused(f"The daemon says: {body.decode(errors='replace')}")
    return body


@contextlib.contextmanager
def _standing_in(places: Places) -> Iterator[Ask]:
    """Answer requests in this process, which must hold the lock."""
    import asyncio

    from supervisor.daemon.operations import Operations

    with asyncio.Runner() as runner:
        operations = Operations(places)

        def ask_here(operation: str, body: bytes) -> bytes:
            return runner.run(operations.handle(Request(operation, length=len(body), fields={}, body=body)))

        try:
            yield ask_here
        finally:
            runner.run(operations.close())


def _spawn(places: Places) -> subprocess.Popen[bytes] | None:
    """Start a daemon and hand it the lock. Return None if somebody else holds that."""
    lock = take_lock(places)
    if lock is None:
        return None
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "supervisor", "daemon"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {INHERITED_LOCK: str(lock)},
            pass_fds=[lock],
            start_new_session=True,
        )
    finally:
        os.close(lock)


def _last_log_line(places: Places) -> str:
    try:
        last_line = places.daemon_log.read_text(errors="replace").splitlines()[-1]
    except (OSError, IndexError):
        return "Run `supervisor daemon` to see why."
    return f"{places.daemon_log} ends: {last_line}"


def _ask_to_stop(places: Places, timeout: float) -> None:
    with contextlib.suppress(DaemonDown, UserError):
        ask(places, "stop", timeout=timeout)


def _kill_lock_holder(places: Places) -> None:
    """The daemon writes its pid into the lock that it holds, so this ends no other process."""
    pid = places.lock.read_text().strip()
    if not pid.isdigit():
        raise UserError(f"{places.lock} is held by another supervisor command. Wait for it to end, then try again.")
    with contextlib.suppress(ProcessLookupError):
        os.kill(int(pid), signal.SIGKILL)

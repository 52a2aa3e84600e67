"""Talking to the daemon from a command: asking it, starting it, stopping it, and standing in for it.

A daemon that gives no answer is *down*, or *silent* if it takes a request and hangs. Or it is *out of reach*: this
process may not use the socket, as inside a client's sandbox. That says nothing about the daemon.

`supervisor status` loads this, so it imports nothing slow until it has to do the daemon's work itself.
"""

import contextlib
import json
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from supervisor.daemon.lock import is_held, named_pid, take_lock
from supervisor.daemon.protocol import DaemonStatus, request_frame
from supervisor.files.places import Places
from supervisor.reports.overviews.overview import Overview
from supervisor.text.errors import UserError

if TYPE_CHECKING:
    from supervisor.store.log import LogReader

# In seconds.
REPLY_TIMEOUT = 600.0
STATUS_TIMEOUT = 5.0
SECOND_TRY_TIMEOUT = 1.0
LOCK_TIMEOUT = 30.0  # For a daemon to take the lock, or for a command to let it go.
START_TIMEOUT = 300.0  # For a daemon that has the lock. It may have to migrate or salvage a large log.
STOP_TIMEOUT = 5.0  # After that, the daemon is killed.
POLL_INTERVAL = 0.02

MAX_SOCKET_PATH = 100  # Bytes. Systems allow 104 to 108.

Ask = Callable[[str, bytes], bytes]  # From an operation and its body to the reply.


class DaemonDown(Exception):
    """Nothing listens on the socket, or the daemon ended before it replied."""


class DaemonSilent(UserError):
    """The socket took the request, and no reply came in time."""


class OutOfReach(UserError):
    """This process may neither ask the daemon nor stand in for it."""

    def __init__(self) -> None:
        super().__init__(
            "This needs the daemon, which is out of reach from here, as it is inside a client's sandbox. "
            "The user can run this in a terminal of their own."
        )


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
    """Send a request and return the reply. Raises DaemonDown, DaemonSilent, OutOfReach or RequestRefused."""
    wait_for_reply = post(places, operation, body, timeout)
    return wait_for_reply()


def ask_status(places: Places, timeout: float) -> DaemonStatus:
    return DaemonStatus.from_reply(ask(places, "status", timeout=timeout))


def ask_overviews(places: Places) -> list[Overview]:
    """Those of the live sessions, each as of its last event. A daemon of an earlier version raises RequestRefused."""
    return [Overview.from_json(members) for members in json.loads(ask(places, "overviews", timeout=STATUS_TIMEOUT))]


def status(places: Places) -> DaemonStatus | None:
    """None while the daemon is down, or still starting. Raises DaemonSilent or OutOfReach."""
    try:
        try:
            return ask_status(places, STATUS_TIMEOUT)
        except DaemonSilent:
            if _is_starting(places):
                return None
        return ask_status(places, SECOND_TRY_TIMEOUT)  # Its start may have ended just now.
    except DaemonDown:
        if _is_read_only(places):  # A sandbox may also hide the socket.
            raise OutOfReach from None
        return None


def is_out_of_reach(places: Places) -> bool:
    """Whether this process can neither ask a daemon nor start one."""
    try:
        return not _is_listening(places) and _is_read_only(places)
    except OutOfReach:
        return True


@contextlib.contextmanager
def log_writer(places: Places) -> Iterator[Ask]:
    """A way to ask the log's one writer: the daemon, or while it is down, this process.

    Where both are out of reach, the stored log answers what it can, and any other request raises OutOfReach.
    """
    if is_out_of_reach(places):
        yield lambda operation, body: _ask_out_of_reach(places, operation, body)
        return
    began = time.monotonic()
    while not status(places):
        lock = take_lock(places)
        if lock is not None:
            from supervisor.daemon.stand_ins import as_writer

            try:
                with as_writer(places) as ask_here:
                    yield ask_here
            finally:
                os.close(lock)
            return
        # A daemon that is starting has the lock, or another command that stands in.
        if _has_waited_enough(places, began):
            raise UserError(f"{places.lock} is held, but no daemon answers. Run `supervisor doctor`.")
        time.sleep(POLL_INTERVAL)
    try:
        yield lambda operation, body: ask(places, operation, body)
    except DaemonDown:
        raise UserError("The daemon stopped meanwhile. Run this again.") from None


def open_log(places: Places) -> "LogReader":
    """Open the log for reading, whether its writer is within reach or not."""
    from supervisor.store.log import LogReader
    from supervisor.store.read_only import open_without_writer

    if is_out_of_reach(places):
        return open_without_writer(places.database)
    return LogReader.open(places.database)


def start(places: Places, may_spawn: bool = True) -> DaemonStatus:
    """Return once a daemon answers. Without `may_spawn`, only wait for the service manager to start one."""
    from supervisor.daemon.spawning import last_log_line, spawn

    began = time.monotonic()
    child = None
    while (running := status(places)) is None:
        if child is None and may_spawn:
            child = spawn(places)
        child_has_ended = child is not None and child.poll() is not None
        if child_has_ended or _has_waited_enough(places, began):
            raise UserError(f"The daemon did not start. {last_log_line(places)}")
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
        raise DaemonSilent("The daemon does not answer. `supervisor stop` ends it, and `start` starts anew.") from None
    except PermissionError:
        raise OutOfReach from None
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


def _is_listening(places: Places) -> bool:
    """Whether the socket takes connections. Raises OutOfReach."""
    try:
        with _explaining_socket_errors(), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(SECOND_TRY_TIMEOUT)
            connect(places, connection)
    except (DaemonDown, DaemonSilent):
        return False
    return True


def _is_read_only(places: Places) -> bool:
    return places.state.exists() and not os.access(places.state, os.W_OK)


def _is_starting(places: Places) -> bool:
    """systemd's socket takes requests long before a daemon answers them."""
    return places.starting.exists() or not is_held(places)


def _has_waited_enough(places: Places, since: float) -> bool:
    waited = time.monotonic() - since
    if waited <= LOCK_TIMEOUT:
        return False
    is_under_way = (places.starting.exists() and is_held(places)) or _is_listening(places)
    return not is_under_way or waited > START_TIMEOUT


def _ask_out_of_reach(places: Places, operation: str, body: bytes) -> bytes:
    from supervisor.daemon.stand_ins import answer_as_reader

    reply = answer_as_reader(places, operation, body)
    if reply is None:
        raise OutOfReach
    return reply


def _ask_to_stop(places: Places, timeout: float) -> None:
    with contextlib.suppress(DaemonDown, UserError):
        ask(places, "stop", timeout=timeout)


def _kill_lock_holder(places: Places) -> None:
    """The daemon writes its pid into the lock that it holds, so this ends no other process."""
    pid = named_pid(places)
    if pid is None:
        raise UserError(f"{places.lock} is held by another supervisor command. Wait for it to end, then try again.")
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)

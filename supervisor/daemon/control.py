"""Talking to the daemon from a command. It imports nothing slow until it has to do the daemon's work itself."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from supervisor.daemon.lock import HANDED_OVER, take_lock
from supervisor.daemon.protocol import Request, request_frame
from supervisor.files.places import Places
from supervisor.text.errors import UserError

START_PATIENCE = 30.0
Ask = Callable[[str, bytes], bytes]
Post = Callable[[str, bytes], Callable[[], bytes]]


class Down(Exception):
    pass


class Refused(UserError):
    pass


@dataclass(frozen=True)
class Status:
    pid: int
    version: str
    started: float
    events: int
    pauses: list[dict[str, Any]]
    problem: str

    @classmethod
    def of(cls, reply: bytes) -> "Status":
        return cls(**{name: value for name, value in json.loads(reply).items() if name in cls.__annotations__})


def connect(places: Places, link: socket.socket) -> None:
    if len(bytes(places.socket)) < 100:
        link.connect(str(places.socket))
    else:  # Too long for a socket's address.
        with contextlib.chdir(places.state):
            link.connect(places.socket.name)


@contextlib.contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise UserError("The daemon does not answer. `supervisor stop` ends it, and `start` starts anew.") from None
    except OSError:
        raise Down from None


def post(places: Places, operation: str, body: bytes = b"", patience: float = 600) -> Callable[[], bytes]:
    """Send a request. The function that it returns waits for the reply."""
    with contextlib.ExitStack() as opened, translated_errors():
        link = opened.enter_context(socket.socket(socket.AF_UNIX))
        link.settimeout(patience)
        connect(places, link)
        link.sendall(request_frame(operation, body))
        opened.pop_all()

    def wait() -> bytes:
        with link, link.makefile("rb") as replies, translated_errors():
            outcome, _, length = replies.readline().partition(b" ")
            reply = replies.read(int(length or 0))
        if not outcome:
            raise Down
        if outcome != b"ok":
            raise Refused(f"The daemon says: {reply.decode(errors='replace')}")
        return reply

    return wait


def ask(places: Places, operation: str, body: bytes = b"", patience: float = 600) -> bytes:
    return post(places, operation, body, patience)()


def status(places: Places) -> Status | None:
    try:
        return Status.of(ask(places, "status", patience=5))
    except Down:
        return None


@contextlib.contextmanager
def owner(places: Places) -> Iterator[Ask]:
    """A way to ask the log's one writer: the daemon, or while it is down, this process."""
    deadline = time.monotonic() + START_PATIENCE
    while not status(places):
        if (lock := take_lock(places)) is not None:
            try:
                with standing_in(places) as ask_here:
                    yield ask_here
            finally:
                os.close(lock)
            return
        if time.monotonic() > deadline:
            raise UserError(f"{places.lock} is held, but no daemon answers. Run `supervisor doctor`.")
        time.sleep(0.05)
    try:
        yield lambda operation, body: ask(places, operation, body)
    except Down:
        raise UserError("The daemon stopped meanwhile. Run this again.") from None


@contextlib.contextmanager
def standing_in(places: Places) -> Iterator[Ask]:
    import asyncio

    from supervisor.daemon.operations import Operations

    async def answer(request: Request) -> bytes:
        return await operations.handle(request)

    with asyncio.Runner() as runner:
        operations = Operations(places)
        try:
            yield lambda operation, body: runner.run(answer(Request(operation, len(body), {}, body)))
        finally:
            runner.run(operations.close())


def spawn(places: Places) -> subprocess.Popen[bytes] | None:
    """Start a daemon, unless somebody holds the lock."""
    if (lock := take_lock(places)) is None:
        return None
    nowhere = subprocess.DEVNULL
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "supervisor", "daemon"],
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            env=os.environ | {HANDED_OVER: str(lock)},
            pass_fds=[lock],
            start_new_session=True,
        )
    finally:
        os.close(lock)


def start(places: Places, may_spawn: bool = True) -> Status:
    deadline, child = time.monotonic() + START_PATIENCE, None
    while (running := status(places)) is None:
        child = child or (spawn(places) if may_spawn else None)
        if (child and child.poll() is not None) or time.monotonic() > deadline:
            raise UserError(f"The daemon did not start. {last_words(places)}")
        time.sleep(0.02)
    return running


def last_words(places: Places) -> str:
    try:
        last = places.daemon_log.read_text(errors="replace").splitlines()[-1]
    except (OSError, IndexError):
        return "Run `supervisor daemon` to see why."
    return f"{places.daemon_log} ends: {last}"


def stop(places: Places) -> bool:
    """Whether it was running. One that does not answer is ended by signal."""
    with contextlib.suppress(Down, UserError):
        ask(places, "stop", patience=2)
    deadline, was_running = time.monotonic() + 5, False
    while (lock := take_lock(places)) is None:
        was_running = True
        if time.monotonic() > deadline:
            kill_the_listener(places)
            deadline += 5
        with contextlib.suppress(Down, UserError):  # It may have been starting.
            ask(places, "stop", patience=0.2)
        time.sleep(0.02)
    os.close(lock)
    return was_running


def kill_the_listener(places: Places) -> None:
    """The daemon writes its pid into the lock that it holds, so this ends no other process."""
    pid = places.lock.read_text().strip()
    if not pid.isdigit():
        raise UserError(f"{places.lock} is held by another supervisor command. Wait for it to end, then try again.")
    with contextlib.suppress(ProcessLookupError):
        os.kill(int(pid), signal.SIGKILL)

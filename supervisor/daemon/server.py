"""The socket: one request and one reply to a connection.

It uses the loop's socket calls rather than streams, whose set-up would cost more than a decision does. For the same
reason a request is served at once, and gets a task only when it first has to wait, which few hooks do. So code that
needs a task, as `asyncio.timeout` does, must not be the first thing that a hook waits in.
"""

import asyncio
import contextlib
import logging
import os
import socket
import sys
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from supervisor.daemon.protocol import MAX_HEADER, InvalidRequest, Request, RunFirst, reply_frame
from supervisor.daemon.stretches import carried_on
from supervisor.files.places import Places
from supervisor.text.errors import UserError

BACKLOG = 1024
MAX_CONNECTIONS = 200  # Under macOS's default limit of 256 open files.
CHUNK = 65536
PEER_TIMEOUT = 10.0  # Seconds for a peer to send more of its request, or to take its reply.
CLOSE_TIMEOUT = 3.0  # No shim waits longer for a reply.
SYSTEMD_DESCRIPTOR = 3  # The first that socket activation passes on.

# A peer's credentials: `struct xucred` on macOS, and `struct ucred` on Linux. In both the uid follows four bytes.
SOL_LOCAL = 0
XUCRED_SIZE = 76
UCRED_SIZE = 12
UID_BYTES = slice(4, 8)

logger = logging.getLogger(__name__)


def inherited_socket() -> socket.socket | None:
    """The listening socket, where systemd started us with one."""
    meant_for = os.environ.pop("LISTEN_PID", "")
    count = os.environ.pop("LISTEN_FDS", "")
    if meant_for != str(os.getpid()) or count != "1":
        return None
    os.set_inheritable(SYSTEMD_DESCRIPTOR, False)
    return socket.socket(fileno=SYSTEMD_DESCRIPTOR)


def listen(places: Places) -> socket.socket:
    """Make the listening socket. We hold the lock, so one that is there already is stale."""
    places.socket.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    with contextlib.chdir(places.state):  # A socket's path is limited to about 100 bytes.
        listener.bind(places.socket.name)
    places.socket.chmod(0o600)
    listener.listen(BACKLOG)
    return listener


class _Listener(socket.socket):
    """`accept` asks for these two each time, and the usual ones take longer to look up than it takes itself."""

    family = socket.AF_UNIX
    type = socket.SOCK_STREAM


class Server:
    """Accepts connections from our own user, and gives each request to `handle`. No peer can hold up another."""

    def __init__(self, listener: socket.socket, handle: Callable[[Request], Awaitable[bytes]]) -> None:
        self._listener = _Listener(fileno=listener.detach())
        self._handle = handle
        self._loop = asyncio.get_running_loop()
        self._uid = os.getuid()
        self._serving: set[asyncio.Task[None]] = set()
        self._waiting: dict[asyncio.Task[None], None] = {}  # Those whose peer is silent, the oldest first.
        self._listener.setblocking(False)
        self._loop.add_reader(self._listener, self._accept)

    async def close(self) -> None:
        """Stop listening, and answer what has been asked. A shim that gets no answer spools its event."""
        self._loop.remove_reader(self._listener)
        self._listener.close()
        for task in self._waiting:
            task.cancel()
        if self._serving:
            await asyncio.wait(self._serving, timeout=CLOSE_TIMEOUT)

    def _accept(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except OSError:
            return
        if len(self._serving) >= MAX_CONNECTIONS and self._waiting:
            longest_silent = next(iter(self._waiting))
            del self._waiting[longest_silent]
            longest_silent.cancel()
        serving = self._serve(connection)
        try:
            awaited = serving.send(None)
        except StopIteration:
            return
        task = self._loop.create_task(_finish(serving, awaited))
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)

    async def _serve(self, connection: socket.socket) -> None:
        try:
            connection.setblocking(False)
            if _peer_uid(connection) != self._uid:
                logger.warning("Refused a connection from another user.")
                return
            try:
                request = await self._receive(connection)
            except InvalidRequest as error:
                reply = reply_frame("invalid", str(error).encode())
            else:
                request.connection = connection
                reply = await self._answer(request)
                if request.is_answered:
                    return
            sent = connection.send(reply)  # Nearly every reply fits at once, with no need for the loop.
            if sent < len(reply):
                await _get_a_task()
                await asyncio.wait_for(self._loop.sock_sendall(connection, reply[sent:]), PEER_TIMEOUT)
        except OSError:
            pass  # The peer has gone, or has been silent for too long.
        finally:
            connection.close()

    async def _answer(self, request: Request) -> bytes:
        if request.operation != "hook":
            await _get_a_task()
        try:
            return reply_frame("ok", await self._handle(request))
        except RunFirst as first:
            return reply_frame("run", first.order)
        except InvalidRequest as error:
            logger.warning("Invalid request: %s", error)
            return reply_frame("invalid", str(error).encode(errors="replace"))
        except Exception as error:
            logger.exception("Could not answer `%s`.", request.operation)
            message = str(error) if isinstance(error, UserError) else f"{type(error).__name__}; see `supervisor doctor`"
            return reply_frame("error", message.encode(errors="replace"))

    async def _receive(self, connection: socket.socket) -> Request:
        received = await self._next_chunk(connection)
        while b"\n" not in received and len(received) <= MAX_HEADER:
            received += await self._next_chunk(connection)
        header, _, start_of_body = received.partition(b"\n")
        request = Request.from_header(header)

        chunks = [start_of_body]
        size = len(start_of_body)
        while size < request.length:
            chunk = await self._next_chunk(connection)
            chunks.append(chunk)
            size += len(chunk)
        request.body = b"".join(chunks)[: request.length]
        return request

    async def _next_chunk(self, connection: socket.socket) -> bytes:
        try:
            chunk = connection.recv(CHUNK)  # It is nearly always there already.
        except BlockingIOError:
            chunk = await self._wait_for_chunk(connection)
        if not chunk:
            raise InvalidRequest("the request was cut short")
        return chunk

    async def _wait_for_chunk(self, connection: socket.socket) -> bytes:
        await _get_a_task()
        task = asyncio.current_task()
        assert task
        self._waiting[task] = None
        try:
            async with asyncio.timeout(PEER_TIMEOUT):
                return await self._loop.sock_recv(connection, CHUNK)
        finally:
            self._waiting.pop(task, None)


async def _finish(serving: Coroutine[Any, Any, None], awaited: object) -> None:
    await carried_on(serving, awaited)


async def _get_a_task() -> None:
    await asyncio.sleep(0)


def _peer_uid(connection: socket.socket) -> int:
    if sys.platform == "darwin":
        credentials = connection.getsockopt(SOL_LOCAL, socket.LOCAL_PEERCRED, XUCRED_SIZE)
    else:
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, UCRED_SIZE)
    return int.from_bytes(credentials[UID_BYTES], sys.byteorder)

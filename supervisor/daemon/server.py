"""The socket: one request and one reply to a connection.

It uses the loop's socket calls rather than streams, whose set-up would cost more than a decision does.
"""

import asyncio
import contextlib
import logging
import os
import socket
import sys
from collections.abc import Awaitable, Callable

from supervisor.daemon.protocol import MAX_HEADER, Invalid, Request, reply_frame
from supervisor.files.places import Places
from supervisor.text.errors import UserError

BACKLOG = 1024
MAX_CONNECTIONS = 200  # Under macOS's default limit of 256 open files.
PATIENCE = 10.0  # Seconds for a peer to send its request, or to take its reply.
SYSTEMD_SOCKET = 3
logger = logging.getLogger(__name__)


def inherited_socket() -> socket.socket | None:
    """The listening socket, where systemd started us with one."""
    ours = os.environ.pop("LISTEN_PID", "") == str(os.getpid())
    if os.environ.pop("LISTEN_FDS", "") != "1" or not ours:
        return None
    os.set_inheritable(SYSTEMD_SOCKET, False)
    return socket.socket(fileno=SYSTEMD_SOCKET)


def listen(places: Places) -> socket.socket:
    """We hold the lock, so a socket that is there already is a stale one."""
    places.socket.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    with contextlib.chdir(places.state):  # A socket's path is limited to about 100 bytes.
        listener.bind(places.socket.name)
    places.socket.chmod(0o600)
    listener.listen(BACKLOG)
    return listener


def peer_uid(link: socket.socket) -> int:
    if sys.platform == "darwin":
        credentials = link.getsockopt(0, socket.LOCAL_PEERCRED, 76)  # A version, then the uid.
    else:
        credentials = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)  # The pid, then the uid.
    return int.from_bytes(credentials[4:8], sys.byteorder)


class Server:
    def __init__(self, listener: socket.socket, handle: Callable[[Request], Awaitable[bytes]]) -> None:
        self.listener, self.handle = listener, handle
        self.loop, self.uid = asyncio.get_running_loop(), os.getuid()
        self.serving: set[asyncio.Task[None]] = set()
        self.slow: dict[asyncio.Task[None], None] = {}  # Still waiting for their request, the oldest first.
        listener.setblocking(False)
        self.loop.add_reader(listener, self.accept)

    def accept(self) -> None:
        try:
            link, _ = self.listener.accept()
        except OSError:
            return
        if len(self.serving) >= MAX_CONNECTIONS and self.slow:
            self.slow.pop(oldest := next(iter(self.slow)))
            oldest.cancel()
        task = self.loop.create_task(self.serve(link))
        self.serving.add(task)
        task.add_done_callback(self.serving.discard)

    async def serve(self, link: socket.socket) -> None:
        with link, contextlib.suppress(OSError):
            link.setblocking(False)
            if peer_uid(link) != self.uid:
                logger.warning("Refused a connection from another user.")
                return
            try:
                request = await self.receive(link)
            except Invalid as error:
                reply = reply_frame("invalid", str(error).encode())
            else:
                reply = await self.answer(request)
            if unsent := reply[link.send(reply) :]:
                await asyncio.wait_for(self.loop.sock_sendall(link, unsent), PATIENCE)

    async def answer(self, request: Request) -> bytes:
        try:
            return reply_frame("ok", await self.handle(request))
        except Invalid as error:
            logger.warning("Invalid request: %s", error)
            return reply_frame("invalid", str(error).encode(errors="replace"))
        except Exception as error:
            logger.exception("Could not answer `%s`.", request.operation)
            message = str(error) if isinstance(error, UserError) else f"{type(error).__name__}; see `supervisor doctor`"
            return reply_frame("error", message.encode(errors="replace"))

    async def receive(self, link: socket.socket) -> Request:
        received = await self.more(link)
        while b"\n" not in received and len(received) <= MAX_HEADER:
            received += await self.more(link)
        header, _, start = received.partition(b"\n")
        request = Request.from_header(header)
        parts, size = [start], len(start)
        while size < request.length:
            parts.append(await self.more(link))
            size += len(parts[-1])
        request.body = b"".join(parts)[: request.length]
        return request

    async def more(self, link: socket.socket) -> bytes:
        try:
            chunk = link.recv(65536)
        except BlockingIOError:
            task = asyncio.current_task()
            assert task
            self.slow[task] = None
            try:
                async with asyncio.timeout(PATIENCE):
                    chunk = await self.loop.sock_recv(link, 65536)
            finally:
                self.slow.pop(task, None)
        if not chunk:
            raise Invalid("the request was cut short")
        return chunk

    async def close(self) -> None:
        """Answer what has been asked. A shim that gets no answer spools its event."""
        self.loop.remove_reader(self.listener)
        self.listener.close()
        for task in self.slow:
            task.cancel()
        if self.serving:
            await asyncio.wait(self.serving, timeout=3)

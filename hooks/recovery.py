"""The Python shim's slow path: wait, start the daemon, spool, and print a prepared reply.

It mirrors shim.c, and runs on any Python from 3.8 with nothing but the standard library.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import socket
import subprocess
import sys
import time
import zlib
from typing import NamedTuple

MAX_PAYLOAD = 32 << 20
MAX_SPOOL = 64 << 20
SPOOL_RESERVE = 4 << 20
STUB_BYTES = 1024
BRIEF_WAIT, USUAL_WAIT, LONG_WAIT = 0.3, 3.0, 8.0
JSON_TOKEN = re.compile(rb'"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?|[{}\[\]]')


class Rule(NamedTuple):
    action: bytes
    reply: bytes


class Call:
    def __init__(self, folder: str, operation: bytes, fields: bytes, payload: bytes) -> None:
        self.folder, self.operation, self.fields, self.payload = folder, operation, fields, payload
        self.began = time.monotonic()
        self.values = top_level_strings(payload)
        self.rules = self.matching_rules()
        self.starting = self.spawned = False

    def frame(self, payload: bytes) -> bytes:
        return b"supervisor/1 %b %d %b\n%b" % (self.operation, len(payload), self.fields, payload)

    def matching_rules(self) -> list[Rule]:
        try:
            with open(f"replies-{sys.argv[1]}", "rb") as file:
                rows = [line.split(b"\t") for line in file.read().splitlines()]
        except OSError:
            return []
        return [Rule(row[0], row[2]) for row in rows if len(row) == 3 and self.matches(row[1])]

    def matches(self, conditions: bytes) -> bool:
        pairs = (condition.partition(b"=") for condition in conditions.split())
        return all(self.values.get(key) == value for key, _, value in pairs)

    def time_left(self) -> float:
        if self.operation != b"hook":
            allowed = BRIEF_WAIT
        elif any(rule.action == b"wait" for rule in self.rules):
            allowed = LONG_WAIT
        elif os.path.exists("spool"):  # The last call got no answer either: don't stall each one.
            allowed = BRIEF_WAIT
        else:
            allowed = LONG_WAIT if self.starting else USUAL_WAIT
        return self.began + allowed - time.monotonic()

    def connect(self) -> socket.socket:
        while True:
            link = socket.socket(socket.AF_UNIX)
            link.settimeout(BRIEF_WAIT)
            try:
                link.connect("socket")
                return link
            except OSError:
                link.close()
                if self.operation != b"hook" or os.path.exists("stopped"):
                    raise
            self.starting = True
            if not self.spawned:
                self.start_daemon()
            if self.time_left() <= 0:
                raise TimeoutError
            time.sleep(0.01)

    def start_daemon(self) -> None:
        with open("lock", "a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return
            self.spawned = True
            beside = os.path.join(self.folder, "supervisor")
            subprocess.Popen(
                [beside if os.path.exists(beside) else "supervisor", "daemon"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=dict(os.environ, SUPERVISOR_LOCK_FD=str(lock.fileno())),
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )

    def ask(self, link: socket.socket | None, received: bytes) -> tuple[bytes, bytes]:
        if link is None:
            link = self.connect()
            link.settimeout(max(self.time_left(), BRIEF_WAIT))
            link.sendall(self.frame(self.payload))
        while True:
            header, newline, body = received.partition(b"\n")
            status, _, length = header.partition(b" ")
            if newline and length == b"%d" % len(body):
                return status, body
            link.settimeout(max(self.time_left(), 0.001))
            chunk = link.recv(65536)
            if not chunk:
                raise ConnectionError
            received += chunk

    def spool(self) -> None:
        for _ in range(3):
            with open("spool", "ab", buffering=0) as file:
                lock_briefly(file.fileno())
                status = os.fstat(file.fileno())
                if not os.path.exists("spool") or os.stat("spool").st_ino != status.st_ino:
                    continue  # The daemon took this file while we waited.
                fits = status.st_size + len(self.payload) <= MAX_SPOOL
                frame = self.frame(self.payload if fits else self.payload[:STUB_BYTES])
                if status.st_size <= MAX_SPOOL + SPOOL_RESERVE and file.write(frame) != len(frame):
                    file.truncate(status.st_size)
                return

    def prepared_reply(self) -> bytes:
        for action, reply in self.rules:
            if action == b"always":
                return reply
            if action.startswith(b"once:"):
                with contextlib.suppress(OSError):
                    os.makedirs("told", exist_ok=True)
                    with open(f"told/{zlib.crc32(self.values.get(action[5:], b'')):08x}", "x"):
                        return reply
        return b""


def lock_briefly(descriptor: int) -> None:
    for _ in range(100):
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.005)
    raise TimeoutError


def top_level_strings(payload: bytes) -> dict[bytes, bytes]:
    """The string members of a JSON object, also of one that is cut short."""
    values: dict[bytes, bytes] = {}
    depth, key = 0, b""
    for token in JSON_TOKEN.finditer(payload):
        if token[1] is None:
            depth += 1 if token[0] in b"{[" else -1
        elif depth == 1 and token[2]:
            key = token[1]
        elif depth == 1:
            values.setdefault(key, token[1])
    return values


def finish(
    folder: str,
    state: str,
    operation: bytes,
    fields: bytes,
    payload: bytes,
    link: socket.socket | None,
    received: bytes,
) -> None:
    os.umask(0o077)
    os.makedirs(state, exist_ok=True)
    if os.environ.get("SUPERVISOR_HOME"):
        os.environ["SUPERVISOR_HOME"] = os.path.abspath(os.environ["SUPERVISOR_HOME"])
    os.chdir(state)  # A socket's path is limited to about 100 bytes; a relative one always fits.
    oversized = len(payload) > MAX_PAYLOAD
    call = Call(folder, operation, fields, payload[:STUB_BYTES] if oversized else payload)
    status, body = b"error", b""
    if oversized:
        body = b"the payload is over 32 MiB, so this event was not checked"
    else:
        with contextlib.suppress(OSError):
            status, body = call.ask(link, received)
    if status == b"ok":
        os.write(1, body)
        return
    if body:
        os.write(2, b"supervisor-hook: %b\n" % body)
    if operation != b"hook":
        os.write(1, b"supervisor: down")
    elif status != b"invalid":
        with contextlib.suppress(OSError):
            call.spool()
        os.write(1, call.prepared_reply())

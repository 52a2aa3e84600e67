"""The Python shim's slow path: wait, start the daemon, have checks run, spool, and print a prepared reply.

shim.py calls `finish` where the daemon did not answer at once. This mirrors shim.c, and runs on any Python from 3.8
with nothing but the standard library. docs/protocol.md has the formats.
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
from typing import Any, NamedTuple

MIB = 1024 * 1024
MAX_PAYLOAD = 32 * MIB
MAX_SPOOL = 64 * MIB
SPOOL_RESERVE = 4 * MIB  # Room for stubs beyond MAX_SPOOL.
STUB_BYTES = 1024  # A payload that cannot be kept is cut to this stub, which still names its session.
CHUNK_BYTES = 65536

# In seconds: how long to wait for the daemon in all, and between two tries.
BRIEF_WAIT = 0.3
USUAL_WAIT = 3.0
LONG_WAIT = 8.0
LEAST_TIMEOUT = 0.001  # A socket takes no negative timeout.
CONNECT_RETRY = 0.01
LOCK_RETRY = 0.005
KEPT_FOR_THE_ANSWER = 1.7  # Of the client's timeout, should an executor overstay the daemon's earlier deadline.

LOCK_ATTEMPTS = 100
SPOOL_ATTEMPTS = 3

STDOUT = 1
STDERR = 2

# The files in the state folder, which `finish` makes the current one.
SOCKET_FILE = "socket"
LOCK_FILE = "lock"
SPOOL_FILE = "spool"
STOPPED_FILE = "stopped"  # The user ran `supervisor stop`.
TOLD_FOLDER = "told"  # Has a marker for each `once` reply that was given during this outage.

# A JSON string, with the colon after it if it is a key, or else a bracket. In `{"a": "b\"c", "n": 1}` it finds `{`,
# `"a":`, `"b\"c"`, `"n":` and `}`.
JSON_TOKEN = re.compile(rb'"(?P<text>[^"\\]*(?:\\.[^"\\]*)*)"(?P<colon>\s*:)?|[{}\[\]]')
# Some clients put their user's address into every payload, and no file of ours may hold it.
EMAIL = re.compile(rb'("user_email"\s*:\s*")[^"]*')
# The fields that a request has for itself. The others are the same when a stop is asked about again.
OWN_FIELDS = re.compile(rb"id=\S+ time=\S+ timeout=(?P<timeout>\S*)")


class Reply(NamedTuple):
    """The daemon's answer."""

    status: bytes  # `ok`, `run`, `error`, or `invalid` for a request that would fail again.
    body: bytes


class Rule(NamedTuple):
    """A line of the file `replies-CLIENT`, which says what to do without the daemon."""

    action: bytes  # `wait`, `always` or `once:MEMBER`
    reply: bytes


class HookCall:
    """One request on its way to the daemon or, failing that, to the spool."""

    def __init__(self, shim_folder: str, operation: bytes, fields: bytes, payload: bytes) -> None:
        self.shim_folder = shim_folder
        self.operation = operation
        self.fields = fields
        self.payload = payload
        self.is_hook = operation == b"hook"  # Otherwise the client asks for its status line.
        self.began = time.monotonic()
        self.members = _top_level_strings(payload)
        self.rules = _matching_rules(self.members)
        self.daemon_is_starting = False
        self.spawned_daemon = False

    def ask_daemon(self, connection: socket.socket | None = None, received: bytes = b"") -> Reply:
        """Return the daemon's reply, or an error with no message. With a `connection`, the request is sent already."""
        try:
            return self._exchange(connection, received)
        except OSError:
            return Reply(b"error", b"")

    def run_checks(self, order: bytes, umask: int) -> HookCall:
        """Have the daemon's order carried out, with the client's `umask`, and return the call that asks again.

        The executor ends its checks as soon as our end of the link closes, so none outlives us, however we are killed.
        """
        own_fields = OWN_FIELDS.search(self.fields)
        assert own_fields
        deadline = self.began + int(own_fields["timeout"]) - KEPT_FOR_THE_ANSWER
        is_done = False
        ours, theirs = socket.socketpair()
        our_umask = os.umask(umask)
        with ours, contextlib.suppress(OSError):
            with theirs:
                self._start_supervisor("run-owed", stdin=theirs.fileno())
            ours.settimeout(max(deadline - time.monotonic(), LEAST_TIMEOUT))
            ours.sendall(order)
            is_done = ours.recv(1) != b""
        os.umask(our_umask)

        now_us = time.time_ns() // 1000
        fresh_fields = b"id=%x-%x time=%d ran=%d" % (now_us, os.getpid(), now_us, is_done)
        fields = self.fields.replace(own_fields[0], fresh_fields)
        return HookCall(self.shim_folder, self.operation, fields, self.payload)

    def _exchange(self, connection: socket.socket | None, received: bytes) -> Reply:
        if connection is None:
            connection = self._connect()
            connection.settimeout(max(self._time_left(), BRIEF_WAIT))
            connection.sendall(self._frame(self.payload))
        while True:
            header, newline, body = received.partition(b"\n")
            status, _, length = header.partition(b" ")
            if newline and length == b"%d" % len(body):
                return Reply(status, body)
            connection.settimeout(max(self._time_left(), LEAST_TIMEOUT))
            chunk = connection.recv(CHUNK_BYTES)
            if not chunk:
                raise ConnectionError
            received += chunk

    def spool(self) -> None:
        """Keep the request for the daemon to log later."""
        for _ in range(SPOOL_ATTEMPTS):
            with open(SPOOL_FILE, "ab", buffering=0) as file:
                _lock_with_retries(file.fileno())
                opened = os.fstat(file.fileno())
                if not os.path.exists(SPOOL_FILE) or os.stat(SPOOL_FILE).st_ino != opened.st_ino:
                    continue  # The daemon took this file while we waited.
                if opened.st_size > MAX_SPOOL + SPOOL_RESERVE:
                    return
                body = EMAIL.sub(rb"\1", self.payload)
                if opened.st_size + len(body) > MAX_SPOOL:
                    body = body[:STUB_BYTES]
                frame = self._frame(body)
                if file.write(frame) != len(frame):
                    file.truncate(opened.st_size)  # Half a request would spoil those that follow it.
                return

    def prepared_reply(self) -> bytes:
        """Return the reply of the first rule that has one to give."""
        for rule in self.rules:
            if rule.action == b"always":
                return rule.reply
            if rule.action.startswith(b"once:"):
                _, _, member_name = rule.action.partition(b":")
                if _claim_first_time(self.members.get(member_name, b"")):
                    return rule.reply
        return b""

    def _frame(self, body: bytes) -> bytes:
        fields = self.fields
        if self.daemon_is_starting:  # We then wait for longer than usual.
            fields += b" starting=1"
        return b"supervisor/1 %b %d %b\n%b" % (self.operation, len(body), fields, body)

    def _allowed_wait(self) -> float:
        if not self.is_hook:
            return BRIEF_WAIT
        if any(rule.action == b"wait" for rule in self.rules):
            return LONG_WAIT
        if os.path.exists(SPOOL_FILE):  # The last call got no answer either: don't stall each one.
            return BRIEF_WAIT
        if self.daemon_is_starting:
            return LONG_WAIT
        return USUAL_WAIT

    def _time_left(self) -> float:
        return self.began + self._allowed_wait() - time.monotonic()

    def _connect(self) -> socket.socket:
        """Connect to the daemon. A hook starts it and waits for it, unless the user has stopped it."""
        while True:
            connection = socket.socket(socket.AF_UNIX)
            connection.settimeout(BRIEF_WAIT)
            try:
                connection.connect(SOCKET_FILE)
                return connection
            except OSError:
                connection.close()
                if not self.is_hook or os.path.exists(STOPPED_FILE):
                    raise
            self.daemon_is_starting = True
            if not self.spawned_daemon:
                self._start_daemon()
            if self._time_left() <= 0:
                raise TimeoutError
            time.sleep(CONNECT_RETRY)

    def _start_daemon(self) -> None:
        """Start a daemon if the lock is free. Whoever wins the lock hands it on, so racing shims start just one."""
        with open(LOCK_FILE, "a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return
            self.spawned_daemon = True
            environment = dict(os.environ, SUPERVISOR_LOCK_FD=str(lock.fileno()))
            self._start_supervisor("daemon", stdin=subprocess.DEVNULL, env=environment, pass_fds=[lock.fileno()])

    def _start_supervisor(self, argument: str, **options: Any) -> None:
        """It gets none of our pipes, since the client waits until they are all closed."""
        command = os.path.join(self.shim_folder, "supervisor")
        if not os.path.exists(command):
            command = "supervisor"  # The one on PATH.
        subprocess.Popen(
            [command, argument], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True, **options
        )


def _top_level_strings(payload: bytes) -> dict[bytes, bytes]:
    """Return the string members of a JSON object, also of one that is cut short."""
    members: dict[bytes, bytes] = {}
    depth = 0
    key = b""
    for token in JSON_TOKEN.finditer(payload):
        if token[0] in (b"{", b"["):
            depth += 1
        elif token[0] in (b"}", b"]"):
            depth -= 1
        elif depth == 1 and token["colon"]:
            key = token["text"]
        elif depth == 1:
            members.setdefault(key, token["text"])
    return members


def _matching_rules(members: dict[bytes, bytes]) -> list[Rule]:
    """Return the client's prepared rules that apply to a payload with these members."""
    client = sys.argv[1]
    try:
        with open(f"replies-{client}", "rb") as file:
            lines = file.read().splitlines()
    except OSError:
        return []
    rules = []
    for line in lines:
        try:
            action, conditions, reply = line.split(b"\t")
        except ValueError:
            continue
        if _conditions_hold(conditions, members):
            rules.append(Rule(action, reply))
    return rules


def _conditions_hold(conditions: bytes, members: dict[bytes, bytes]) -> bool:
    for condition in conditions.split():
        name, _, value = condition.partition(b"=")
        if members.get(name) != value:
            return False
    return True


def _claim_first_time(subject: bytes) -> bool:
    """Leave a marker for a subject, such as a session's id, and return whether it is the first."""
    try:
        os.makedirs(TOLD_FOLDER, exist_ok=True)
        with open(f"{TOLD_FOLDER}/{zlib.crc32(subject):08x}", "x"):
            return True
    except OSError:
        return False


def _lock_with_retries(descriptor: int) -> None:
    for _ in range(LOCK_ATTEMPTS):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            time.sleep(LOCK_RETRY)
    raise TimeoutError


def _enter_state_folder(state_folder: str) -> None:
    os.makedirs(state_folder, exist_ok=True)
    # A daemon that we start runs in the state folder, where a relative SUPERVISOR_HOME would mean another place.
    if os.environ.get("SUPERVISOR_HOME"):
        os.environ["SUPERVISOR_HOME"] = os.path.abspath(os.environ["SUPERVISOR_HOME"])
    os.chdir(state_folder)  # A socket's path is limited to about 100 bytes; a relative one always fits.


def spool_hook(state_folder: str, client: str, payload: bytes) -> None:
    """Keep a payload for a daemon that is not installed yet, as the plugin does while it sets itself up."""
    os.umask(0o077)
    _enter_state_folder(state_folder)
    now_us = time.time_ns() // 1000
    fields = b"client=%b id=%x-%x time=%d" % (client.encode(), now_us, os.getpid(), now_us)
    HookCall("", b"hook", fields, payload).spool()


def finish(
    shim_folder: str,
    state_folder: str,
    operation: bytes,
    fields: bytes,
    payload: bytes,
    connection: socket.socket | None,
    received: bytes,
) -> None:
    """Take a call over from shim.py, and print the reply for the client.

    If shim.py has sent the request, `connection` is its socket and `received` is as much of the reply as has come.
    """
    clients_umask = os.umask(0o077)  # What we create is for the user alone.
    _enter_state_folder(state_folder)
    if len(payload) > MAX_PAYLOAD:
        call = HookCall(shim_folder, operation, fields, payload[:STUB_BYTES])
        reply = Reply(b"error", b"the payload is over 32 MiB, so this event was not checked")
    else:
        call = HookCall(shim_folder, operation, fields, payload)
        reply = call.ask_daemon(connection, received)
    if reply.status == b"run":
        call = call.run_checks(reply.body, clients_umask)
        reply = call.ask_daemon()

    if reply.status == b"ok":
        os.write(STDOUT, reply.body)
        return
    if reply.body:
        os.write(STDERR, b"supervisor-hook: %b\n" % reply.body)
    if not call.is_hook:
        os.write(STDOUT, b"supervisor: down")
    elif reply.status != b"invalid":
        with contextlib.suppress(OSError):
            call.spool()
        os.write(STDOUT, call.prepared_reply())

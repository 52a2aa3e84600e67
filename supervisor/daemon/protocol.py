"""The frames on the socket and in the spool, and what their bodies hold. docs/protocol.md describes them."""

import contextlib
import json
import socket
import time
from dataclasses import dataclass, field
from typing import Any, Literal

GREETING = b"supervisor/1"
MAX_HEADER = 1024
MAX_BODY = 32 << 20
MAX_TIME_DIGITS = 17  # Of a time in microseconds. More would lie thousands of years ahead.
MAX_TIMEOUT_DIGITS = 5  # Of seconds.

ReplyStatus = Literal["ok", "run", "invalid", "error"]


class InvalidRequest(Exception):
    """A request that would fail again however often it was sent."""


class RunFirst(Exception):
    """A stop is not answered yet. Its shim is to have this order carried out, and then ask again."""

    def __init__(self, order: bytes) -> None:
        self.order = order


@dataclass(slots=True)
class Request:
    """One request: a header line, `supervisor/1 OPERATION LENGTH [NAME=VALUE ...]`, and a body of that length."""

    operation: str
    length: int
    fields: dict[str, str]
    body: bytes = b""
    connection: socket.socket | None = None  # Where it came by the socket.
    is_answered: bool = False  # By `let_go`. No other reply may follow.
    id: str | None = field(init=False)  # The shim's name for this request, which its copy in the spool has too.
    sent_at: float | None = field(init=False)  # When the shim was started, in seconds since the epoch.

    def __post_init__(self) -> None:
        self.id = self.fields.get("id")
        self.sent_at = None
        microseconds = self.fields.get("time", "")
        if microseconds.isdigit() and len(microseconds) <= MAX_TIME_DIGITS:
            self.sent_at = int(microseconds) / 1e6

    @classmethod
    def from_header(cls, header: bytes) -> "Request":
        """A request that has no body yet."""
        if not header.startswith(GREETING + b" ") or len(header) > MAX_HEADER:
            raise InvalidRequest(f"this daemon speaks {GREETING.decode()}; run `supervisor start` after an upgrade")
        words = header.decode("ascii", errors="replace").split()
        if len(words) < 3 or not words[2].isdigit():
            raise InvalidRequest("the header lacks an operation or a length")
        _, operation, length, *assignments = words
        if int(length) > MAX_BODY:
            raise InvalidRequest(f"the payload is over {MAX_BODY >> 20} MiB")

        fields = {}
        for assignment in assignments:
            name, _, value = assignment.partition("=")
            fields[name] = value
        return cls(operation, int(length), fields)

    @property
    def is_unattended(self) -> bool:
        """Whether the user has told us, by a variable, that nobody is there to be asked."""
        return self.fields.get("SUPERVISOR_UNATTENDED", "0") not in ("0", "false")

    @property
    def awaited_the_daemon(self) -> bool:
        """Whether the shim had to wait for the daemon's start."""
        return "starting" in self.fields

    def seconds_spent(self) -> float:
        """How long ago the shim was started."""
        if self.sent_at is None:
            return 0
        return time.time() - self.sent_at

    @property
    def answer_by(self) -> float | None:
        """When the client stops waiting for the shim. None where the shim does not say, and so cannot run checks."""
        seconds = self.fields.get("timeout", "")
        if self.sent_at is None or not seconds.isdigit() or len(seconds) > MAX_TIMEOUT_DIGITS:
            return None
        return self.sent_at + int(seconds)

    @property
    def has_run(self) -> bool | None:
        """For a stop that is asked about again, whether its order was carried out to the end."""
        if "ran" not in self.fields:
            return None
        return self.fields["ran"] == "1"

    def is_abandoned(self) -> bool:
        """Whether its sender has closed the connection, and so will hear no reply."""
        if self.connection is None:
            return False
        try:
            self.connection.send(b"")  # Reading would not tell this from a sender that has only finished writing.
        except ConnectionError:
            return True
        return False

    def let_go(self) -> None:
        """Send an empty reply now, so that the sender need not wait for the rest of our work."""
        if self.connection is None:
            return
        self.is_answered = True
        with contextlib.suppress(ConnectionError):  # The sender has gone.
            self.connection.send(reply_frame("ok", b""))


@dataclass(frozen=True)
class DaemonStatus:
    """The reply to `status`."""

    pid: int
    version: str
    started: float
    events: int
    pauses: list[dict[str, Any]]
    problem: str  # With the user's policy.
    sessionless: dict[str, int] = field(default_factory=dict)  # How many hooks named no session, by client.

    @classmethod
    def from_reply(cls, reply: bytes) -> "DaemonStatus":
        """A daemon of a later version may say more than this one knows of."""
        members = json.loads(reply)
        return cls(**{name: value for name, value in members.items() if name in cls.__annotations__})


@dataclass(frozen=True)
class UnreadFile:
    """A file of past sessions that an import could not read, or not to its end."""

    path: str
    cause: str


@dataclass
class ImportCounts:
    """What an import has added to the log. It is also the reply to `read-back`."""

    sessions: int = 0
    events: int = 0
    skipped_lines: int = 0
    unread: list[UnreadFile] = field(default_factory=list)
    excluded: int = 0  # The sessions that `[log] exclude` kept out, whole or from some point on.

    def __add__(self, other: "ImportCounts") -> "ImportCounts":
        return ImportCounts(
            sessions=self.sessions + other.sessions,
            events=self.events + other.events,
            skipped_lines=self.skipped_lines + other.skipped_lines,
            unread=list(dict.fromkeys(self.unread + other.unread)),
            excluded=self.excluded + other.excluded,
        )


def request_frame(operation: str, body: bytes = b"") -> bytes:
    return b"%b %b %d\n%b" % (GREETING, operation.encode(), len(body), body)


def reply_frame(status: ReplyStatus, body: bytes) -> bytes:
    return b"%b %d\n%b" % (status.encode(), len(body), body)

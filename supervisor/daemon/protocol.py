"""The frames on the socket and in the spool. docs/protocol.md describes them."""

from dataclasses import dataclass
from typing import Literal

GREETING = b"supervisor/1"
MAX_HEADER = 1024
MAX_BODY = 32 << 20
Status = Literal["ok", "invalid", "error"]


class Invalid(Exception):
    """A request that would fail again however often it was sent."""


@dataclass(slots=True)
class Request:
    operation: str
    length: int
    fields: dict[str, str]
    body: bytes = b""

    @classmethod
    def from_header(cls, header: bytes) -> "Request":
        words = header.decode("ascii", errors="replace").split()
        if not header.startswith(GREETING + b" ") or len(header) > MAX_HEADER:
            raise Invalid(f"this daemon speaks {GREETING.decode()}; run `supervisor start` after an upgrade")
        if len(words) < 3 or not words[2].isdigit():
            raise Invalid("the header lacks an operation or a length")
        if int(words[2]) > MAX_BODY:
            raise Invalid(f"the payload is over {MAX_BODY >> 20} MiB")
        return cls(words[1], int(words[2]), dict(word.partition("=")[::2] for word in words[3:]))

    @property
    def sent_at(self) -> float | None:
        microseconds = self.fields.get("time", "")
        return int(microseconds) / 1e6 if microseconds.isdigit() and len(microseconds) <= 17 else None


def request_frame(operation: str, body: bytes = b"") -> bytes:
    return b"%b %b %d\n%b" % (GREETING, operation.encode(), len(body), body)


def reply_frame(status: Status, body: bytes) -> bytes:
    return b"%b %d\n%b" % (status.encode(), len(body), body)

"""Turning events into the rows that the log stores, and back."""

from typing import NamedTuple

from pydantic_core import from_json, to_json

from supervisor.events import EVENT_TYPES, Event, Origin, Record
from supervisor.events.upcasts import upcast
from supervisor.text.errors import UserError

_FIRST_VERSION = 1


class Row(NamedTuple):
    """One event as it is stored. The fields are the columns of the table `events`, in their order."""

    position: int
    session: str
    time: float
    origin: Origin
    kind: str
    version: int  # The version that this kind of event had when the row was written.
    body: str  # The event's fields as JSON, without those that have their default.
    id: str | None = None  # Of the request or the transcript's record that it came from. No id is logged twice.
    took_us: int | None = None  # How many microseconds the shim had waited for this answer.


class SessionEnd(NamedTuple):
    """A session's last row. While that is the same, so is the session."""

    position: int
    time: float  # It tells one log from another that has taken its place.


def encode(session: str, record: Record, id: str | None = None, took_us: int | None = None) -> Row:
    """Make the row that stores a record in a session."""
    position, time, origin, event = record
    # Every event of every hook comes this way, so it skips the wrapper that `model_dump_json` is.
    body = event.__pydantic_serializer__.to_json(event, exclude_defaults=True).decode()
    return Row(position, session, time, origin, event.kind, event.version, body, id, took_us)


def decode(kind: str, version: int, body: str) -> Event:
    """Read a stored body as an event of the present version, whichever earlier version wrote it.

    Raises UserError if a newer supervisor wrote it, and ValueError if it is no such event.
    """
    event_type = EVENT_TYPES.get(kind)
    if event_type is None:
        raise _written_by_newer_version(kind)
    present_version = event_type.version
    if version > present_version:
        raise _written_by_newer_version(kind)
    if version < present_version:
        body = _upcast_body(body, event_type, stored_version=version)
    event: Event = event_type.__pydantic_validator__.validate_json(body)
    return event


def _upcast_body(body: str, event_type: type[Event], stored_version: int) -> str:
    fields = upcast(
        from_json(body),
        kind=event_type.kind,
        stored_version=max(stored_version, _FIRST_VERSION),  # An export that someone else wrote may count from 0.
        present_version=event_type.version,
    )
    return to_json(fields).decode()


def _written_by_newer_version(kind: str) -> UserError:
    return UserError(f"The log holds a `{kind}` event from a newer supervisor. Upgrade, then try again.")

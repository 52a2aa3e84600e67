"""Events as the log stores them."""

from typing import NamedTuple

from supervisor.events import EVENT_TYPES, Event, Origin, Record
from supervisor.text.errors import UserError


class Row(NamedTuple):
    position: int
    session: str
    time: float
    origin: Origin
    kind: str
    version: int
    body: str
    id: str | None = None  # Of the request or the transcript's record that it came from.
    took_us: int | None = None  # How long the shim had waited for this answer.


def encode(session: str, record: Record, id: str | None = None, took_us: int | None = None) -> Row:
    position, time, origin, event = record
    body = event.__pydantic_serializer__.to_json(event, exclude_defaults=True).decode()
    return Row(position, session, time, origin, event.kind, event.version, body, id, took_us)


def decode(kind: str, version: int, body: str) -> Event:
    event_type = EVENT_TYPES.get(kind)
    if event_type is None or version > event_type.version:
        raise UserError(f"The log holds a `{kind}` event from a newer supervisor. Upgrade, then try again.")
    event: Event = event_type.__pydantic_validator__.validate_json(body)
    return event

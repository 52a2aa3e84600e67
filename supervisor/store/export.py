"""Sessions as JSON Lines: the form of exports and of archives."""

import gzip
import itertools
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from supervisor.events import NO_SESSIONS, Origin
from supervisor.store.rows import Row, decode
from supervisor.text.errors import UserError

OPENING_LINES = 3


class Line(BaseModel):
    supervisor: Literal[1] = 1
    session: str
    position: int = Field(gt=0, lt=2**62)
    time: float = Field(ge=0, lt=1e11)
    origin: Origin
    kind: str
    version: int
    event: dict[str, Any]
    id: str | None = None
    took_us: int | None = None


def line_of(row: Row) -> bytes:
    return Line(**row._asdict(), event=json.loads(row.body)).model_dump_json().encode() + b"\n"


def row_of(text: bytes) -> Row:
    line = Line.model_validate_json(text)
    body = json.dumps(line.event, ensure_ascii=False, separators=(",", ":"))
    decode(line.kind, line.version, body)
    return Row(**line.model_dump(exclude={"supervisor", "event"}), body=body)


def lines_in(path: Path) -> Iterator[bytes]:
    file: IO[bytes] | gzip.GzipFile
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        yield from (line.removeprefix(b"\xef\xbb\xbf") for line in file)


def is_export(path: Path) -> bool:
    opening = itertools.islice(lines_in(path), OPENING_LINES)
    return path.is_file() and (path.suffix == ".gz" or any(map(is_ours, opening)))


def is_ours(line: bytes) -> bool:
    try:
        return "supervisor" in dict(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return False


def sessions_in(path: Path) -> Iterator[list[Row]]:
    for session, rows in itertools.groupby(rows_in(path), key=lambda row: row.session):
        if session not in NO_SESSIONS:  # No file may grant trust, or pause a gate.
            yield list(rows)


def rows_in(path: Path) -> Iterator[Row]:
    number = 0
    try:
        for number, text in enumerate(lines_in(path), 1):  # noqa: B007
            if text.strip():
                yield row_of(text)
    except ValidationError:
        raise UserError(f"{path}:{number}: not an event as this version exports it. Mend or drop the line.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path}: {error}. Use another copy of it.") from None

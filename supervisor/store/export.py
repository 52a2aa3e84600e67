"""Writing and reading sessions as JSON Lines, which is the form of exports and of archives.

A line carries its event as it was stored, with its version. So an old archive is upcast like any old row: when its
events are decoded.
"""

import gzip
import itertools
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from supervisor.events import NO_SESSIONS, Origin
from supervisor.files.text import without_bom
from supervisor.store.outgoing import OutgoingRows
from supervisor.store.rows import Row, decode
from supervisor.text.errors import UserError

# How many lines are looked at to tell an export from a transcript. The very first may be blank or damaged.
_LINES_TO_RECOGNISE = 3


class ExportLine(BaseModel):
    """One row in a file. The bounds keep out what SQLite could not store, or a calendar could not show."""

    supervisor: Literal[1] = 1  # Marks the file as ours, and gives the version of this format.
    session: str
    position: int = Field(gt=0, lt=2**62)
    time: float = Field(ge=0, lt=1e11)
    origin: Origin
    kind: str
    version: int
    event: dict[str, Any]  # The row's body.
    id: str | None = None
    took_us: int | None = None


def export_line(row: Row) -> bytes:
    """Write a row as one line of an export, with its newline."""
    line = ExportLine(**row._asdict(), event=json.loads(row.body))
    return line.model_dump_json().encode() + b"\n"


def is_export(path: Path) -> bool:
    """Whether a path is an export or an archive, rather than a client's transcript or a folder."""
    if not path.is_file():
        return False
    if path.suffix == ".gz":
        return True
    first_lines = itertools.islice(_read_lines(path), _LINES_TO_RECOGNISE)
    return any(_has_export_mark(line) for line in first_lines)


def _has_export_mark(line: bytes) -> bool:
    try:
        return "supervisor" in dict(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return False


def sessions_in(path: Path) -> Iterator[list[Row]]:
    """Yield the rows of each agent's session in an export or archive, redacted: an earlier version may have made it."""
    outgoing = OutgoingRows()
    for session, rows in itertools.groupby(rows_in(path), key=lambda row: row.session):
        if session not in NO_SESSIONS:  # No file may grant trust, or pause a gate.
            yield [outgoing.redacted(row) for row in rows]


def rows_in(path: Path) -> Iterator[Row]:
    """Yield the rows of an export or archive. Raises UserError at the first line that cannot be read."""
    try:
        for number, line in enumerate(_read_lines(path), start=1):
            if line.strip():
                yield _parse_line(line, path, number)
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path}: {error}. Use another copy of it.") from None


def _parse_line(text: bytes, path: Path, number: int) -> Row:
    try:
        line = ExportLine.model_validate_json(text)
        body = json.dumps(line.event, ensure_ascii=False, separators=(",", ":"))
        decode(line.kind, line.version, body)  # No row may enter the log that could not be read again.
    except ValidationError:
        raise UserError(f"{path}:{number}: not an event as this version exports it. Mend or drop the line.") from None
    return Row(**line.model_dump(exclude={"supervisor", "event"}), body=body)


def _read_lines(path: Path) -> Iterator[bytes]:
    with _open(path) as file:
        for line in file:
            # An editor may have added a byte order mark, and files may have been joined since.
            yield without_bom(line)


def _open(path: Path) -> IO[bytes] | gzip.GzipFile:
    if path.suffix == ".gz":
        return gzip.open(path)
    return path.open("rb")

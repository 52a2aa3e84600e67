"""Reading the log with SQLite's own driver: how to open it, and the two things that `supervisor check` asks of it.

To import SQLAlchemy would take a third of the time that the command may add to its checks. This needs no writer, and
changes no file, so it works in a client's sandbox too.
"""

import contextlib
import datetime
import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from supervisor.events import GLOBAL, CheckKind, FoundCheck, Installed, PolicyLoaded, Record, Trusted
from supervisor.store.rows import decode
from supervisor.text.errors import UserError

# The bounds on the search for checks that have passed before.
_REMEMBERED_DAYS = 60
_MAX_PASSES_SEARCHED = 100
_MAX_REMEMBERED_CHECKS = 8
_CHECK_KIND_BY_TOPIC: dict[str, CheckKind] = {
    "passed test": "test",
    "passed types": "types",
    "passed lint": "lint",
    "passed build": "build",
}

_SELECT_SETTINGS = """
    SELECT position, time, origin, kind, version, body FROM events
    WHERE session = ? AND kind IN (?, ?, ?) ORDER BY position
"""
_SELECT_PASSES = """
    SELECT topic, name, detail, times, amount FROM tallies
    WHERE topic IN (SELECT value FROM json_each(?)) AND name IN (SELECT value FROM json_each(?)) AND day >= ?
    ORDER BY day DESC LIMIT ?
"""


def has_log(database: Path) -> bool:
    return database.exists() and database.stat().st_size > 0


def unreadable_log(database: Path, cause: object) -> UserError:
    return UserError(f"{database}: {cause}. Run `supervisor doctor` in a terminal of your own.")


def read_only_address(path: Path) -> str:
    """The URI by which SQLite opens a log without changing any file."""
    address = f"{path.as_uri()}?mode=ro"
    if not path.with_name(f"{path.name}-wal").exists():
        # Nobody has it open. SQLite would make a write-ahead log even to read it, unless told that it cannot change.
        address += "&immutable=1"
    return address


def records_behind_policies(database: Path) -> list[Record]:
    """The events that say which policy is in force: trust, installs and the last good versions. Raises UserError."""
    rows = _fetch(database, _SELECT_SETTINGS, (GLOBAL, Trusted.kind, Installed.kind, PolicyLoaded.kind))
    return [Record(position, time, origin, decode(*event)) for position, time, origin, *event in rows]


def checks_that_passed(database: Path, roots: Collection[str]) -> list[FoundCheck]:
    """The checks of a whole package that lately passed in one of these folders, the latest first. Raises UserError."""
    return latest_passes(_fetch(database, *query_for_passes(roots)))


def query_for_passes(roots: Collection[str]) -> tuple[str, tuple[object, ...]]:
    """The SQL and its values. The daemon asks the same on its own connection."""
    first_day = datetime.date.today() - datetime.timedelta(days=_REMEMBERED_DAYS)
    topics = json.dumps(list(_CHECK_KIND_BY_TOPIC))
    return _SELECT_PASSES, (topics, json.dumps(list(roots)), first_day.isoformat(), _MAX_PASSES_SEARCHED)


def latest_passes(tallies: Iterable[Sequence[Any]]) -> list[FoundCheck]:
    """Make checks of tallies' topic, name, detail, times and amount. The first of each command stands."""
    latest: dict[tuple[str, str], FoundCheck] = {}
    for topic, root, command, times, seconds in tallies:
        mean_seconds = round(seconds / times, 1) or None  # Runs that were not timed count as 0.
        check = FoundCheck(command=command, kind=_CHECK_KIND_BY_TOPIC[topic], root=root, seconds=mean_seconds)
        latest.setdefault((root, command), check)
    return list(latest.values())[:_MAX_REMEMBERED_CHECKS]


def _fetch(database: Path, query: str, values: Sequence[object]) -> list[Any]:
    """A log that does not exist is empty."""
    if not has_log(database):
        return []
    try:
        with contextlib.closing(sqlite3.connect(read_only_address(database), uri=True)) as connection:
            return connection.execute(query, values).fetchall()
    except sqlite3.Error as error:
        raise unreadable_log(database, error) from None

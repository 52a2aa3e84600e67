"""Finding a work tree's latest runs of `supervisor check` in the log.

They are found by the ids of their last rows, of which the log has an index. So this needs no table, and nothing is kept
in memory.
"""

from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from supervisor.events.tree_checks import TreeChecked
from supervisor.store.check_rows import start_of_ids
from supervisor.store.log import LogReader
from supervisor.store.schema import events

MAX_REMEMBERED = 16  # Of one tree's checks, a session takes over only so many of the latest.

_SELECT_LATEST = (
    select(events.c.session, events.c.position, events.c.id)
    .where(events.c.id > bindparam("first"), events.c.id < bindparam("last"), events.c.kind == TreeChecked.kind)
    .order_by(events.c.id.desc())
    .limit(MAX_REMEMBERED)
)


class StoredCheck(NamedTuple):
    session: str
    position: int  # Of its `TreeChecked`.
    began: float


def latest_checks(log: LogReader, tree: str) -> list[StoredCheck]:
    """A work tree's latest checks, the oldest first."""
    start = start_of_ids(tree)
    rows = log.connection.execute(_SELECT_LATEST, {"first": start, "last": f"{start}:"}).all()  # `:` follows `9`.
    return [StoredCheck(session, position, float(id.split()[2])) for session, position, id in reversed(rows)]


def read_check(log: LogReader, stored: StoredCheck) -> TreeChecked | None:
    """None if it has left the log meanwhile."""
    for record in log.records(stored.session, after=stored.position - 1, limit=1):
        if isinstance(record.event, TreeChecked):
            return record.event
    return None


def count_rows(log: LogReader, session: str) -> int:
    return log.connection.scalar(select(func.count()).where(events.c.session == session)) or 0

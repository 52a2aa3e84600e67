"""Questions to the summary tables."""

import datetime
from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

from pydantic_core import from_json
from sqlalchemy import literal_column, select

from supervisor.events import CheckKind, FoundCheck, Prompted
from supervisor.store.log import LogReader
from supervisor.store.schema import calls, events, sessions, tallies, tombstones
from supervisor.text.errors import UserError
from supervisor.text.wording import listed

REMEMBERED_DAYS = 60
MAX_REMEMBERED = 8
PASSED = {f"passed {kind}": kind for kind in ("test", "types", "lint", "build")}


class SessionSummary(NamedTuple):
    id: str
    client: str
    project: str
    events: int
    imported: int
    first: float
    last: float


class Count(NamedTuple):
    """One tally of one session on one day."""

    topic: str
    name: str
    detail: str
    session: str
    day: str
    times: int
    amount: float


def list_sessions(log: LogReader, since: float = 0, until: float = float("inf")) -> list[SessionSummary]:
    """Those that were active in that time, the latest first."""
    query = select(sessions).where(sessions.c.last >= since, sessions.c.first < until).order_by(sessions.c.last.desc())
    return [SessionSummary(*row) for row in log.connection.execute(query)]


def find_session(log: LogReader, name: str) -> SessionSummary:
    """By its id, the start of its id, or `last`."""
    known = list_sessions(log)
    found = [session for session in known if session.id == name]
    found = found or (known[:1] if name == "last" else [session for session in known if session.id.startswith(name)])
    if len(found) > 1:
        raise UserError(f"`{name}` could be {listed((session.id for session in found), most=3)}. Type more of the id.")
    if not found:
        raise UserError(f"The log has no session `{name}`. `supervisor sessions` lists them.")
    return found[0]


def counts(
    log: LogReader, topic: str, first: datetime.date, last: datetime.date, names: Sequence[str] = ()
) -> list[Count]:
    query = select(tallies).where(tallies.c.topic == topic, tallies.c.day.between(first.isoformat(), last.isoformat()))
    query = query.where(tallies.c.name.in_(names)) if names else query
    return list(map(Count._make, log.connection.execute(query).all()))


def prompts(log: LogReader, since: float, until: float) -> list[tuple[str, str]]:
    """Each with its session."""
    is_prompt = events.c.kind == literal_column(f"'{Prompted.kind}'")  # A bound value would not use the index.
    query = select(events.c.session, events.c.body).where(is_prompt, events.c.time.between(since, until))
    return [(session, from_json(body).get("text", "")) for session, body in log.connection.execute(query).all()]


def tombstone_of(log: LogReader, session: str) -> str | None:
    """Its cause."""
    cause: str | None = log.connection.scalar(select(tombstones.c.cause).where(tombstones.c.session == session))
    return cause


def markdown_counts(log: LogReader, topic: str) -> list[Count]:
    query = select(tallies).where(tallies.c.topic == topic, tallies.c.name.like("%.md"))
    return list(map(Count._make, log.connection.execute(query).all()))


def calls_among(log: LogReader, ids: Sequence[str]) -> set[str]:
    """Those that a hook reported."""
    return log.among(calls.c.id, ids)


def checks_that_passed(log: LogReader, roots: Collection[str]) -> list[FoundCheck]:
    """Whole-package checks that lately passed in one of these folders, the latest first."""
    since = (datetime.date.today() - datetime.timedelta(days=REMEMBERED_DAYS)).isoformat()
    wanted = (tallies.c.topic.in_(PASSED), tallies.c.name.in_(roots), tallies.c.day >= since)
    found: dict[tuple[str, str], FoundCheck] = {}
    for row in log.connection.execute(select(tallies).where(*wanted).order_by(tallies.c.day.desc()).limit(100)).all():
        count = Count(*row)
        kind, seconds = cast(CheckKind, PASSED[count.topic]), round(count.amount / count.times, 1) or None
        check = FoundCheck(command=count.detail, kind=kind, root=count.name, seconds=seconds)
        found.setdefault((check.root, check.command), check)
    return list(found.values())[:MAX_REMEMBERED]

"""The objections that the log holds, and which of them the user means."""

import datetime
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from supervisor.events import MODES, CallStarted, Decided, Dismissed, Gap, Objection, Prompted, Record
from supervisor.gates import protected_paths
from supervisor.reports.page import SHORT_ID_LENGTH
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary, counts, list_sessions, tombstone_of

_MAX_DIGITS = 9


class ObjectionId(NamedTuple):
    """Names an objection for good, as in `4f9c21aa:3`."""

    session: str
    number: int  # In its session, from 1.

    def __str__(self) -> str:
        return f"{self.session}:{self.number}"

    @property
    def short(self) -> str:
        return f"{self.session[:SHORT_ID_LENGTH]}:{self.number}"

    @classmethod
    def parse(cls, text: str) -> "ObjectionId | None":
        session, _, number = text.rpartition(":")
        if not session or not (number.isascii() and number.isdigit()) or len(number) > _MAX_DIGITS:
            return None
        return cls(session, int(number))


class RaisedObjection(NamedTuple):
    """An objection at its place in a session."""

    id: ObjectionId
    objection: Objection
    subject: Record  # The call or the stop.
    was_heard: bool  # Not so where its gate only watched, or the answer came too late.
    dismissed_at: float | None

    @property
    def is_block(self) -> bool:
        return self.was_heard and self.objection.mode in ("ask", "deny")

    @property
    def is_about_dismissing(self) -> bool:
        """Whether it is the question put to the user when an agent runs `supervisor dismiss`."""
        event = self.subject.event
        is_ours = self.objection.gate == protected_paths.GATE.name
        return is_ours and isinstance(event, CallStarted) and protected_paths.may_dismiss(event)


def objections_in(session: str, records: Sequence[Record]) -> list[RaisedObjection]:
    """All of a session's objections, in order. This folds nothing."""
    events = [record.event for record in records]
    dismissed_at = {event.number: event.time for event in events if isinstance(event, Dismissed)}
    unheard = {event.unheard.saw for event in events if isinstance(event, Gap) and event.unheard}
    by_position = {record.position: record for record in records}
    raised: list[RaisedObjection] = []
    for record in records:
        event = record.event
        if not isinstance(event, Decided):
            continue
        for objection in event.decision.objections:
            number = len(raised) + 1
            raised.append(
                RaisedObjection(
                    id=ObjectionId(session, number),
                    objection=objection,
                    subject=by_position.get(event.saw, record),  # A salvaged log may have lost it.
                    was_heard=objection.mode != "watch" and event.saw not in unheard,
                    dismissed_at=dismissed_at.get(number),
                )
            )
    return raised


def last_objection(raised: Sequence[RaisedObjection], records: Sequence[Record]) -> RaisedObjection | None:
    """The one that a user means by "the last".

    A block counts for more than a warning later in its turn, and either for more than what nobody heard. Of several
    objections to one event, it is the strictest.
    """
    # An agent's `supervisor dismiss` is about what came before the question that it raised itself.
    candidates = [each for each in raised if not each.is_about_dismissing] or list(raised)
    candidates = [each for each in candidates if each.was_heard] or candidates
    if not candidates:
        return None
    last = candidates[-1].subject.position
    prompts = (record.position for record in records if isinstance(record.event, Prompted))
    turn_started_at = max((position for position in prompts if position < last), default=0)
    blocks = [each for each in candidates if each.is_block and each.subject.position > turn_started_at]
    position = (blocks or candidates)[-1].subject.position
    to_one_event = [each for each in candidates if each.subject.position == position]
    return max(to_one_event, key=lambda each: MODES.index(each.objection.mode))


def sessions_with_objections(
    log: LogReader, is_wanted: Callable[[SessionSummary], bool], gates: Collection[str] = ()
) -> list[SessionSummary]:
    """Those in which one of these gates objected, or with none named any gate, the latest first."""
    objections = counts(log, "objection", datetime.date.min, datetime.date.max, names=list(gates))
    ids = {count.session for count in objections}
    sessions = (session for session in list_sessions(log) if session.id in ids and is_wanted(session))
    return [session for session in sessions if tombstone_of(log, session.id) is None]


def last_objection_among(log: LogReader, latest_first: Sequence[SessionSummary]) -> RaisedObjection | None:
    """The last objection of several sessions, which may have run side by side."""

    def rank(raised: RaisedObjection) -> tuple[bool, bool, float]:
        return not raised.is_about_dismissing, raised.was_heard, raised.subject.time

    best: RaisedObjection | None = None
    for session in latest_first:
        can_be_heard = session.imported < session.events
        if best and rank(best) > (True, can_be_heard, session.last):
            continue
        records = log.records(session.id)
        candidate = last_objection(objections_in(session.id, records), records)
        if candidate and (best is None or rank(candidate) > rank(best)):
            best = candidate
    return best

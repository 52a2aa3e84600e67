"""The catches of a whole log, for a process that asks again and again.

Each session is folded once, and only if it has an objection. What came of that is kept in the file of `session_cache`.
The work is done a little at a time and the latest session first, so even the first question gets an answer at once.
"""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from supervisor.reports.catches.fold import Catches
from supervisor.reports.catches.listing import CatchListing, SessionCatches
from supervisor.reports.catches.outcomes import Catch, CatchOutcome
from supervisor.reports.overviews.describing import session_title
from supervisor.reports.overviews.overview import SILENCE_OF_THE_ENDED
from supervisor.reports.session_cache import CacheEntry, SessionCache
from supervisor.state.session import Session, fold
from supervisor.store.log import LogReader
from supervisor.store.queries import has_objections
from supervisor.store.rows import SessionEnd
from supervisor.store.session_index import ListedSession, SessionIndex
from supervisor.text.errors import UserError

_MAX_FOLDS_KEPT = 16
_SESSIONS_PER_BATCH = 200  # That are looked up in the cache together.


class Omissions(NamedTuple):
    """The sessions whose catches the listing lacks."""

    unread: int  # So far.
    archived: int
    unreadable: int


class _Fold(NamedTuple):
    state: Session
    catches: Catches


class CatchSource:
    """One thread may use it, that of its log. Without a `cache`, nothing is stored."""

    def __init__(self, log: LogReader, cache: Path | None, clock: Callable[[], float] = time.time) -> None:
        self.listing = CatchListing()
        self._log = log
        self._clock = clock
        self._cache = SessionCache(cache, "catches", log)
        self._index = SessionIndex(log)
        self._ends: dict[str, SessionEnd | None] = {}  # Up to which the listing has each session.
        self._unobjected: set[str] = set()  # Those that have no objection up to there.
        self._unreadable: set[str] = set()
        self._folds: dict[str, _Fold] = {}  # The least recently used first.

    def catch_up(self, seconds: float) -> Omissions:
        """Bring the listing up to date, or as near to that as about so many seconds allow."""
        deadline = time.monotonic() + seconds
        for session in self._index.refresh():
            self._drop(session)
        sessions = self._index.sessions.values()
        outdated = [listed for listed in sessions if listed.end != self._ends.get(listed.id)]
        outdated.sort(key=lambda listed: listed.last, reverse=True)
        unread = len(outdated) - self._work_through(outdated, deadline)
        if len(outdated) > 1:  # More than a live session's next few events, and so worth keeping at once.
            self._cache.save()
        self._cache.save_if_due()
        archived = sum(listed.end is None for listed in sessions)
        return Omissions(unread, archived, len(self._unreadable))

    def save(self) -> None:
        """Keep all that was worked out, as a process does before it ends."""
        self._cache.save()

    def _work_through(self, outdated: Sequence[ListedSession], deadline: float) -> int:
        """Return how many were done. Each call gets some way, however short its time."""
        cached: dict[str, CacheEntry] = {}
        for done, listed in enumerate(outdated):
            if done and time.monotonic() > deadline:
                return done
            if done % _SESSIONS_PER_BATCH == 0:
                batch = outdated[done : done + _SESSIONS_PER_BATCH]
                cached = self._cache.read([each.id for each in batch if each.id not in self._ends])
            if not self._take_cached(listed, cached.get(listed.id)) and not self._work_out(listed, deadline):
                return done
        return len(outdated)

    def _take_cached(self, listed: ListedSession, entry: CacheEntry | None) -> bool:
        if entry is None or entry.end != listed.end:
            return False
        try:
            found = _decode(entry.body)
        except (ValueError, TypeError, KeyError):  # A damaged row is worked out again.
            return False
        self._note(listed, found)
        return True

    def _work_out(self, listed: ListedSession, deadline: float) -> bool:
        """Return False if the time ran out. The next call goes on from there."""
        assert listed.end
        found = SessionCatches()
        if self._may_have_catches(listed.id):
            try:
                state, catches = self._fold_on(listed.id, up_to=listed.end.position, deadline=deadline)
            except (UserError, ValueError):  # One session that cannot be read must not hide the others.
                self._drop(listed.id)
                self._unreadable.add(listed.id)
                self._ends[listed.id] = listed.end
                return True
            if state.position < listed.end.position:
                return False
            found = SessionCatches(state.context.project, session_title(state), catches.as_of(state))
            if self._clock() - listed.last > SILENCE_OF_THE_ENDED:
                del self._folds[listed.id]  # It is unlikely to grow, and would push out those that do.
        self._note(listed, found)
        self._cache.add(listed.id, listed.end, _encode(found))
        return True

    def _may_have_catches(self, session: str) -> bool:
        end = self._ends.get(session)
        if end and session in self._unobjected:
            return has_objections(self._log, session, after=end.position)
        return session in self._folds or has_objections(self._log, session)

    def _fold_on(self, session: str, *, up_to: int, deadline: float) -> _Fold:
        state, catches = self._folds.pop(session, _Fold(Session(), Catches()))
        for records in self._log.batches(session, after=state.position):
            for record in records:
                catches.take(record, fold(state, record))
            if state.position >= up_to or time.monotonic() > deadline:
                break
        self._folds[session] = _Fold(state, catches)
        if len(self._folds) > _MAX_FOLDS_KEPT:
            del self._folds[next(iter(self._folds))]
        return self._folds[session]

    def _note(self, listed: ListedSession, found: SessionCatches) -> None:
        self.listing.put(listed.id, found)
        self._ends[listed.id] = listed.end
        if found.catches:
            self._unobjected.discard(listed.id)
        else:
            self._unobjected.add(listed.id)

    def _drop(self, session: str) -> None:
        self.listing.put(session, SessionCatches())
        self._cache.discard_unsaved(session)
        self._ends.pop(session, None)
        self._folds.pop(session, None)
        self._unobjected.discard(session)
        self._unreadable.discard(session)


def _encode(found: SessionCatches) -> str:
    catches = [catch._asdict() | {"outcome": catch.outcome.name} for catch in found.catches]
    return json.dumps([found.project, found.title, catches])


def _decode(body: str) -> SessionCatches:
    project, title, stored = json.loads(body)
    return SessionCatches(project, title, [_decode_catch(fields) for fields in stored])


def _decode_catch(fields: dict[str, Any]) -> Catch:
    stored = Catch(**fields)
    return stored._replace(
        numbers=tuple(stored.numbers), gates=tuple(stored.gates), outcome=CatchOutcome[fields["outcome"]]
    )

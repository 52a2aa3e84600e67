"""Keeping the sessions that are being looked at folded."""

import threading
import time
from weakref import WeakValueDictionary

from supervisor.files.places import Places
from supervisor.reports.details.session import Bookmarks, SessionDetails, SessionView
from supervisor.store.log import LogReader
from supervisor.store.queries import event_count

_MAX_SESSIONS_KEPT = 8
# In all of them, at about 2 KB each. The session that was asked for last stays, however long it is.
_MAX_EVENTS_KEPT = 30_000
_EVENTS_WORTH_FOLDING_AHEAD = 1500


class DetailSource:
    """Any thread may ask. While one session is being folded, the others are still answered."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._lock = threading.Lock()  # Around the two tables below.
        self._kept: dict[str, SessionDetails] = {}  # The least recently used first.
        # One for each session that is being folded just now.
        self._folding_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def view(self, log: LogReader, session: str, bookmarks: Bookmarks) -> SessionView | None:
        """Return the session as of the log's end, or None if the log has none of its events."""
        with self._lock:
            folding_lock = self._folding_locks.setdefault(session, threading.Lock())
        with folding_lock:
            # It is taken out while it is folded, so that one which fails halfway is not used again.
            with self._lock:
                details = self._kept.pop(session, None)
            if details is None or not _is_still_in(log, details):
                details = SessionDetails(session, self._places)
            for records in log.batches(session, after=details.position):
                for record in records:
                    details.take(record)
            if not details.records:
                return None
            view = details.view(bookmarks, time.time())
            self._keep(details)
            return view

    def fold_ahead(self, log: LogReader, session: str) -> None:
        """Fold a session that would be slow to open, if that pushes out no other."""
        with self._lock:
            kept = self._kept.get(session)
            position = kept.position if kept else 0
            has_a_place = kept is not None or len(self._kept) < _MAX_SESSIONS_KEPT
            room = _MAX_EVENTS_KEPT - sum(len(each.records) for each in self._kept.values())
        if has_a_place and _EVENTS_WORTH_FOLDING_AHEAD <= event_count(log, session, after=position) <= room:
            self.view(log, session, Bookmarks())

    def _keep(self, details: SessionDetails) -> None:
        with self._lock:
            while self._kept and self._is_full_with(details):
                del self._kept[next(iter(self._kept))]
            self._kept[details.session] = details

    def _is_full_with(self, details: SessionDetails) -> bool:
        events = sum(len(each.records) for each in (details, *self._kept.values()))
        return len(self._kept) >= _MAX_SESSIONS_KEPT or events > _MAX_EVENTS_KEPT


def _is_still_in(log: LogReader, details: SessionDetails) -> bool:
    """Not so once the session was forgotten or archived, or the log was replaced."""
    last = details.records[-1]
    return log.records(details.session, after=last.position - 1, limit=1) == [last]

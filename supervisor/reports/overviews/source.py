"""Overviews for a process that reads the log: a command, or the board, which asks several times a second.

A session is folded when it is first asked for, unless the cache has it as of its last row. The states of the live ones
stay in memory, so a later question costs only as much as the rows that have come since.
"""

import contextlib
import json
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor.reports.overviews.describing import overview_of
from supervisor.reports.overviews.overview import SILENCE_OF_THE_ENDED, Overview, most_pressing_first
from supervisor.reports.session_cache import SessionCache
from supervisor.state.session import Session, fold
from supervisor.store.log import LogReader
from supervisor.store.rows import SessionEnd
from supervisor.store.session_index import ListedSession, SessionIndex
from supervisor.text.errors import UserError

_MAX_STATES_KEPT = 32


class _KnownOverview(NamedTuple):
    """An overview, which holds for as long as `end` is its session's last row."""

    end: SessionEnd | None
    overview: Overview


class OverviewSource:
    """Every answer is as of the log's present end and the present time. One thread may use it at a time.

    Use it in a `with` block, or call `save` at the end. Without a `cache`, as for a team's store, nothing is stored.
    """

    def __init__(self, log: LogReader, cache: Path | None, clock: Callable[[], float] = time.time) -> None:
        self._log = log
        self._cache = SessionCache(cache, "overview", log)
        self._clock = clock
        self._index = SessionIndex(log)
        self._known: dict[str, _KnownOverview] = {}
        self._states: dict[str, Session] = {}  # Of live sessions.

    def __enter__(self) -> "OverviewSource":
        return self

    def __exit__(self, *exception: object) -> None:
        self.save()

    def live(self) -> list[Overview]:
        """The sessions that have not ended, those that need the user first."""
        self._refresh()
        lately_hooked = self._index.hooked_since(self._clock() - SILENCE_OF_THE_ENDED)
        return most_pressing_first(overview for overview in self._overviews(lately_hooked) if overview.is_live)

    def ids(self) -> list[str]:
        """The ids of all agents' sessions, the latest first. This folds nothing."""
        self._refresh()
        return [listed.id for listed in self._index.latest_first()]

    def one(self, session: str) -> Overview | None:
        """None if the log has no agent's session of that id."""
        return next(iter(self.many([session])), None)

    def many(self, sessions: Iterable[str]) -> list[Overview]:
        """Those of these sessions that the log has, in the same order."""
        self._refresh()
        listed = self._index.sessions
        return self._overviews([listed[session] for session in sessions if session in listed])

    def ready(self) -> list[Overview]:
        """All that need no folding, the latest first. After `work_ahead` has returned 0, that is every session."""
        self._refresh()
        listed = self._index.latest_first()
        missing = {each.id for each in self._not_at_hand(listed)}
        return self._overviews([each for each in listed if each.id not in missing])

    def work_ahead(self, seconds: float) -> int:
        """Fold sessions that nobody has asked for, the latest first, for about so long. Return how many are left."""
        self._refresh()
        deadline = time.monotonic() + seconds
        missing = self._not_at_hand(self._index.latest_first())
        for done, listed in enumerate(missing):
            if done and time.monotonic() > deadline:
                return len(missing) - done
            self._work_out(listed)
        return 0

    def adopt(self, overviews: Iterable[Overview]) -> None:
        """Take overviews that the daemon has made, as far as they are still up to date."""
        self._refresh()
        for overview in overviews:
            listed = self._index.sessions.get(overview.id)
            if listed and listed.end and listed.end.position == overview.position:
                self._known[listed.id] = _KnownOverview(listed.end, overview)

    def save(self) -> None:
        """Add to the cache what was worked out since the last time."""
        self._cache.save()

    def _refresh(self) -> None:
        for session in self._index.refresh():
            self._known.pop(session, None)
            self._states.pop(session, None)
            self._cache.discard_unsaved(session)

    def _overviews(self, sessions: Sequence[ListedSession]) -> list[Overview]:
        for listed in self._not_at_hand(sessions):
            self._work_out(listed)
        now = self._clock()
        return [self._known[listed.id].overview.as_of(now) for listed in sessions]

    def _not_at_hand(self, sessions: Sequence[ListedSession]) -> list[ListedSession]:
        """Take from the cache what it has of these sessions, and return those that must be folded."""
        outdated = [listed for listed in sessions if not self._is_known(listed)]
        unfolded = [listed.id for listed in outdated if listed.id not in self._states]
        cached = _read_overviews(self._cache, unfolded)
        for listed in outdated:
            entry = cached.get(listed.id)
            if listed.end is None:
                self._known[listed.id] = _KnownOverview(None, _archived(listed, entry))
            elif entry and entry.end == listed.end:
                self._known[listed.id] = entry
        return [listed for listed in outdated if not self._is_known(listed)]

    def _is_known(self, listed: ListedSession) -> bool:
        return listed.id in self._known and self._known[listed.id].end == listed.end

    def _work_out(self, listed: ListedSession) -> None:
        assert listed.end
        state = self._states.pop(listed.id, None) or Session()
        try:
            for records in self._log.batches(listed.id, after=state.position):
                for record in records:
                    fold(state, record)
        except (UserError, ValueError):  # One session that cannot be read must not hide the others.
            self._known[listed.id] = _KnownOverview(listed.end, _unreadable(listed))
            return

        overview = overview_of(listed.id, state)
        self._known[listed.id] = _KnownOverview(listed.end, overview)
        if overview.as_of(self._clock()).is_live:
            self._states[listed.id] = state
        if len(self._states) > _MAX_STATES_KEPT:
            longest_silent = min(self._states, key=lambda session: self._states[session].time)
            del self._states[longest_silent]
        if state.position == listed.end.position:
            self._cache.add(listed.id, listed.end, json.dumps(overview._asdict()))
        self._cache.save_if_due()


def _read_overviews(cache: SessionCache, sessions: Sequence[str]) -> dict[str, _KnownOverview]:
    found = {}
    for session, (end, body) in cache.read(sessions).items():
        with contextlib.suppress(ValueError, TypeError, AttributeError):  # A damaged row is worked out again.
            found[session] = _KnownOverview(end, Overview.from_json(json.loads(body)))
    return found


def _bare(listed: ListedSession) -> Overview:
    return Overview(listed.id, listed.client, listed.project, began=listed.first, active=listed.last)


def _archived(listed: ListedSession, cached: _KnownOverview | None) -> Overview:
    """It keeps its title and its branch, if the cache has them from before."""
    overview = _bare(listed)._replace(doing="archived", is_archived=True)
    if cached:
        return overview._replace(title=cached.overview.title, branch=cached.overview.branch)
    return overview


def _unreadable(listed: ListedSession) -> Overview:
    cause = "this version cannot read some of its events"
    return _bare(listed)._replace(doing="unreadable", blind_spots=(cause,))

"""Keeping up with one log: first its live sessions, and in the time that is left, its past."""

import time
from pathlib import Path

from supervisor.reports.overviews.overview import Overview
from supervisor.reports.overviews.source import OverviewSource
from supervisor.store.guest import GuestReader
from supervisor.store.queries import tombstone_of
from supervisor.store.rows import Row
from supervisor.ui.pulse import PulseTaker
from supervisor.ui.search_index import SearchIndex
from supervisor.ui.snapshot import LogView

_FOLDING_SECONDS = 0.1  # Of old sessions, in one look.
# To list every session takes time in proportion to their number. A rest this many times as long bounds its share.
_REST_PER_LISTING = 20


class LogReading:
    """All that has been worked out from one log. It is thrown away when another log takes that one's place."""

    def __init__(self, log: GuestReader, cache: Path) -> None:
        self.log = log
        self._began = time.monotonic()
        self._overviews = OverviewSource(log, cache)
        self._pulses = PulseTaker(log)
        self._index = SearchIndex(log)
        self._last_row: Row | None = None
        self._live_ids: set[str] = set()
        self._archived_ids: set[str] = set()
        self._ended: tuple[Overview, ...] = ()
        self._unread = 0  # How many old sessions have yet to be folded.
        self._next_listing = 0.0
        self.has_work_left = True  # Whether another look is needed even if the log stays as it is.

    def is_of_this_log(self) -> bool:
        """Whether the last row that we saw is still there, or has left with its session."""
        if self._last_row is None:
            return True
        if self.log.rows_after(self._last_row.position - 1, limit=1) == [self._last_row]:
            return True
        return tombstone_of(self.log, self._last_row.session) is not None

    def look(self) -> LogView:
        end = self.log.last_position()
        self._last_row = next(iter(self.log.rows_after(end - 1, limit=1)), None)
        live = tuple(self._overviews.live())

        live_ids = {overview.id for overview in live}
        is_listing_due = self._unread > 0 or live_ids != self._live_ids or time.monotonic() >= self._next_listing
        self._live_ids = live_ids
        if is_listing_due:
            self._list_ended()
        is_indexed = self._index.step_towards(end)
        self.has_work_left = self._unread > 0 or not is_indexed or not is_listing_due

        return LogView(
            live=live,
            ended=self._ended,
            pulses=self._pulses.take(live, time.time()),
            texts=self._index.texts,
            unread=self._unread,
            is_indexed=is_indexed,
            reading_began=self._began,
        )

    def save(self) -> None:
        self._overviews.save()

    def _list_ended(self) -> None:
        """Fold some more old sessions, list those that are ready, and set when to do that next."""
        had_unread = self._unread > 0
        began = time.monotonic()
        self._unread = self._overviews.work_ahead(_FOLDING_SECONDS)
        if had_unread and not self._unread:
            self.save()
        if self._unread or had_unread:
            began = time.monotonic()  # The folding is done once, and earns no rest.

        # One that has come alive since `live` was asked belongs to the next look.
        ready = sorted(self._overviews.ready(), key=lambda overview: overview.active, reverse=True)
        ended = tuple(overview for overview in ready if not overview.is_live and overview.id not in self._live_ids)
        if ended != self._ended:  # The stream tells an unchanged list by its identity.
            self._ended = ended
        self._follow_removals({overview.id for overview in ready if overview.is_archived})
        self._next_listing = time.monotonic() + _REST_PER_LISTING * (time.monotonic() - began)

    def _follow_removals(self, archived_ids: set[str]) -> None:
        """Take forgotten sessions out of the search, and put in those that are no longer archived."""
        ids = set(self._overviews.ids())
        self._index.keep_only(ids)
        if returned := (self._archived_ids - archived_ids) & ids:
            self._index.read_again(returned)
        self._archived_ids = archived_ids

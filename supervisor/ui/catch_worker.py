"""The one thread that keeps the catches. It works only while it is asked to, a little at a time."""

from concurrent.futures import ThreadPoolExecutor

from supervisor.reports.catches.listing import CatchFilter, CatchSelection
from supervisor.reports.catches.source import CatchSource, Omissions
from supervisor.store.guest import GuestReader
from supervisor.store.log import LogReader
from supervisor.store.quick_reads import has_log
from supervisor.ui.visit import Visit

_SECONDS_PER_REQUEST = 0.2  # What is left then, the page asks for at once.


class CatchWorker:
    """A connection to the log belongs to one thread, so every request is handed over to that."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="catches")
        self._log: LogReader | None = None
        self._source: CatchSource | None = None
        self._made_for: tuple[bool, float] | None = None  # Which log the source is about.

    def select(self, visit: Visit, wanted: CatchFilter, start: int | None) -> tuple[CatchSelection, Omissions]:
        return self._thread.submit(self._select, visit, wanted, start).result()

    def work_ahead(self, visit: Visit) -> Omissions:
        return self._thread.submit(lambda: self._catch_up(self._present_source(visit))).result()

    def _select(self, visit: Visit, wanted: CatchFilter, start: int | None) -> tuple[CatchSelection, Omissions]:
        source = self._present_source(visit)
        omissions = self._catch_up(source)
        return source.listing.select(wanted, start), omissions

    def _catch_up(self, source: CatchSource) -> Omissions:
        try:
            return source.catch_up(_SECONDS_PER_REQUEST)
        except Exception:
            self._source = None  # It may be half updated, and the log may be mended by the next request.
            raise
        finally:
            if isinstance(self._log, GuestReader):
                self._log.let_go()

    def _present_source(self, visit: Visit) -> CatchSource:
        """Start afresh when the first log is made, and whenever the monitor does, which notices a replacement."""
        present_log = (has_log(visit.places.database), visit.snapshot.log.reading_began)
        if self._source is None or present_log != self._made_for:
            self._source = None
            if self._log:
                self._log.close()
            self._log = visit.open_log()
            self._source = CatchSource(self._log, visit.places.overviews)
            self._made_for = present_log
        return self._source

"""The one thread that keeps the catches. It works only while their page asks."""

from concurrent.futures import ThreadPoolExecutor

from supervisor.reports.catches.listing import CatchFilter, CatchSelection
from supervisor.reports.catches.source import CatchSource, Coverage
from supervisor.store.guest import GuestReader
from supervisor.store.log import LogReader
from supervisor.store.quick_reads import has_log
from supervisor.ui.site import Site

_SECONDS_PER_REQUEST = 0.2  # What is left then, the page asks for at once.


class CatchWorker:
    """A connection to the log belongs to one thread, so every request is handed over to that."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="catches")
        self._log: LogReader | None = None
        self._source: CatchSource | None = None
        self._file: int | None = None

    def select(self, site: Site, wanted: CatchFilter, start: int | None) -> tuple[CatchSelection, Coverage]:
        return self._thread.submit(self._select, site, wanted, start).result()

    def _select(self, site: Site, wanted: CatchFilter, start: int | None) -> tuple[CatchSelection, Coverage]:
        source = self._present_source(site)
        try:
            coverage = source.catch_up(_SECONDS_PER_REQUEST)
        except Exception:
            self._source = None  # It may be half updated, and the log may be mended by the next request.
            raise
        finally:
            if isinstance(self._log, GuestReader):
                self._log.let_go()
        return source.listing.select(wanted, start), coverage

    def _present_source(self, site: Site) -> CatchSource:
        """Start afresh when the log is another file: its first, or one after a salvage."""
        file = None
        if has_log(site.places.database):
            file = site.places.database.stat().st_ino
        if self._source is None or file != self._file:
            self._source = None
            if self._log:
                self._log.close()
            self._log = site.open_log()
            self._source = CatchSource(self._log, site.places.overviews)
            self._file = file
        return self._source

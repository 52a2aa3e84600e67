"""Making reports off the way of requests. One takes longer as the log grows, so no page waits for it."""

import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import NamedTuple

from supervisor.reports.page import Page
from supervisor.reports.period import Period
from supervisor.reports.report import Report
from supervisor.reports.report_page import report_page
from supervisor.reports.survey import take_survey
from supervisor.store.queries import forgotten_count
from supervisor.ui.visit import Visit

_FRESH_SECONDS = 15
_PATIENCE_SECONDS = 0.3  # For a period's first report, before the page says that it is being made.
_MAX_PERIODS_KEPT = 8


class MadeReport(NamedTuple):
    page: Page
    time: float
    session_count: int
    problems: tuple[str, ...]  # Of the user's policy.


@dataclass
class _Reports:
    """Those of one period."""

    latest: MadeReport | None = None
    next: Future[MadeReport] | None = None


class ReportWorker:
    """Gives out the latest report of a period at once, and has a newer one made if that is old."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._one_at_a_time = threading.Lock()
        self._by_period: dict[Period, _Reports] = {}  # The least recently used first.
        self._forgotten = 0

    def latest_of(self, visit: Visit, period: Period) -> tuple[MadeReport | None, bool]:
        """Return the latest report, and whether another is being made. Raises what the making of one raised."""
        with visit.open_log() as log:
            forgotten = forgotten_count(log)
        with self._lock:
            if forgotten != self._forgotten:  # A report quotes prompts.
                self._by_period.clear()
                self._forgotten = forgotten
            reports = self._reports_of(period)
            is_old = reports.latest is None or abs(time.time() - reports.latest.time) > _FRESH_SECONDS
            if is_old and reports.next is None:
                reports.next = self._start(visit, period)
            making = reports.next
        if making and reports.latest is None:
            wait([making], _PATIENCE_SECONDS)
        with self._lock:
            if reports.next and reports.next.done():  # Another request may have taken `making`, and begun the next.
                finished, reports.next = reports.next, None
                reports.latest = finished.result()
            return reports.latest, reports.next is not None

    def _reports_of(self, period: Period) -> _Reports:
        reports = self._by_period[period] = self._by_period.pop(period, _Reports())
        if len(self._by_period) > _MAX_PERIODS_KEPT:
            del self._by_period[next(iter(self._by_period))]
        return reports

    def _start(self, visit: Visit, period: Period) -> Future[MadeReport]:
        """An executor's thread would keep Ctrl-C waiting until the report is done."""
        future: Future[MadeReport] = Future()

        def make() -> None:
            try:
                future.set_result(self._make(visit, period))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=make, daemon=True).start()
        return future

    def _make(self, visit: Visit, period: Period) -> MadeReport:
        with self._one_at_a_time, visit.open_settled_log() as log:
            survey = take_survey(log, visit.places, period)
            page = report_page(Report(survey, visit.places))
        return MadeReport(page, time.time(), len(survey.usage.sessions), survey.problems)

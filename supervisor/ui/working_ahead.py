"""Doing the slow part of each page before anyone opens it. On a large log, each would take a second or more."""

import contextlib
import datetime
import threading
import time
from dataclasses import dataclass

from sqlalchemy.exc import DBAPIError

from supervisor.files.places import Places
from supervisor.reports.details.source import DetailSource
from supervisor.reports.period import Period
from supervisor.text.errors import UserError
from supervisor.ui.catch_worker import CatchWorker
from supervisor.ui.monitor import Monitor
from supervisor.ui.report_worker import ReportWorker
from supervisor.ui.visit import Visit

_SECONDS_BETWEEN_ROUNDS = 5.0
_EVENTS_OF_A_LARGE_LOG = 20_000  # With fewer, the catches and the report come at once when they are asked for.


@dataclass
class WorkingAhead:
    """A thread that follows the live sessions' pages and the catches, and makes the first report."""

    places: Places
    monitor: Monitor
    details: DetailSource
    catches: CatchWorker
    reports: ReportWorker
    _has_asked_for_report: bool = False

    def start(self) -> None:
        threading.Thread(target=self._follow_log, daemon=True).start()

    def _follow_log(self) -> None:
        last_round: dict[str, int] = {}
        is_first_round = True
        while not self.monitor.is_stopping:
            positions = {overview.id: overview.position for overview in self.monitor.snapshot.log.live}
            grown = [session for session, position in positions.items() if position != last_round.get(session)]
            if grown or is_first_round:
                # Whatever is wrong with the log or a session, its page says so when it is opened.
                with contextlib.suppress(DBAPIError, UserError, ValueError):
                    self._work(grown)
            last_round = positions
            is_first_round = False
            time.sleep(_SECONDS_BETWEEN_ROUNDS)

    def _work(self, grown: list[str]) -> None:
        with self._visit().open_log() as log:
            for session in grown:
                self.details.fold_ahead(log, session)
            if log.last_position() < _EVENTS_OF_A_LARGE_LOG:
                return
        while not self.monitor.is_stopping and self.catches.work_ahead(self._visit()).unread:
            continue
        if not self._has_asked_for_report:
            self._has_asked_for_report = True
            self.reports.latest_of(self._visit(), Period.chosen(None, None, datetime.date.today()))

    def _visit(self) -> Visit:
        return Visit(self.places, self.monitor, self.monitor.snapshot)

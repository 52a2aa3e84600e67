"""What the board works out before anyone asks."""

from supervisor.reports.catches.listing import CatchFilter
from supervisor.reports.details.source import DetailSource
from supervisor.ui import catch_worker, working_ahead
from supervisor.ui.monitor import Monitor
from supervisor.ui.report_worker import ReportWorker
from supervisor.ui.visit import Visit
from tests.rig import Project, eventually


class WatchedReports(ReportWorker):
    made = 0

    def _make(self, visit, period):
        report = super()._make(visit, period)
        self.made += 1
        return report


def test_the_catches_and_the_report_of_a_large_log_are_there_at_the_first_visit(home, monkeypatch):
    home.cli("start")
    shop = Project(home)
    for name in ("tax", "toll", "tip"):
        agent = shop.agent()
        agent.write(f"test_{name}.py", "import cart\n")
        assert agent.stop().refusal
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setattr(working_ahead, "_EVENTS_OF_A_LARGE_LOG", 1)
    monkeypatch.setattr(catch_worker, "_SECONDS_PER_REQUEST", 0)  # A visit then gets through one session at most.

    monitor, catches, reports = Monitor(home.places), catch_worker.CatchWorker(), WatchedReports()
    with monitor.running():
        working_ahead.WorkingAhead(home.places, monitor, DetailSource(home.places), catches, reports).start()
        eventually(lambda: reports.made)
        selection, omissions = catches.select(Visit(home.places, monitor, monitor.snapshot), CatchFilter(), None)
    assert (selection.refusal_count, omissions.unread) == (3, 0)

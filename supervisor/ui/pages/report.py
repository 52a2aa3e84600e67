"""The report on the harness, for a period of the reader's choice."""

import datetime

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.reports.period import Period
from supervisor.ui.parameters import period_in
from supervisor.ui.report_worker import ReportWorker
from supervisor.ui.visit import visit_of

_LENGTHS = {"7 days": "7d", "30 days": "30d", "90 days": "90d", "A year": "365d"}


def report(request: Request) -> Response:
    visit = visit_of(request)
    period = period_in(request)
    today = datetime.date.today()
    choices = {name: (f"?since={since}", Period.chosen(None, since, today)) for name, since in _LENGTHS.items()}
    last_month = Period.month_before(today)
    choices[f"{last_month.first:%B}"] = (f"?month={last_month.month}", last_month)
    worker: ReportWorker = request.app.state.reports
    latest, is_being_made = worker.latest_of(visit, period)
    return visit.render(
        "report.html", period=period, choices=choices, today=today, latest=latest, is_being_made=is_being_made
    )


routes = [Route("/report", report)]

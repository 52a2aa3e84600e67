"""Catches: each refusal, and what came of it."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.files.places import tilde
from supervisor.reports.catches.listing import CatchFilter
from supervisor.reports.catches.outcomes import Worth
from supervisor.ui.catch_worker import CatchWorker
from supervisor.ui.parameters import PageLinks, choice_in, number_in, period_in
from supervisor.ui.visit import visit_of

_WORTHS = {worth.name.lower(): worth for worth in Worth}
_PERIODS = {"1d": "Today", "7d": "7 days", "30d": "30 days", "90d": "90 days"}


def catches(request: Request) -> Response:
    visit = visit_of(request)
    wanted = _filter_in(request)
    worker: CatchWorker = request.app.state.catches
    selection, omissions = worker.select(visit, wanted, number_in(request, "start"))
    return visit.render(
        "catches.html",
        selection=selection,
        omissions=omissions,
        wanted=wanted,
        since=request.query_params.get("since", ""),
        worths=_WORTHS,
        periods=_PERIODS,
        gates={gate: gate for gate in selection.gates},
        projects={project: tilde(project) for project in selection.projects},
        link=PageLinks(request),
    )


def _filter_in(request: Request) -> CatchFilter:
    parameters = request.query_params
    show = choice_in(request, "show", _WORTHS)
    first_day = ""
    if parameters.get("since"):
        first_day = period_in(request).first.isoformat()
    return CatchFilter(first_day, parameters.get("gate", ""), parameters.get("project", ""), _WORTHS.get(show))


routes = [Route("/catches", catches)]

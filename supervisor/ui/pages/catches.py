"""Catches: each refusal, and what came of it."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.reports.catches.listing import CatchFilter
from supervisor.reports.catches.outcomes import Worth
from supervisor.text.wording import listed
from supervisor.ui.catch_worker import CatchWorker
from supervisor.ui.parameters import PageLinks, number_in, period_in
from supervisor.ui.visit import visit_of

_WORTHS = {worth.name.lower(): worth for worth in Worth}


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
        link=PageLinks(request),
    )


def _filter_in(request: Request) -> CatchFilter:
    parameters = request.query_params
    show = parameters.get("show", "")
    if show and show not in _WORTHS:
        raise HTTPException(400, f"In this address, `show` must be one of {listed(_WORTHS, limit=len(_WORTHS))}.")
    first_day = ""
    if parameters.get("since"):
        first_day = period_in(request).first.isoformat()
    return CatchFilter(first_day, parameters.get("gate", ""), parameters.get("project", ""), _WORTHS.get(show))


routes = [Route("/catches", catches)]

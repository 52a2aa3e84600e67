"""Every session, with a search and filters. All of the page's state is in its address."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.files.places import tilde
from supervisor.reports.overviews.overview import Overview, most_pressing_first
from supervisor.ui.conditions import FINDINGS, STATES, SessionCondition
from supervisor.ui.parameters import PageLinks, choice_in, number_in
from supervisor.ui.rendering import client_title, project_name
from supervisor.ui.search import Search
from supervisor.ui.visit import visit_of

_ROWS_PER_PAGE = 50
_PERIODS = {"1": "Last 24 hours", "7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days"}


def sessions(request: Request) -> Response:
    visit = visit_of(request)
    log = visit.snapshot.log
    search = _search_in(request)
    everything = [*most_pressing_first(log.live), *log.ended]
    found = search.among(everything, log.texts, time.time())

    last_page = max((len(found) - 1) // _ROWS_PER_PAGE + 1, 1)
    page = min(number_in(request, "page") or 1, last_page)
    skipped = (page - 1) * _ROWS_PER_PAGE

    return visit.render(
        "sessions.html",
        search=search,
        is_filtered=search != Search(),
        total=len(everything),
        found=len(found),
        skipped=skipped,
        rows=found[skipped : skipped + _ROWS_PER_PAGE],
        page=page,
        last_page=last_page,
        link=PageLinks(request),
        states=_labels_of(STATES),
        findings=_labels_of(FINDINGS),
        projects=_project_choices(everything, chosen=search.project),
        clients=_client_choices(everything, chosen=search.client),
        periods=_PERIODS,
    )


def _search_in(request: Request) -> Search:
    query = request.query_params
    return Search(
        text=query.get("q", ""),
        state=choice_in(request, "state", STATES),
        finding=choice_in(request, "evidence", FINDINGS),
        project=query.get("project", ""),
        client=query.get("client", ""),
        days=int(choice_in(request, "days", _PERIODS) or 0),
    )


def _labels_of(conditions: Mapping[str, SessionCondition]) -> dict[str, str]:
    return {name: condition.label.capitalize() for name, condition in conditions.items()}


def _project_choices(overviews: Iterable[Overview], chosen: str) -> dict[str, str]:
    """Name each project by its folder, or by its path where another has a folder of that name."""
    paths = {chosen, *(overview.project for overview in overviews)} - {""}
    namesakes = Counter(map(project_name, paths))
    labels = {}
    for path in sorted(paths, key=lambda path: (project_name(path).casefold(), path)):
        labels[path] = project_name(path)
        if namesakes[project_name(path)] > 1:
            labels[path] += f" ({tilde(path)})"
    return labels


def _client_choices(overviews: Iterable[Overview], chosen: str) -> dict[str, str]:
    names = {chosen, *(overview.client for overview in overviews)} - {""}
    return {name: client_title(name) for name in sorted(names)}


routes = [Route("/sessions", sessions)]

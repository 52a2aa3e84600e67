"""Every session, with a search and filters. All of the page's state is in its address."""

import time
from collections import Counter
from collections.abc import Collection, Iterable

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.files.places import tilde
from supervisor.reports.overviews.overview import Overview, most_pressing_first
from supervisor.text.wording import listed
from supervisor.ui.conditions import FINDINGS, STATES
from supervisor.ui.rendering import client_title, project_name
from supervisor.ui.search import Search
from supervisor.ui.visit import visit_of

_ROWS_PER_PAGE = 50
_MAX_PAGE_DIGITS = 9
_PERIODS = {"1": "Last 24 hours", "7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days"}


def sessions(request: Request) -> Response:
    visit = visit_of(request)
    log = visit.snapshot.log
    search = _search_in(request.query_params)
    everything = [*most_pressing_first(log.live), *log.ended]
    found = search.among(everything, log.texts, time.time())

    last_page = max((len(found) - 1) // _ROWS_PER_PAGE + 1, 1)
    page = min(_page_in(request.query_params), last_page)
    skipped = (page - 1) * _ROWS_PER_PAGE

    def address_of_page(number: int) -> str:
        return f"/sessions?{request.url.include_query_params(page=number).query}"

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
        address_of_page=address_of_page,
        states=STATES,
        findings=FINDINGS,
        projects=_project_choices(everything, chosen=search.project),
        clients=_client_choices(everything, chosen=search.client),
        periods=_PERIODS,
    )


def _search_in(query: QueryParams) -> Search:
    return Search(
        text=query.get("q", ""),
        state=_choice(query, "state", STATES),
        finding=_choice(query, "evidence", FINDINGS),
        project=query.get("project", ""),
        client=query.get("client", ""),
        days=int(_choice(query, "days", _PERIODS) or 0),
    )


def _choice(query: QueryParams, name: str, choices: Collection[str]) -> str:
    """To pass over a mistyped filter would show sessions as though they had met it."""
    value = query.get(name, "")
    if value and value not in choices:
        raise HTTPException(400, f"`{name}={value}` in the address is no filter. There are {listed(choices, limit=9)}.")
    return value


def _page_in(query: QueryParams) -> int:
    text = query.get("page", "1")
    if not text.isdecimal() or len(text) > _MAX_PAGE_DIGITS:
        raise HTTPException(400, f"`page={text}` in the address is no page's number.")
    return max(int(text), 1)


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

"""The board itself: every live session, by project."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.reports.overviews.overview import Overview
from supervisor.ui.rendering import project_name
from supervisor.ui.visit import visit_of

_ENDED_SHOWN = 5


class ProjectSessions(NamedTuple):
    """The live sessions of one project."""

    path: str
    sessions: list[Overview]


def board(request: Request) -> Response:
    visit = visit_of(request)
    log = visit.snapshot.log
    return visit.render("board.html", projects=by_project(log.live), lately_ended=log.ended[:_ENDED_SHOWN])


def by_project(live: Iterable[Overview]) -> list[ProjectSessions]:
    """Put what needs the user first. Nothing is ordered by its last event, or the rows would never hold still."""
    sessions = defaultdict(list)
    for overview in sorted(live, key=_place_in_project):
        sessions[overview.project].append(overview)

    def rank(project: ProjectSessions) -> tuple[bool, bool, str, str]:
        first = project.sessions[0]
        return first.state != "waiting", not first.needs_user, project_name(project.path).casefold(), project.path

    return sorted((ProjectSessions(*item) for item in sessions.items()), key=rank)


def _place_in_project(overview: Overview) -> tuple[bool, bool, bool, float]:
    return overview.state != "waiting", not overview.needs_user, overview.state != "working", -overview.began


routes = [Route("/", board)]

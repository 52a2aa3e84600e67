"""The board itself: every live session, by project."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from supervisor.ui.site import site_of


def board(request: Request) -> Response:
    return site_of(request).render("board.html")


routes = [Route("/", board)]

"""The board's pages. Each is a module here with its `routes`, a template that extends `base.html`, and a line below."""

from supervisor.ui.pages import board, catches, report, session, sessions

PAGE_ROUTES = [
    *board.routes,
    *sessions.routes,
    *session.routes,
    *catches.routes,
    *report.routes,
]

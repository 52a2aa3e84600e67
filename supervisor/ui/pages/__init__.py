"""The board's pages. Each is a module here with its `routes`, a template that extends `base.html`, and a line below."""

from supervisor.ui.pages import board, sessions

PAGE_ROUTES = [
    *board.routes,
    *sessions.routes,
]

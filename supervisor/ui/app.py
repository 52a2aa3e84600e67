"""Putting the board together: its routes, and the one place where an error becomes a page."""

from sqlalchemy.exc import DBAPIError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from supervisor.files.places import Places
from supervisor.reports.details.source import DetailSource
from supervisor.store.quick_reads import unreadable_log
from supervisor.text.errors import UserError
from supervisor.ui import stream
from supervisor.ui.access import Access, AccessControl
from supervisor.ui.assets import asset_routes
from supervisor.ui.catch_worker import CatchWorker
from supervisor.ui.monitor import Monitor
from supervisor.ui.pages import PAGE_ROUTES
from supervisor.ui.report_worker import ReportWorker
from supervisor.ui.visit import visit_of
from supervisor.ui.working_ahead import WorkingAhead


def create_app(places: Places, monitor: Monitor, access: Access) -> ASGIApp:
    app = Starlette(
        routes=[*PAGE_ROUTES, *stream.routes, *asset_routes()],
        exception_handlers=dict.fromkeys((HTTPException, UserError, DBAPIError, Exception), _error_page),
    )
    app.state.places = places
    app.state.monitor = monitor
    app.state.details = DetailSource(places)
    app.state.catches = CatchWorker()
    app.state.reports = ReportWorker()
    WorkingAhead(places, monitor, app.state.details, app.state.catches, app.state.reports).start()
    return AccessControl(app, access)


def _error_page(request: Request, error: Exception) -> Response:
    visit = visit_of(request)
    match error:
        case HTTPException(status_code=404, detail="Not Found"):
            status, headline, advice = 404, "There is no such page", "The links above lead to all that there are."
        case HTTPException(status_code=404):
            status, headline, advice = 404, "Not found", error.detail
        case HTTPException():
            status, headline, advice = error.status_code, "That did not work", error.detail
        case UserError():
            status, headline, advice = 409, "That did not work", str(error)
        case DBAPIError():
            status, headline = 503, "The log cannot be read"
            advice = str(unreadable_log(visit.places.database, error.orig))
        case _:
            status, headline, advice = 500, "This is a bug of ours", "The terminal of `supervisor ui` shows where."
    return visit.render("error.html", status=status, headline=headline, advice=advice)

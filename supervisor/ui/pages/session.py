"""One session: its turns, files, checks and objections, and the dismissal of one of those."""

from urllib.parse import parse_qs, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from supervisor.daemon.dismissing import dismiss_objection
from supervisor.files.places import tilde
from supervisor.reports.details.session import Bookmarks
from supervisor.reports.details.source import DetailSource
from supervisor.reports.objections.raised import ObjectionId
from supervisor.store.log import LogReader
from supervisor.store.queries import is_an_agents, list_sessions, tombstone_of
from supervisor.store.removal import archives_of
from supervisor.text.wording import one_line
from supervisor.ui.parameters import PageLinks, number_in
from supervisor.ui.rendering import session_address
from supervisor.ui.visit import Visit, visit_of


def session(request: Request) -> Response:
    visit = visit_of(request)
    session_id = request.path_params["id"]
    bookmarks = Bookmarks(*(number_in(request, name) for name in Bookmarks._fields))
    details: DetailSource = request.app.state.details
    with visit.open_log() as log:
        view = details.view(log, session_id, bookmarks) if is_an_agents(session_id) else None
        if view is None:
            return _absent(visit, log, session_id)
    return visit.render("session.html", view=view, bookmarks=bookmarks, link=PageLinks(request))


def _absent(visit: Visit, log: LogReader, session_id: str) -> Response:
    """Answer for a name under which the log has no events. It may be the start of an id, as the commands show it."""
    tombstone = tombstone_of(log, session_id)
    if tombstone == "archived":
        archive = next(iter(archives_of(visit.places.old_sessions, session_id)), None)
        advice = "Its events have left the log, and its archive is no longer in the state folder."
        if archive:
            advice = f"Its events have left the log. `supervisor import {tilde(archive)}` brings them back."
        return visit.render("error.html", headline="This session is archived", advice=advice)
    if tombstone == "forgotten":
        raise HTTPException(404, "This session was forgotten, and nothing of it is kept.")
    meant = [each.id for each in list_sessions(log) if each.id.startswith(session_id) and each.id != session_id]
    if len(meant) == 1:
        return RedirectResponse(session_address(meant[0]), 303)
    if meant:
        return RedirectResponse(f"/sessions?{urlencode({'q': session_id})}", 303)
    raise HTTPException(404, f"The log has no session `{one_line(session_id)}`. Look for it under Sessions.")


async def dismiss(request: Request) -> Response:
    fields = parse_qs((await request.body()).decode(errors="replace"))
    objection = ObjectionId.parse(fields.get("objection", [""])[0])
    if objection is None:
        raise HTTPException(400, "This form names no objection. Load the session's page again.")
    await run_in_threadpool(_dismiss, visit_of(request), objection)
    return RedirectResponse(f"{session_address(objection.session)}?objection={objection.number}#objections", 303)


def _dismiss(visit: Visit, objection: ObjectionId) -> None:
    with visit.open_log() as log:
        dismiss_objection(log, visit.ask, str(objection))


routes = [Route("/sessions/{id:path}", session), Route("/dismissals", dismiss, methods=["POST"])]

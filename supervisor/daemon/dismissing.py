"""Dismissing an objection: what a command or the board asks for, and how the log's writer takes it in."""

from typing import NamedTuple

from pydantic import ValidationError

from supervisor.daemon.control import Ask
from supervisor.daemon.protocol import InvalidRequest
from supervisor.events import Dismissed, Origin, Value
from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.store.log import LogReader
from supervisor.text.errors import UserError

_LOGGED = b"logged"


class _DismissalRequest(Value):
    session: str
    event: Dismissed


class DismissalResult(NamedTuple):
    event: Dismissed  # What is waived.
    is_new: bool  # False where it was dismissed before, and nothing was logged.


def dismiss_objection(log: LogReader, ask: Ask, objection_id: str) -> DismissalResult:
    """Have the log's writer mark the objection with this whole id as wrong, and waive it. Raises UserError."""
    # What it waives is worked out here, so that the daemon need not fold a session a second time, nor import these.
    from supervisor.reports.objections.grounds import dismissal_of, judge_again
    from supervisor.reports.objections.raised import ObjectionId, objections_in

    wanted = ObjectionId.parse(objection_id)
    if wanted is None:
        raise UserError(f"`{objection_id}` is no objection's id. `supervisor why` shows the last one.")
    records = log.records(wanted.session)
    raised = [each for each in objections_in(wanted.session, records) if each.id == wanted]
    if not raised:
        raise UserError(f"The log has no objection `{objection_id}`. `supervisor why` shows the last one.")
    event = dismissal_of(next(judge_again(raised, records)))
    request = _DismissalRequest(session=wanted.session, event=event)
    return DismissalResult(event, is_new=ask("dismiss", request.model_dump_json().encode()) == _LOGGED)


async def log_dismissal(sessions: LoggedSessions, body: bytes) -> bytes:
    """The writer's half. The reply is empty where the objection was dismissed before."""
    try:
        request = _DismissalRequest.model_validate_json(body)
    except ValidationError:
        raise InvalidRequest("this is no dismissal; run `supervisor start` after an upgrade") from None
    state = await sessions.state(request.session)
    number = request.event.number
    if not sessions.accepts(request.session) or not 1 <= number <= len(state.dismissals.objected_at):
        raise InvalidRequest("the log has no such objection")
    if number in state.dismissals.numbers:
        return b""
    # A live row in an imported session would be taken for hooks that have taken over from the transcript.
    origin: Origin = "import" if state.last_origin == "import" else "live"
    sessions.append(request.session, [request.event], state.time, origin)
    return _LOGGED

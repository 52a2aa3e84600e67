"""Between a shim's request and the pipeline: the client's adapter on the way in, and again on the way out."""

import asyncio
import logging
import sqlite3
import time
from dataclasses import dataclass
from functools import partial

from pydantic import ValidationError
from sqlalchemy import select

from supervisor.checking.at_stop.ordering import Shim, StopChecks
from supervisor.checking.at_stop.orders import OrderResult
from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Activity, Adapter, BadPayload, Speech
from supervisor.clients.routing import sender_of
from supervisor.daemon.carryover import Carryover
from supervisor.daemon.copies import NOTHING_TO_PRINT, Copies, HookReply
from supervisor.daemon.hook_deadline import deadline_for
from supervisor.daemon.protocol import InvalidRequest, Request, RunFirst
from supervisor.daemon.retention import Retention
from supervisor.daemon.sessionless import SessionlessHooks
from supervisor.events import SILENCE, CallStarted, Decided, Gap, Stopping
from supervisor.observe.exclusion import is_excluded
from supervisor.observe.observation import Observation
from supervisor.pipeline import Answer, Pipeline
from supervisor.pipeline.arrivals import Arrival
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.hook_observers import Briefing, LiveObserver, SpoolObserver
from supervisor.state.session import Session
from supervisor.store.log import AlreadyLogged, LogReader
from supervisor.store.schema import events

NO_REPLY = b""
_NOTHING_TO_SAY = Speech()
TOO_LARGE = "a payload was too large to keep"
TOO_LATE = "an answer came too late, so the agent went on without it"
# A hook that has come before its client's transcript waits for that, for a second at most.
_MAX_LATER_PARSES = 40
_SECONDS_BETWEEN_PARSES = 0.025
_MAX_WAIT_FOR_TRANSCRIPT = _MAX_LATER_PARSES * _SECONDS_BETWEEN_PARSES

logger = logging.getLogger(__name__)


def client_of(request: Request) -> Adapter:
    """The adapter of the client that sent a request, which need not be the one that its hook line names."""
    name = request.fields.get("client", "")
    if name not in CLIENTS:
        raise InvalidRequest(f"unknown client `{name}`. Name one of: {', '.join(CLIENTS)}.")
    return sender_of(request.body, request.fields, host=CLIENTS[name])


class _NoSession(InvalidRequest):
    """A payload names no session, so not even a gap can be logged."""


class _Abandoned(Exception):
    """The shim has stopped waiting, and has let the agent go on."""


@dataclass(slots=True, kw_only=True)
class _Hook(Arrival):
    """An arrival that a shim has sent."""

    request: Request


class _AwaitedObserver(LiveObserver):
    """Keeps two kinds of hook from the gates.

    A stop whose checks are to be run cannot be judged yet. A call whose shim has stopped waiting can no longer be held
    up, and its files may by now be as it has left them.
    """

    def __init__(self, engine: Engine, briefing: Briefing, checks: StopChecks) -> None:
        super().__init__(engine, briefing)
        self._checks = checks

    async def observe(self, arrival: Arrival) -> Observation | None:
        observation = await super().observe(arrival)
        order = None
        if observation and type(observation.subject) is Stopping:
            assert isinstance(arrival, _Hook)
            shim = Shim(answer_by=arrival.request.answer_by, has_run=arrival.request.has_run)
            order = await self._checks.order_for(arrival.session, observation, shim)
        can_be_refused = observation and isinstance(observation.subject, CallStarted | Stopping)
        if can_be_refused and arrival.is_abandoned and arrival.is_abandoned():
            raise _Abandoned
        if order:
            raise RunFirst(order.model_dump_json().encode() + b"\n")
        return observation

    def follow_up(self, arrival: Arrival, observation: Observation, state: Session) -> None:
        """The reply goes out first. This then runs before the loop takes another request."""
        asyncio.get_running_loop().call_soon(super().follow_up, arrival, observation, state)


class HookHandler:
    """Answers live hooks, and logs spooled ones. Where a hook cannot be logged, its session gets a gap."""

    def __init__(self, engine: Engine, retention: Retention, briefing: Briefing) -> None:
        self._engine = engine
        self._retention = retention
        self._checks = StopChecks(engine)
        self._live = Pipeline(_AwaitedObserver(engine, briefing, self._checks), engine.sessions)
        self._spooled = Pipeline(SpoolObserver(engine), engine.sessions)
        self._copies = Copies()
        self._carryover = Carryover()
        self.sessionless = SessionlessHooks(engine)
        self._owed_a_gap: set[str] = set()  # Sessions with an event that we could not store, nor maybe the shim.

    async def answer(self, request: Request) -> bytes:
        """The reply for the shim to print, in the client's own format. Raises RunFirst."""
        client = client_of(request)
        try:
            activity = await self._parse(request, client, cause_of_gap="a payload could not be read")
        except AlreadyLogged:  # Its gap has come in from the spool.
            return NO_REPLY
        except _NoSession:
            if reply := await self.sessionless.reply_of_guards(request, client):
                return reply
            raise
        answer = partial(self._answer, request, client, activity)
        return await self._copies.answer_once(request, client, activity, answer)

    async def _answer(self, request: Request, client: Adapter, activity: Activity, is_logged: bool) -> HookReply | None:
        """Put a hook to the gates. Return None if it is logged as from the spool instead, with no gate asked.

        `is_logged` says that the log has another copy of its event, which no gate saw.
        """
        arrival = _Hook(
            activity,
            client,
            time=time.time(),  # The spool may have been drained since it was sent.
            id=request.id,
            sent_at=request.sent_at,
            is_abandoned=request.is_abandoned,
            deadline=deadline_for(request, activity),
            is_logged=is_logged,
            request=request,
        )
        if not client.hint_moments:  # Else a hint may be due even where the gates are silent.
            arrival.let_go = request.let_go
        try:
            if not await self._admits(arrival):
                return NOTHING_TO_PRINT
            self._carryover.supply_last_message(activity)
            if arrival.session in self._owed_a_gap:
                await self._log_gap(arrival.session, "the disk took no more", time.time())
                self._owed_a_gap.discard(arrival.session)
            answer = await self._live.run(arrival)
        except _Abandoned:
            await self._log_abandoned(request, client, arrival.session)
            return None
        except AlreadyLogged:  # The shim gave up waiting, and its copy has come in from the spool.
            return None
        return self._reply_with(answer, client, activity)

    def _reply_with(self, answer: Answer | None, client: Adapter, activity: Activity) -> HookReply:
        speech = _NOTHING_TO_SAY
        if answer is not None and answer.decision is not SILENCE:
            for error in answer.decision.errors:
                logger.error("A gate failed and was skipped: %s", error)
            speech = Speech.of(answer.decision, answer.subject)
        if client.hint_moments:
            speech = self._carryover.with_hints_due(speech, activity, client.hint_moments)
        if speech is _NOTHING_TO_SAY:
            return NOTHING_TO_PRINT
        return HookReply(client.reply(activity, speech), holds_up=bool(speech.refusal or speech.question))

    async def log_spooled(self, request: Request) -> None:
        """Log a request that a shim put aside, unless it did reach us after all."""
        client = client_of(request)
        if request.id and self._engine.log.logged_among([request.id]):
            await self._take_back_decision(request.id, client.session_of(request.body))
            self._copies.note_logged(request, client)
            return
        activity = await self._parse(request, client, cause_of_gap=TOO_LARGE)
        await self._copies.log_once(request, client, activity, partial(self._log_unjudged, request, client, activity))

    async def _log_unjudged(self, request: Request, client: Adapter, activity: Activity) -> None:
        arrival = Arrival(activity, client, time=request.sent_at or time.time(), id=request.id)
        if not await self._admits(arrival):
            return
        self._carryover.supply_last_message(activity)
        try:
            await self._spooled.run(arrival)
        except AlreadyLogged:  # Its live twin was abandoned, and was logged meanwhile.
            return
        except sqlite3.DatabaseError:  # The fault is the log's, so the request stays in the spool.
            raise
        except Exception as error:
            cause = f"an event could not be logged ({type(error).__name__})"
            await self._log_gap(arrival.session, cause, arrival.time, request.id)
            raise InvalidRequest(repr(error)) from error

    async def log_run(self, request: Request) -> bytes:
        """The body is the result of a command that was run at a stop."""
        try:
            result = OrderResult.model_validate_json(request.body)
        except ValidationError:
            raise InvalidRequest("this is no result of a run; run `supervisor start` after an upgrade") from None
        await self._checks.log(result)
        return NO_REPLY

    def note_unlogged(self, request: Request) -> None:
        """Remember that the log could not take this hook, so that its session gets a gap once the log can."""
        session = client_of(request).session_of(request.body)
        if session:
            self._owed_a_gap.add(session)

    async def _log_abandoned(self, request: Request, client: Adapter, session: str) -> None:
        """Log it as its copy in the spool would be. A shim that its client has killed leaves none."""
        await self._log_unjudged(request, client, await self._parse(request, client, cause_of_gap=TOO_LARGE))
        await self._log_gap(session, TOO_LATE, time.time())

    async def _take_back_decision(self, request_id: str, session: str) -> None:
        """The shim gave up in the moment in which we answered, or we were killed between the commit and the reply."""
        gap_id = f"{request_id} unheard"  # The spool may be read twice.
        decided = _decision_on(request_id, session, self._engine.log)
        if decided is None or self._engine.log.logged_among([gap_id]):
            return
        await self._engine.sessions.state(session)
        gap = Gap(agent=decided.agent, cause=TOO_LATE, unheard=decided)
        self._engine.sessions.append(session, [gap], time.time(), id=gap_id)

    async def _parse(self, request: Request, client: Adapter, cause_of_gap: str) -> Activity:
        sent_at = request.sent_at or time.time()
        try:
            activity = client.parse(request.body, request.fields)
            if activity.is_early:
                activity = await _parse_again(request, client, activity, until=sent_at + _MAX_WAIT_FOR_TRANSCRIPT)
        except BadPayload as error:
            if not error.session:
                self.sessionless.counts[client.name] += 1
                raise _NoSession(str(error)) from None
            await self._log_gap(error.session, cause_of_gap, sent_at, request.id)
            raise InvalidRequest(str(error)) from None
        if request.is_unattended:
            activity.unattended = True
        return activity

    async def _admits(self, arrival: Arrival) -> bool:
        patterns = tuple(self._engine.policies.user_policy().log.exclude)
        session = arrival.session
        cwd = arrival.activity.cwd
        excluded = bool(patterns) and is_excluded(cwd, patterns, home=self._engine.home, session=session)
        sessions = self._engine.sessions
        if excluded and sessions.accepts(session) and self._engine.log.records(session, limit=1):
            await self._log_gap(session, "it went on in an excluded folder", arrival.time)
        return self._retention.admit(session, is_excluded=excluded)

    async def _log_gap(self, session: str, cause: str, when: float, request_id: str | None = None) -> None:
        await self._engine.sessions.state(session)
        self._engine.sessions.append(session, [Gap(cause=cause)], when, id=request_id)


async def _parse_again(request: Request, client: Adapter, activity: Activity, until: float) -> Activity:
    """Wait for a client to write down what its hook leaves out. If it does not, the early activity has to do."""
    for _ in range(_MAX_LATER_PARSES):
        if not activity.is_early or time.time() > until:
            break
        await asyncio.sleep(_SECONDS_BETWEEN_PARSES)
        activity = client.parse(request.body, request.fields)
    return activity


def _decision_on(request_id: str, session: str, log: LogReader) -> Decided | None:
    """The decision on a logged request, which stands right behind its subject. None where that was silence."""
    position = log.connection.scalar(select(events.c.position).where(events.c.id == request_id)) or 0
    for record in log.records(session, after=position, limit=1):
        if isinstance(record.event, Decided) and record.event.saw == position:
            return record.event
    return None

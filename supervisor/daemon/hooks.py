"""Between a shim's request and the pipeline: the client's adapter on the way in, and again on the way out."""

import logging
import os
import sqlite3
import time

from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Adapter, BadPayload, Speech
from supervisor.daemon.protocol import InvalidRequest, Request
from supervisor.daemon.retention import Retention
from supervisor.events import SILENCE, Gap
from supervisor.pipeline import Pipeline
from supervisor.pipeline.arrivals import Arrival
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.hook_observers import Briefing, LiveObserver, SpoolObserver
from supervisor.store.log import AlreadyLogged

NO_REPLY = b""

logger = logging.getLogger(__name__)


def client_of(request: Request) -> Adapter:
    """The adapter that a request names."""
    name = request.fields.get("client", "")
    if name not in CLIENTS:
        raise InvalidRequest(f"unknown client `{name}`. Name one of: {', '.join(CLIENTS)}.")
    return CLIENTS[name]


class HookHandler:
    """Answers live hooks, and logs spooled ones. Where a hook cannot be logged, its session gets a gap."""

    def __init__(self, engine: Engine, retention: Retention, briefing: Briefing) -> None:
        self._engine = engine
        self._retention = retention
        self._live = Pipeline(LiveObserver(engine, briefing), engine.sessions)
        self._spooled = Pipeline(SpoolObserver(engine), engine.sessions)
        self._owed_a_gap: set[str] = set()  # Sessions with an event that we could not store, nor maybe the shim.

    async def answer(self, request: Request) -> bytes:
        """The reply for the shim to print, in the client's own format."""
        client = client_of(request)
        try:
            arrival = await self._parse(request, client, cause_of_gap="a payload could not be read")
            arrival.time = time.time()  # The spool may have been drained since it was sent.
            if not self._admits(arrival):
                return NO_REPLY
            if arrival.session in self._owed_a_gap:
                await self._log_gap(arrival.session, "the disk took no more", time.time())
                self._owed_a_gap.discard(arrival.session)
            answer = await self._live.run(arrival)
        except AlreadyLogged:  # The shim gave up waiting, and its copy has come in from the spool.
            return NO_REPLY

        if answer is None or answer.decision is SILENCE:
            return NO_REPLY
        for error in answer.decision.errors:
            logger.error("A gate failed and was skipped: %s", error)
        return client.reply(arrival.activity, Speech.of(answer.decision, answer.subject))

    async def log_spooled(self, request: Request) -> None:
        """Log a request that a shim put aside, unless it did reach us after all."""
        client = client_of(request)
        if request.id and self._engine.log.logged_among([request.id]):
            return
        arrival = await self._parse(request, client, cause_of_gap="a payload was too large to keep")
        if not self._admits(arrival):
            return
        try:
            await self._spooled.run(arrival)
        except sqlite3.DatabaseError:  # The fault is the log's, so the request stays in the spool.
            raise
        except Exception as error:
            cause = f"an event could not be logged ({type(error).__name__})"
            await self._log_gap(arrival.session, cause, arrival.time, request.id)
            raise InvalidRequest(repr(error)) from error

    def note_unlogged(self, request: Request) -> None:
        """Remember that the log could not take this hook, so that its session gets a gap once the log can."""
        session = client_of(request).session_of(request.body)
        if session:
            self._owed_a_gap.add(session)

    async def _parse(self, request: Request, client: Adapter, cause_of_gap: str) -> Arrival:
        sent_at = request.sent_at or time.time()
        try:
            activity = client.parse(request.body, request.fields)
        except BadPayload as error:
            if error.session:
                await self._log_gap(error.session, cause_of_gap, sent_at, request.id)
            raise InvalidRequest(str(error)) from None
        if request.fields.get("SUPERVISOR_UNATTENDED", "0") not in ("0", "false"):
            activity.unattended = True
        return Arrival(activity, client, time=sent_at, id=request.id, sent_at=request.sent_at)

    def _admits(self, arrival: Arrival) -> bool:
        return self._retention.admit(arrival.session, is_excluded=self._is_excluded(arrival.activity.cwd))

    def _is_excluded(self, cwd: str) -> bool:
        settings = self._engine.policies.user_policy().log
        if not settings.exclude or not cwd:
            return False
        return any(settings.excludes(folder, self._engine.home) for folder in (cwd, os.path.realpath(cwd)))

    async def _log_gap(self, session: str, cause: str, when: float, request_id: str | None = None) -> None:
        await self._engine.sessions.state(session)
        self._engine.sessions.append(session, [Gap(cause=cause)], when, id=request_id)

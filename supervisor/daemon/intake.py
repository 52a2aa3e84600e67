"""What surrounds each hook, live or spooled: its session is made ready first, and the watchdog stands by."""

import sqlite3
from collections.abc import Coroutine
from typing import Any, TypeVar

from supervisor.clients import CLIENTS
from supervisor.daemon.hooks import HookHandler
from supervisor.daemon.protocol import InvalidRequest, Request
from supervisor.daemon.retention import Retention
from supervisor.daemon.set_aside import set_aside
from supervisor.daemon.spool import Spool
from supervisor.daemon.watchdog import LoopHeld, Watchdog
from supervisor.pipeline.engine import Engine
from supervisor.store.daemon_log import DaemonLog
from supervisor.text.errors import UserError

HELD_THE_LOOP = "a payload took too long to read"

Result = TypeVar("Result")


class Intake:
    """Takes hooks from the socket and from the spool to the `HookHandler`. It is the spool's `SpoolReceiver`."""

    def __init__(self, engine: Engine, log: DaemonLog, retention: Retention, hooks: HookHandler) -> None:
        self._engine = engine
        self._log = log
        self._retention = retention
        self._hooks = hooks
        self._watchdog = Watchdog()
        self.spool = Spool(engine.places, self)

    async def answer(self, request: Request) -> bytes:
        try:
            if self.spool.has_requests():  # What was put aside happened earlier, and is logged first.
                await self.spool.catch_up(self.session_of(request))
            if self._engine.sessions.tombstones:
                await self._retention.bring_back(self.session_of(request))
            return await self._watched(self._hooks.answer(request), request)
        except LoopHeld:
            # After an error the shim does as the policy's `on_failure` says, and tells the user.
            raise UserError(f"{HELD_THE_LOOP}, so this event was not checked") from None
        except sqlite3.OperationalError:
            self._hooks.note_unlogged(request)
            raise

    def session_of(self, request: Request) -> str:
        client = CLIENTS.get(request.fields.get("client", ""))
        if client is None:
            return ""
        return client.session_of(request.body)

    async def make_ready(self, session: str) -> None:
        if session:
            await self._retention.bring_back(session)
            await self._engine.sessions.state(session)

    async def log_spooled(self, request: Request) -> None:
        try:
            await self._watched(self._hooks.log_spooled(request), request)
        except LoopHeld:
            raise InvalidRequest(HELD_THE_LOOP) from None

    async def give_up_on(self, request: Request, cause: str) -> None:
        await set_aside(self._engine, request, self.session_of(request), cause)

    async def _watched(self, work: Coroutine[Any, Any, Result], request: Request) -> Result:
        try:
            return await self._watchdog.watch(work)
        except LoopHeld:
            # It may have been broken off anywhere, even in the middle of an append.
            self._log.recover()
            self._engine.sessions.unload(self.session_of(request))
            await self.give_up_on(request, HELD_THE_LOOP)
            raise

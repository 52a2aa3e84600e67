"""What can be asked of the log's owner: the daemon, or a command that holds the lock while it is down."""

import asyncio
import contextlib
import json
import logging
import os
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

from pydantic_core import from_json, to_json

import supervisor
from supervisor import __version__
from supervisor.clients.base import load_json
from supervisor.daemon.engine import Engine, client_of
from supervisor.daemon.prepared import prepare_replies
from supervisor.daemon.protocol import Invalid, Request
from supervisor.daemon.spool import Spool
from supervisor.events import Installed, Paused, PhaseChanged, Resumed, Tidied, Trusted
from supervisor.files.places import Places
from supervisor.observe.files import keep_off
from supervisor.observe.policies import signature_of
from supervisor.observe.world import Disk
from supervisor.policy.models import policy_from_json
from supervisor.reports.status_line import status_line
from supervisor.store.database import is_damage
from supervisor.store.log import Log
from supervisor.store.rows import Row, decode
from supervisor.store.salvage import salvage
from supervisor.store.summaries import Summaries
from supervisor.text.errors import UserError

RECORDED_ON_REQUEST = {event_type.kind for event_type in (Trusted, Paused, Resumed, Installed, PhaseChanged, Tidied)}
SETTLE_PATIENCE = 30.0
# For this many seconds after a hook, an import pauses between appends, whose syncs a decision would wait for.
AGENT_AT_WORK = 2.0
GIVE_WAY = 0.025
logger = logging.getLogger(__name__)


class Operations:
    def __init__(self, places: Places) -> None:
        self.places = places
        try:
            self.open_log()
        except Exception as error:
            if not is_damage(error):
                raise
            if hasattr(self, "log"):
                self.log.close()
            places.damaged.touch()
            self.open_log()
        keep_off(places.state.glob(f"{places.database.name}*"))
        self.spool = Spool(places, self.engine.catch_up)
        self.started = time.time()
        self.code, self.own_lock = signature_of(supervisor.__file__), os.stat(places.lock)
        self.last_hook, self.yielding = -AGENT_AT_WORK, asyncio.Lock()
        self.stopping, self.rewatch = asyncio.Event(), asyncio.Event()
        self.table: dict[str, Callable[[Request], Awaitable[bytes]]] = {
            "hook": self.hook,
            "status-line": self.status_line,
            "status": self.status,
            "settle": self.settle,
            "record": self.record,
            "trusted": self.trusted,
            "swept": self.swept,
            "drift": self.drift,
            "append": self.append,
            "forget": self.forget,
            "read-back": self.read_back,
            "stop": self.stop,
        }

    def open_log(self) -> None:
        if self.places.damaged.exists():
            aside = salvage(self.places.database, self.places.backups)
            self.places.damaged.unlink()
            logger.error("The log was damaged. It is kept in %s, and what could be read of it is in use.", aside)
        self.log = Log.open(self.places.database)
        self.engine = Engine(self.places, self.log)
        self.summaries = Summaries(self.log)

    @property
    def is_at_home(self) -> bool:
        """If not, our files were deleted, and those in their place are another daemon's."""
        try:
            return os.path.samestat(os.stat(self.places.lock), self.own_lock)
        except OSError:
            return False

    def ends_if_outdated(self) -> bool:
        """After an upgrade, or without a home. The next hook starts a new daemon."""
        if not self.is_at_home or signature_of(supervisor.__file__) != self.code:
            self.stopping.set()
        return self.stopping.is_set()

    @contextlib.contextmanager
    def ending_on_damage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(cause := getattr(error, "orig", error), sqlite3.OperationalError):
                raise UserError(f"{self.places.database}: {cause}. See that its disk has room.") from error
            if not is_damage(error):
                raise
            self.places.damaged.touch()
            self.stopping.set()
            raise UserError(f"{self.places.database} is damaged, and will be salvaged. Try again.") from None

    async def handle(self, request: Request) -> bytes:
        if request.operation not in self.table:
            raise Invalid(f"unknown operation `{request.operation}`; run `supervisor start` after an upgrade")
        with self.ending_on_damage():
            return await self.table[request.operation](request)

    def reload_policy(self) -> None:
        file = self.engine.policies.load(str(self.places.policy))
        if file.problem:
            logger.warning("%s", file.problem)
        prepare_replies(self.places, file.policy)

    async def hook(self, request: Request) -> bytes:
        self.last_hook = time.monotonic()
        try:
            await self.spool.drained()
            return await self.engine.answer(request)
        except sqlite3.OperationalError:
            if session := client_of(request).session_of(request.body):
                self.engine.unlogged.add(session)
            raise

    async def status_line(self, request: Request) -> bytes:
        session = client_of(request).session_of(request.body)
        return status_line(await self.engine.sessions.state(session) if session else None).encode()

    async def status(self, request: Request) -> bytes:
        now = time.time()
        pauses = [pause.model_dump(exclude={"agent"}) for pause in self.engine.settings.active_pauses(now)]
        status = {
            "pid": os.getpid(),
            "version": __version__,
            "started": self.started,
            "events": self.log.position,
            "pauses": pauses,
            "problem": self.engine.policies.load(str(self.places.policy)).problem,
        }
        return json.dumps(status).encode()

    async def settle(self, request: Request) -> bytes:
        """With a session's id, that session's scans are done too, even if a restart cut them short."""
        await self.spool.drained()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(SETTLE_PATIENCE):
                await self.engine.surveyor.idle()
                if request.body:
                    await self.engine.surveyor.settle(request.body.decode(errors="replace"), afresh=False)
        await self.catch_up()
        return b""

    async def catch_up(self) -> None:
        """Afterwards the summaries count all that has happened so far."""
        await self.spool.drained()
        goal = self.log.position
        while self.summaries.position < goal and self.summaries.step():
            await asyncio.sleep(0)

    async def record(self, request: Request) -> bytes:
        kind, _, body = request.body.decode(errors="replace").partition("\n")
        if kind not in RECORDED_ON_REQUEST:
            raise Invalid(f"`{kind}` events cannot be recorded on request")
        self.engine.record(decode(kind, 1, body))
        if kind == Installed.kind:
            self.rewatch.set()
        return b""

    async def trusted(self, request: Request) -> bytes:
        """The project that holds a folder, if its commands may be run."""
        folder = os.fsdecode(request.body)
        project = Disk(self.engine.home).tree_of(folder) or folder
        return os.fsencode(project) if self.engine.policies.is_trusted(project) else b""

    async def swept(self, request: Request) -> bytes:
        self.engine.drifts.swept(**load_json(request.body))
        return b""

    async def drift(self, request: Request) -> bytes:
        """Look again, and heal nothing. The body is a project."""
        project, engine = os.fsdecode(request.body), self.engine
        facts = policy_from_json(engine.policies.in_force(project, time.time()).policy).facts
        await asyncio.gather(engine.drifts.look_at_files(), engine.drifts.probe(project, facts, heal=False))
        return to_json(engine.settings.drift_in(project))

    async def append(self, request: Request) -> bytes:
        """Rows that a command has made ready: an import's, or a snapshot."""
        if time.monotonic() - self.last_hook < AGENT_AT_WORK:
            async with self.yielding:
                await asyncio.sleep(GIVE_WAY)
        self.engine.sessions.append_rows(Row(0, *row) for row in from_json(request.body))
        return b""

    async def forget(self, request: Request) -> bytes:
        await self.spool.drained()
        return to_json(self.engine.keeper.forget(request.body.decode()))

    async def read_back(self, request: Request) -> bytes:
        await self.catch_up()
        return to_json(await self.engine.keeper.read_back(Path(os.fsdecode(request.body))))

    async def stop(self, request: Request) -> bytes:
        self.stopping.set()
        return b""

    async def close(self) -> None:
        await self.engine.surveyor.close()
        self.log.close()

"""What can be asked of the log's owner: the daemon, or a command that holds the lock while it is down."""

import asyncio
import contextlib
import dataclasses
import json
import logging
import os
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from pydantic_core import from_json, to_json

from supervisor import __version__
from supervisor.clients.adapter import load_json
from supervisor.clients.hook_files import hook_files_of_all_clients
from supervisor.daemon.briefing import Briefer
from supervisor.daemon.checks.instructing import next_instruction
from supervisor.daemon.checks.intake import CheckIntake
from supervisor.daemon.dismissing import log_dismissal
from supervisor.daemon.drift import DriftTracker
from supervisor.daemon.hooks import HookHandler, client_of
from supervisor.daemon.intake import Intake
from supervisor.daemon.lifetime import Lifetime
from supervisor.daemon.live_sessions import LiveSessions
from supervisor.daemon.prepared_replies import prepare_replies
from supervisor.daemon.protocol import DaemonStatus, InvalidRequest, Request
from supervisor.daemon.retention import Retention
from supervisor.events import EVENT_TYPES, Installed, Paused, PhaseChanged, Resumed, Tidied, Trusted
from supervisor.files.places import Places
from supervisor.observe.files import never_open, open_any_again
from supervisor.observe.worker_process import WorkerProcess
from supervisor.pipeline.engine import Engine
from supervisor.reports.status_line import status_line
from supervisor.store.daemon_log import DaemonLog
from supervisor.store.database import is_damage
from supervisor.store.rows import Row, decode
from supervisor.store.salvage import salvage
from supervisor.store.summaries import Summaries

RECORDED_ON_REQUEST = (Trusted, Paused, Resumed, Installed, PhaseChanged, Tidied)

# In seconds.
SETTLE_TIMEOUT = 30.0
AGENT_AT_WORK = 2.0  # For this long after a hook, another is likely.
PAUSE_FOR_HOOKS = 0.025  # An import then pauses before each append, whose sync a decision would have to wait for.

logger = logging.getLogger(__name__)


class Operations:
    """Opens the log, builds the parts that work on it, and has one method for each operation of the protocol."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.worker = WorkerProcess()
        log, self.engine, self.summaries = _open_or_salvage(places, self.worker)
        self._log = log
        never_open(places.state.glob(f"{places.database.name}*"))
        self.lifetime = Lifetime(places)
        self.retention = Retention(self.engine, log)
        self.drift = DriftTracker(self.engine)
        hooks = HookHandler(self.engine, self.retention, Briefer(self.engine, self.drift).brief)
        self._intake = Intake(self.engine, log, self.retention, hooks)
        self._sessionless = hooks.sessionless
        self.spool = self._intake.spool
        self._checks = CheckIntake(self.engine, self.retention)
        self.engine.scanner.takeovers.inbox = self._checks
        self._live_sessions = LiveSessions(self.engine.sessions)
        self.restart_watcher = asyncio.Event()

        self._last_hook = -AGENT_AT_WORK
        self._pausing = asyncio.Lock()
        self._by_name: dict[str, Callable[[Request], Awaitable[bytes]]] = {
            "hook": self._hook,
            "ran": hooks.log_run,
            "status-line": self._status_line,
            "status": self._status,
            "overviews": self._overviews,
            "settle": self._settle,
            "record": self._record,
            "dismiss": self._dismiss,
            "trusted": self._trusted,
            "swept": self._swept,
            "drift": self._drift,
            "append": self._append,
            "instruct": self._instruct,
            "checked": self._checked,
            "collect": self._collect,
            "forget": self._forget,
            "read-back": self._read_back,
            "stop": self._stop,
        }

    async def handle(self, request: Request) -> bytes:
        """Return the body of the reply."""
        operation = self._by_name.get(request.operation)
        if operation is None:
            raise InvalidRequest(f"unknown operation `{request.operation}`; run `supervisor start` after an upgrade")
        try:
            return await operation(request)
        except Exception:
            with self.lifetime.stopping_on_damage():  # Entered only now, which saves each hook its cost.
                raise

    def reload_policy(self) -> None:
        """Read the user's policy for the shims, which need its `on_failure` just when they cannot ask us."""
        file = self.engine.policies.load(str(self.places.policy))
        if file.problem:
            logger.warning("%s", file.problem)
        prepare_replies(self.places, file.policy)

    async def update_summaries(self) -> None:
        """Return once the summaries count all that has happened so far."""
        self._log.store_leftovers()
        await self.spool.drain()
        goal = self.engine.log.position
        while self.summaries.position < goal and await self.summarise_a_step():
            await asyncio.sleep(0)

    async def summarise_a_step(self) -> bool:
        """Count the next few rows into the summaries, and return whether there were any."""
        await self.engine.sessions.wait_for_loads()
        async with self.retention.lending:
            return self.summaries.step()

    async def close(self) -> None:
        async with self.retention.lending:
            await self.engine.close()
            self.engine.log.close()
            open_any_again()

    async def _hook(self, request: Request) -> bytes:
        self._last_hook = time.monotonic()
        return await self._intake.answer(request)

    async def _status_line(self, request: Request) -> bytes:
        session = client_of(request).session_of(request.body)
        if not session:
            return status_line(None).encode()
        line = await self.engine.sessions.consult(session, status_line)
        return line.encode()

    async def _status(self, request: Request) -> bytes:
        pauses = self.engine.global_state.active_pauses(time.time())
        problem = self.engine.policies.load(str(self.places.policy)).problem
        status = DaemonStatus(
            pid=os.getpid(),
            version=__version__,
            started=self.lifetime.started,
            events=self.engine.log.position,
            pauses=[pause.model_dump(exclude={"agent"}) for pause in pauses],
            problem=problem,
            sessionless=dict(self._sessionless.counts),
        )
        return json.dumps(dataclasses.asdict(status)).encode()

    async def _overviews(self, request: Request) -> bytes:
        return await self._live_sessions.reply()

    async def _settle(self, request: Request) -> bytes:
        """Bring the log up to date. With a session's id as the body, redo its scans that a restart cut short."""
        await self.spool.drain()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(SETTLE_TIMEOUT):
                await self.engine.scanner.wait_until_idle()
                if request.body:
                    await self.engine.scanner.settle(request.body.decode(errors="replace"), survey_again=False)
        await self.update_summaries()
        return b""

    async def _record(self, request: Request) -> bytes:
        """Log an event outside any session. The body is its kind on one line, and then its JSON."""
        kind, _, fields = request.body.decode(errors="replace").partition("\n")
        event_type = EVENT_TYPES.get(kind)
        if event_type is None or event_type not in RECORDED_ON_REQUEST:
            raise InvalidRequest(f"`{kind}` events cannot be recorded on request")
        self.engine.record(decode(kind, event_type.version, fields))
        if kind == Installed.kind:
            self.restart_watcher.set()
        return b""

    async def _dismiss(self, request: Request) -> bytes:
        await self.spool.drain()
        return await log_dismissal(self.engine.sessions, request.body)

    async def _trusted(self, request: Request) -> bytes:
        """The body is a folder. Reply with the project that holds it if that is trusted, and else with nothing."""
        folder = os.fsdecode(request.body)
        return os.fsencode(self.engine.policies.trusted_project_at(folder, self.engine.home))

    async def _swept(self, request: Request) -> bytes:
        self.drift.note_sweep(**load_json(request.body))
        return b""

    async def _drift(self, request: Request) -> bytes:
        """The body is a project. Look for drift again, heal nothing, and reply with all that concerns it."""
        project = os.fsdecode(request.body)
        facts = self.engine.policies.facts_of(project, time.time())
        await asyncio.gather(self.drift.check_files(), self.drift.check_facts(project, facts, heal=False))
        return to_json(self.engine.global_state.drift_in(project))

    async def _append(self, request: Request) -> bytes:
        """Store rows that a command has made ready, an import's or a snapshot's. They come without positions."""
        if time.monotonic() - self._last_hook < AGENT_AT_WORK:
            async with self._pausing:  # One at a time, or the pauses of several processes would overlap.
                await asyncio.sleep(PAUSE_FOR_HOOKS)
        async with self.retention.lending:  # They are too many to be kept waiting in memory.
            self.engine.sessions.append_rows(Row(0, *columns) for columns in from_json(request.body))
        return b""

    async def _instruct(self, request: Request) -> bytes:
        """The body is a query of `supervisor check`. Reply with its next instruction. No command is run here."""
        return await self.worker.run(next_instruction, request.body, self.places)

    async def _checked(self, request: Request) -> bytes:
        """Store the session of one `supervisor check`. The body is its rows."""
        await self._checks.receive(request.body)
        return b""

    async def _collect(self, request: Request) -> bytes:
        """The body is a work tree. Store the results of `supervisor check` that wait there."""
        await self._checks.collect(os.fsdecode(request.body))
        return b""

    async def _forget(self, request: Request) -> bytes:
        """The body is a session's id. Reply with the files that may still hold some of it."""
        await self.spool.drain()
        return to_json(await self.retention.forget(request.body.decode()))

    async def _read_back(self, request: Request) -> bytes:
        """The body is the path of an export or an archive."""
        await self.update_summaries()
        return to_json(await self.retention.read_back(Path(os.fsdecode(request.body))))

    async def _stop(self, request: Request) -> bytes:
        self.lifetime.stopping.set()
        return b""


def _open_or_salvage(places: Places, worker: WorkerProcess) -> tuple[DaemonLog, Engine, Summaries]:
    try:
        return _open(places, worker)
    except Exception as error:
        if not is_damage(error):
            raise
    places.damaged.touch()
    return _open(places, worker)


def _open(places: Places, worker: WorkerProcess) -> tuple[DaemonLog, Engine, Summaries]:
    """Damage may show only at the first reads, which the engine and the summaries make."""
    if places.damaged.exists():
        kept_in = salvage(places.database, places.backups)
        places.damaged.unlink()
        logger.error("The log was damaged. It is kept in %s, and what could be read of it is in use.", kept_in)
    log = DaemonLog.at(places.database)
    try:
        engine = Engine(places, log, worker, home=Path.home(), hook_files=hook_files_of_all_clients)
        return log, engine, Summaries(log)
    except Exception:
        log.close()
        raise

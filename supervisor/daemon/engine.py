"""The one way through: adapter, observers, log, folds, gates, and back."""

import os
import sqlite3
import time
from pathlib import Path

from supervisor import __version__
from supervisor.clients import CLIENTS
from supervisor.clients.base import BadPayload, Client, Speech
from supervisor.daemon.drifts import Drifts
from supervisor.daemon.greeter import Greeter
from supervisor.daemon.keeper import Keeper
from supervisor.daemon.protocol import Invalid, Request
from supervisor.daemon.sessions import Sessions
from supervisor.daemon.surveyor import Surveyor
from supervisor.events import (
    GLOBAL,
    SILENCE,
    AgentStarted,
    Compacted,
    ContextSeen,
    Decision,
    Event,
    Gap,
    Origin,
    Record,
    SessionStarted,
)
from supervisor.events.activity import Activity
from supervisor.files.places import SHIM_LINK, Places
from supervisor.observe.observer import Witness
from supervisor.observe.policies import Policies
from supervisor.observe.world import Disk
from supervisor.policy.models import PROJECT_POLICY
from supervisor.state.session import Session
from supervisor.state.settings import Settings
from supervisor.store.log import AlreadyLogged, Log
from supervisor.store.rows import encode
from supervisor.work.observer import work_events


def client_of(request: Request) -> Client:
    name = request.fields.get("client", "")
    if name not in CLIENTS:
        raise Invalid(f"unknown client `{name}`. Name one of: {', '.join(CLIENTS)}.")
    return CLIENTS[name]


def either_way(paths: list[Path], world: Disk) -> tuple[str, ...]:
    """A link is deleted by its own name, and written through by its target's."""
    named = (f"{world.canonical(str(path.parent))}/{path.name}" for path in paths)
    return tuple(dict.fromkeys(path for name in named for path in (name, world.canonical(name))))


def is_stale(context: ContextSeen) -> bool:
    """From before an upgrade, or from an import."""
    return context.by != __version__ or not context.own_state


class Engine:
    def __init__(self, places: Places, log: Log) -> None:
        self.places, self.log = places, log
        self.home = str(Path.home().resolve())
        self.settings = Settings.after(log.records(GLOBAL))
        self.policies = Policies(places.policy, self.settings, self.record)
        self.sessions = Sessions(log)
        self.surveyor = Surveyor(self.sessions, self.home)
        self.drifts = Drifts(places, self.settings, self.record, self.surveyor)
        self.greeter = Greeter(places, self.sessions, self.drifts)
        self.keeper = Keeper(places, self.sessions, self.record)
        self.unlogged: set[str] = set()  # Sessions with an event that we could not store, nor maybe the shim.

    def record(self, event: Event) -> None:
        """Log an event that belongs to no session."""
        self.log.append([encode(GLOBAL, Record(self.log.position + 1, time.time(), "live", event))])
        self.settings.fold(event)

    async def answer(self, request: Request) -> bytes:
        client = client_of(request)
        try:
            activity = await self.parse(client, request, "live")
            if not self.admits(activity):
                return b""
            event, verdict = await self.judge(client, activity, request)
        except AlreadyLogged:  # The shim gave up waiting, and its copy has come in from the spool.
            return b""
        return b"" if event is None or verdict is SILENCE else client.reply(activity, Speech.of(verdict, event))

    def admits(self, activity: Activity) -> bool:
        settings = self.policies.own().log
        folders = (activity.cwd, os.path.realpath(activity.cwd)) if settings.exclude and activity.cwd else ()
        return self.keeper.admits(activity.session, any(settings.excludes(each, self.home) for each in folders))

    async def judge(self, client: Client, activity: Activity, request: Request) -> tuple[Event | None, Decision]:
        session, now = activity.session, time.time()
        state = await self.sessions.state(session)
        if session in self.unlogged:
            self.sessions.append(session, [Gap(cause="the disk took no more")], now)
            self.unlogged.discard(session)
        found = self.observe(client, activity, request, state, now, "live")
        if not found:
            return None, SILENCE
        if needs := self.surveyor.needs(state, found):
            seen = await self.surveyor.supply(session, needs)
            state, now = await self.sessions.state(session), time.time()
            found = seen + self.observe(client, activity, request, state, now, "live")
        if type(found[-1]) in (SessionStarted, Compacted, AgentStarted):
            found[-1:-1] = await self.greeter.greet(session, state, found[-1])
            state, now = await self.sessions.state(session), time.time()
        found[-1] = self.surveyor.with_company(state, found[-1], now)
        took_us = max(round((time.time() - (request.sent_at or now)) * 1e6), 0)
        verdict = self.sessions.append(session, found, now, gated=True, id=request.fields.get("id"), took_us=took_us)
        self.surveyor.follow_up(session, state, found)
        return found[-1], verdict

    async def catch_up(self, request: Request) -> None:
        """Log a spooled request. Its moment has passed, so no gate hears of it."""
        client, id = client_of(request), request.fields.get("id")
        if id and self.log.logged_among([id]):
            return
        activity, then = await self.parse(client, request, "spool"), request.sent_at or time.time()
        if not self.admits(activity):
            return
        try:
            state = await self.sessions.state(activity.session)
            found = self.observe(client, activity, request, state, then, "spool")
            self.sessions.append(activity.session, found, then, "spool", id=id)
        except sqlite3.DatabaseError:  # It stays in the spool.
            raise
        except Exception as error:
            await self.note_gap(activity.session, f"an event could not be logged ({type(error).__name__})", request)
            raise Invalid(repr(error)) from error

    async def parse(self, client: Client, request: Request, origin: Origin) -> Activity:
        try:
            return client.parse(request.body, request.fields)
        except BadPayload as error:
            if error.session:
                cause = "a payload was too large to keep" if origin == "spool" else "a payload could not be read"
                await self.note_gap(error.session, cause, request)
            raise Invalid(str(error)) from None

    async def note_gap(self, session: str, cause: str, request: Request) -> None:
        await self.sessions.state(session)
        self.sessions.append(session, [Gap(cause=cause)], request.sent_at or time.time(), id=request.fields.get("id"))

    def observe(
        self, client: Client, activity: Activity, request: Request, state: Session, now: float, origin: Origin
    ) -> list[Event]:
        """The context and the policy are logged first, since they decide what there is to look at."""
        known = state.context
        world = Disk(self.home, known.project, None if origin == "live" else now)
        world.copies, world.sources = self.settings.copies, self.settings.sources
        cwd = world.canonical(activity.cwd) if activity.cwd else ""
        project = world.project = (cwd and world.tree_of(cwd)) or known.project or cwd
        unattended = activity.unattended or request.fields.get("SUPERVISOR_UNATTENDED", "0") not in ("0", "false")
        news: list[Event] = []
        if (client.name, project, unattended) != (known.client, known.project, known.unattended) or is_stale(known):
            news.append(self.context(client, project, unattended, world))
        in_force = self.policies.in_force(project, now)
        if in_force is not state.in_force and in_force != state.in_force:
            news.append(in_force)
        self.sessions.append(activity.session, news, now, origin)
        found = self.policies.own().log.kept(Witness(world, state, activity, now).observe())
        if found and origin == "live":
            harnesses = client.harness_folders(project) if activity.agent else []
            found[-1:-1] = work_events(found, activity, state, world, harnesses)
        return found

    def context(self, client: Client, project: str, unattended: bool, world: Disk) -> ContextSeen:
        settings = [self.places.policy, Path(project or "/", PROJECT_POLICY), Path(self.home, SHIM_LINK).parent]
        return ContextSeen(
            client=client.name,
            by=__version__,
            project=project,
            home=self.home,
            unattended=unattended,
            can_ask=client.can_ask,
            question_tool=client.question_tool,
            own_state=world.canonical(str(self.places.state)),
            own_settings=either_way(settings, world),
            own_hooks=either_way(client.settings_files(project), world),
        )

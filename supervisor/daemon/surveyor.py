"""Slow observations: started after a reply, and waited for only by a decision that rests on them."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any

from supervisor import events
from supervisor.daemon.sessions import Sessions
from supervisor.events import CallEnded, Event, FileSeen, TreeScanned
from supervisor.evidence.debt import owed
from supervisor.gates.base import Needs
from supervisor.gates.decide import needs_of
from supervisor.observe import git
from supervisor.observe.attribution import edits_among, has_commit, overlaps, window_of
from supervisor.observe.scans import Difference, differences
from supervisor.observe.trees import describe_project, describe_tree
from supervisor.observe.worker import Worker, WorkerError
from supervisor.observe.world import Disk
from supervisor.state.session import Session
from supervisor.store.queries import checks_that_passed
from supervisor.text.file_kinds import kind_of
from supervisor.text.paths import inside, upwards

DEADLINE = 2.5  # Seconds, within the shim's three.
MAX_PATHS = 500
MAX_TREES = 4
logger = logging.getLogger(__name__)


class Surveyor:
    def __init__(self, sessions: Sessions, home: str) -> None:
        self.sessions, self.home, self.worker = sessions, home, Worker()
        self.jobs: dict[tuple[str, str], asyncio.Task[None]] = {}  # By kind and subject.

    def job(self, kind: str, subject: str, work: Callable[[str], Coroutine[Any, Any, None]]) -> asyncio.Task[None]:
        """One of a kind at a time for each subject."""
        key = (kind, subject)
        if key not in self.jobs or self.jobs[key].done():
            self.jobs[key] = asyncio.create_task(work(subject))
            self.jobs[key].add_done_callback(partial(self.finished, key))
        return self.jobs[key]

    def finished(self, key: tuple[str, str], task: asyncio.Task[None]) -> None:
        if self.jobs.get(key) is task:
            del self.jobs[key]
        if not task.cancelled() and (error := task.exception()):
            logger.warning("The %s of %s failed: %r", *key, error)

    # Before a decision

    def needs(self, state: Session, found: Sequence[Event]) -> Needs | None:
        needs = needs_of(state.policy, state, found[-1])
        if needs is None and state.calls.unscanned:
            # A file that is not as we last saw it may have been changed by this session's own last command.
            for seen in (event for event in found if isinstance(event, FileSeen)):
                known = state.reads.of(found[-1].agent, seen.path) or state.files.get(seen.path)
                if known and known.digest != seen.digest:
                    return Needs(edits=True)
        return needs

    async def supply(self, session: str, needs: Needs) -> list[Event]:
        """What git says of the trees that a decision needs. Past the deadline it is made on what we have."""
        seen: list[Event] = []
        try:
            async with asyncio.timeout(DEADLINE):
                if needs.edits:
                    await self.settle(session)
                state = await self.sessions.state(session)
                disk = Disk(self.home, state.context.project)
                trees = [tree for tree in dict.fromkeys(map(disk.tree_of, needs.trees)) if git.is_repository(tree)]
                of_interest = [*needs.paths, *needs.written, *state.edits.changes]
                for tree in trees[:MAX_TREES]:
                    if about_to_change := [path for path in needs.written if inside(os.path.dirname(path), tree)]:
                        seen.append(await self.look_at_project(tree, about_to_change[:MAX_PATHS]))
                    seen.append(await self.worker.run(describe_tree, tree, of_interest, self.home))
        except (TimeoutError, WorkerError) as error:
            logger.warning("Deciding in session %s without a full look at its tree: %r", session, error)
        return seen

    async def settle(self, session: str, afresh: bool = True) -> None:
        """Bring a session's edits up to date. With `afresh`, look again at each project in which it has a debt."""
        if (await self.sessions.state(session)).calls.unscanned:
            await asyncio.wait([self.job("scan", session, self.scan)])
        if under_way := self.jobs.get(("survey", session)):
            await asyncio.wait([under_way])
        state = await self.sessions.state(session)
        if state.last_origin == "import" or not state.edits.changes:
            return
        if unasked(state) or (afresh and ((debt := owed(state)).unverified or debt.red)):
            await asyncio.wait([self.job("survey", session, self.survey)])

    def with_company(self, state: Session, event: Event, now: float) -> Event:
        """Note the trees in which another session was at work during a call, so that no replay needs its rows."""
        if not isinstance(event, CallEnded) or not event.scan or not (call := state.calls.open.get(event.call)):
            return event
        others = [other for other in self.sessions.live.values() if other is not state]
        start, _ = window_of(call.began, now, event.seconds)
        shared = tuple(tree for tree in event.scan if any(overlaps(other, tree, start, now) for other in others))
        return event.model_copy(update={"shared": shared}) if shared else event

    # After a reply

    def follow_up(self, session: str, state: Session, found: Sequence[Event]) -> None:
        if state.calls.unscanned:
            self.job("scan", session, self.scan)
        elif any(isinstance(event, events.FileEdited) for event in found) and unasked(state):
            self.job("survey", session, self.survey)
        elif isinstance(found[-1], events.Prompted) and state.context.project:
            self.job("baseline", state.context.project, self.baseline)

    async def baseline(self, project: str) -> None:
        """What the user changed between turns is seen now, before a command can be taken for its cause."""
        if Disk(self.home, project).tree_of(project) == project:
            await self.worker.run(differences, project, 0, 0, False)

    async def scan(self, session: str) -> None:
        while call := next(iter((await self.sessions.state(session)).calls.unscanned.values()), None):
            assert call.end
            found: list[Difference] = []
            complete, window = True, window_of(call.began, call.ended, call.end.seconds)
            for tree in call.end.scan[:MAX_TREES]:
                try:
                    found += await self.worker.run(differences, tree, *window, has_commit(call))
                except WorkerError as error:
                    logger.warning("Could not scan %s: %s", tree, error)
                    complete &= not os.path.isdir(tree)
            state = await self.sessions.state(session)
            scanned = TreeScanned(agent=call.event.agent, call=call.event.call, complete=complete)
            self.sessions.append(session, [*edits_among(found, call, state), scanned], state.time)
        if unasked(await self.sessions.state(session)):
            self.job("survey", session, self.survey)

    async def survey(self, session: str) -> None:
        """Which of the edited files git ignores, and which checks their packages have."""
        state = await self.sessions.state(session)
        by_tree: dict[str, list[str]] = {}
        for path in dict.fromkeys([*unasked(state), *owed(state).unverified][:MAX_PATHS]):
            by_tree.setdefault(state.edits.changes[path].tree, []).append(path)
        for run in state.checks.red:
            by_tree.setdefault(run.check.tree, [])
        for tree, paths in by_tree.items():
            if not tree or (not paths and os.path.isdir(tree)):
                continue
            seen = await self.look_at_project(tree, paths)
            self.sessions.append(session, [seen], (await self.sessions.state(session)).time)

    async def look_at_project(self, tree: str, paths: list[str]) -> events.ProjectSeen:
        seen = await self.worker.run(describe_project, tree, paths, self.home)
        folders = {folder for path in paths for folder in upwards(os.path.dirname(path)) if inside(folder, tree)}
        remembered = checks_that_passed(self.sessions.log, list(folders)[:MAX_PATHS])
        return seen.model_copy(update={"checks": (*remembered, *seen.checks)})

    async def idle(self) -> None:
        while pending := [
            task for (kind, _), task in self.jobs.items() if kind in ("scan", "survey") and not task.done()
        ]:
            await asyncio.wait(pending)

    async def close(self) -> None:
        """A scan that is cut short is taken up again when its session is next heard of."""
        for task in self.jobs.values():
            task.cancel()
        await self.worker.close()


def unasked(state: Session) -> list[str]:
    changes = (change for change in state.edits.changes.values() if change.ignored is None)
    return [change.path for change in changes if kind_of(change.path) != "prose"]

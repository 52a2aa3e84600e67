"""The slow observations. They start after a reply, and only a decision that rests on them waits for them.

There are three kinds of job:

- A **scan** finds the files that a command changed without naming them, as a script or a formatter does.
- A **survey** asks which of a session's edited files git ignores, and which checks their packages have.
- A **snapshot** is taken of a project when the user has spoken, so that their changes are not put down to a command.

The work itself is done in the worker. What scans and surveys find is logged into the session.
"""

import asyncio
import logging
import os
from functools import partial

from supervisor.events import Event, FileEdited, ProjectSeen, Prompted, TreeScanned
from supervisor.evidence.debt import owed
from supervisor.gates.base import Needs
from supervisor.observe import git, scans
from supervisor.observe.attribution import edits_among, may_have_committed, window_of
from supervisor.observe.observation import Observation
from supervisor.observe.trees import describe_project, describe_tree
from supervisor.observe.worker import Worker, WorkerError
from supervisor.observe.world import Disk
from supervisor.pipeline.jobs import Jobs
from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.runners.file_kinds import kind_of
from supervisor.state.calls import Call
from supervisor.state.session import Session
from supervisor.store.queries import checks_that_passed
from supervisor.text.paths import inside, upwards

SCAN = "scan"
SURVEY = "survey"
SNAPSHOT = "snapshot"

DEADLINE = 2.5  # Seconds that a decision may wait, within the shim's three.
MAX_PATHS = 500  # Of one survey.
MAX_TREES = 4  # Of one call or one decision.

logger = logging.getLogger(__name__)


class Scanner:
    """Starts the slow observations of each session, and waits for them where that is needed."""

    def __init__(self, sessions: LoggedSessions, jobs: Jobs, worker: Worker, home: str) -> None:
        self._sessions = sessions
        self._jobs = jobs
        self._worker = worker
        self._home = home

    def follow_up(self, session: str, observation: Observation, state: Session) -> None:
        """Start whatever job the events that were just committed call for."""
        project = state.context.project
        if state.calls.awaiting_scan:
            self._start_scan(session)
        elif any(isinstance(event, FileEdited) for event in observation.evidence) and _unsurveyed_files(state):
            self._start_survey(session)
        elif isinstance(observation.subject, Prompted) and project:
            self._jobs.start(SNAPSHOT, project, partial(self._refresh_snapshot, project))

    async def gather_evidence(self, session: str, needs: Needs) -> list[Event]:
        """Wait for what a decision needs, and return what git says. Past the deadline, it is made on what we have."""
        evidence: list[Event] = []
        try:
            async with asyncio.timeout(DEADLINE):
                if needs.edits:
                    await self.settle(session, survey_again=True)
                state = await self._sessions.state(session)
                of_interest = [*needs.paths, *needs.written, *state.edits.changes]
                for tree in self._repositories_of(needs.trees, state.context.project):
                    about_to_change = [path for path in needs.written if inside(os.path.dirname(path), tree)]
                    if about_to_change:
                        evidence.append(await self._describe_project(tree, about_to_change[:MAX_PATHS]))
                    evidence.append(await self._worker.run(describe_tree, tree, of_interest, self._home))
        except (TimeoutError, WorkerError) as error:
            logger.warning("Deciding in session %s without a full look at its tree: %r", session, error)
        return evidence

    async def settle(self, session: str, *, survey_again: bool) -> None:
        """Bring the log's account of a session's edits up to date.

        With `survey_again`, look anew at each project in which it has a debt: that may have gained a check, or be gone.
        """
        # `asyncio.wait`, unlike a bare `await`, leaves a job running when our caller gives up at its deadline.
        state = await self._sessions.state(session)
        if state.calls.awaiting_scan:
            await asyncio.wait([self._start_scan(session)])
        survey = self._jobs.under_way(SURVEY, session)
        if survey:
            await asyncio.wait([survey])

        state = await self._sessions.state(session)
        if state.last_origin == "import" or not state.edits.changes:
            return
        if _unsurveyed_files(state) or (survey_again and _has_debt(state)):
            await asyncio.wait([self._start_survey(session)])

    async def wait_until_idle(self) -> None:
        """Wait until no session has a scan or a survey under way."""
        await self._jobs.wait_for(SCAN, SURVEY)

    def _start_scan(self, session: str) -> asyncio.Task[None]:
        return self._jobs.start(SCAN, session, partial(self._scan, session))

    def _start_survey(self, session: str) -> asyncio.Task[None]:
        return self._jobs.start(SURVEY, session, partial(self._survey, session))

    def _repositories_of(self, folders: tuple[str, ...], project: str) -> list[str]:
        disk = Disk(self._home, project)
        trees = dict.fromkeys(disk.tree_of(folder) for folder in folders)
        return [tree for tree in trees if git.is_repository(tree)][:MAX_TREES]

    async def _refresh_snapshot(self, project: str) -> None:
        if Disk(self._home, project).tree_of(project) == project:
            await self._worker.run(scans.refresh_snapshot, project)

    async def _scan(self, session: str) -> None:
        """Scan for each call that awaits it, the oldest first. More may come meanwhile."""
        state = await self._sessions.state(session)
        while state.calls.awaiting_scan:
            oldest = next(iter(state.calls.awaiting_scan.values()))
            await self._scan_call(session, oldest)
            state = await self._sessions.state(session)
        if _unsurveyed_files(state):
            self._start_survey(session)

    async def _scan_call(self, session: str, call: Call) -> None:
        assert call.end
        window = window_of(began=call.began, ended=call.ended, seconds=call.end.seconds)
        differences: list[scans.Difference] = []
        complete = True
        for tree in call.end.scan[:MAX_TREES]:
            try:
                differences += await self._worker.run(
                    scans.scan, tree, window, may_have_committed=may_have_committed(call)
                )
            except WorkerError as error:
                logger.warning("Could not scan %s: %s", tree, error)
                if os.path.isdir(tree):  # In a tree that is gone, there is nothing to miss.
                    complete = False

        state = await self._sessions.state(session)
        edits = edits_among(differences, call, window, state)
        scanned = TreeScanned(agent=call.event.agent, call=call.event.call, complete=complete)
        self._sessions.append(session, [*edits, scanned], state.time)

    async def _survey(self, session: str) -> None:
        state = await self._sessions.state(session)
        paths = [*_unsurveyed_files(state), *owed(state).unverified][:MAX_PATHS]
        paths_by_tree: dict[str, list[str]] = {}
        for path in dict.fromkeys(paths):
            paths_by_tree.setdefault(state.edits.changes[path].tree, []).append(path)
        for run in state.checks.red:  # Its tree may have been a scratch one that is gone by now.
            paths_by_tree.setdefault(run.check.tree, [])

        for tree, paths_in_tree in paths_by_tree.items():
            if tree and (paths_in_tree or not os.path.isdir(tree)):
                project_seen = await self._describe_project(tree, paths_in_tree)
                state = await self._sessions.state(session)
                self._sessions.append(session, [project_seen], state.time)

    async def _describe_project(self, tree: str, paths: list[str]) -> ProjectSeen:
        """Put the checks that have passed there in any session before those that the project's files declare."""
        project_seen = await self._worker.run(describe_project, tree, paths, self._home)
        folders: set[str] = set()
        for path in paths:
            folders.update(folder for folder in upwards(os.path.dirname(path)) if inside(folder, tree))
        proven = checks_that_passed(self._sessions.log, list(folders)[:MAX_PATHS])
        return project_seen.model_copy(update={"checks": (*proven, *project_seen.checks)})


def _unsurveyed_files(state: Session) -> list[str]:
    changes = state.edits.changes.values()
    return [change.path for change in changes if change.ignored is None and kind_of(change.path) != "prose"]


def _has_debt(state: Session) -> bool:
    debt = owed(state)
    return bool(debt.unverified or debt.red)

"""The slow observations. They start after a reply, and only a decision that rests on them waits for them.

There are three kinds of job:

- A **scan** finds the files that a command changed without naming them, as a script or a formatter does.
- A **survey** finds out what the edits changed, and which tests and checks can see them (`surveys`).
- A **snapshot** is taken of a project when the user has spoken, so that their changes are not put down to a command.

The work itself is done in the worker. What scans and surveys find is logged into the session.
"""

import asyncio
import logging
import os
from functools import partial

from supervisor import __version__
from supervisor.events import CheckRan, Event, FileEdited, Prompted, TreeScanned
from supervisor.evidence.questions import MAX_FILES, questions_about_hook
from supervisor.gates.base import Needs
from supervisor.observe import git, scans
from supervisor.observe.attribution import edits_among, may_have_committed, window_of
from supervisor.observe.observation import Observation
from supervisor.observe.trees import describe_tree
from supervisor.observe.worker import Worker, WorkerError
from supervisor.observe.world import Disk
from supervisor.pipeline.jobs import Jobs
from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.pipeline.surveys import Surveys, has_open_questions
from supervisor.state.calls import Call
from supervisor.state.session import Session
from supervisor.text.paths import inside

SCAN = "scan"
SURVEY = "survey"
SECOND_LOOK = "second look"  # A survey of what a session owes, just before a decision.
SNAPSHOT = "snapshot"

DEADLINE = 2.5  # Seconds that a decision may wait, within the shim's three.
MAX_TREES = 4  # Of one call or one decision.

logger = logging.getLogger(__name__)


class Scanner:
    """Starts the slow observations of each session, and waits for them where that is needed."""

    def __init__(self, sessions: LoggedSessions, jobs: Jobs, worker: Worker, home: str) -> None:
        self._sessions = sessions
        self._jobs = jobs
        self._worker = worker
        self._home = home
        self._surveys = Surveys(sessions, worker, home)

    def follow_up(self, session: str, observation: Observation, state: Session) -> None:
        """Start whatever job the events that were just committed call for."""
        project = state.context.project
        if state.calls.awaiting_scan:
            self._start_scan(session)
        elif state.edits.changes and any(isinstance(event, FileEdited | CheckRan) for event in observation.evidence):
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
                if needs.checks:
                    await self._surveys.foresee(session, needs.checks)
                state = await self._sessions.state(session)
                of_interest = [*needs.paths, *needs.written, *state.edits.changes]
                for tree in self._repositories_of(needs.trees, state.context.project):
                    about_to_change = [path for path in needs.written if inside(os.path.dirname(path), tree)]
                    if about_to_change:
                        evidence.append(await self._surveys.describe_project(tree, about_to_change[:MAX_FILES]))
                    tree_seen = await self._worker.run(describe_tree, tree, of_interest, self._home)
                    evidence.append(tree_seen)
                    if needs.commit:
                        questions = questions_about_hook(state, needs.commit, tree_seen.hook_steps)
                        await self._surveys.foresee(session, questions)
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
        # To read a session of an earlier version must not add today's files to it. Its next hook brings it up to date.
        if state.last_origin == "import" or state.context.by != __version__ or not state.edits.changes:
            return
        if has_open_questions(state):
            await asyncio.wait([self._start_survey(session)])
        if survey_again:
            look_again = partial(self._surveys.look_again_at_debt, session)
            await asyncio.wait([self._jobs.start(SECOND_LOOK, session, look_again)])

    async def wait_until_idle(self) -> None:
        """Wait until no session has a scan or a survey under way."""
        await self._jobs.wait_for(SCAN, SURVEY)

    def _start_scan(self, session: str) -> asyncio.Task[None]:
        return self._jobs.start(SCAN, session, partial(self._scan, session))

    def _start_survey(self, session: str) -> asyncio.Task[None]:
        return self._jobs.start(SURVEY, session, partial(self._surveys.answer_open_questions, session))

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
        if state.edits.changes:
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

"""The slow observations. They start after a reply, and only a decision that rests on them waits for them.

There are four kinds of job:

- A **scan** finds the files that a command changed without naming them, as a script or a formatter does.
- A **survey** finds out what the edits changed, and which tests and checks can see them (`surveys`).
- A **snapshot** is taken of a project when the user has spoken, so that their changes are not put down to a command.
- A **takeover** logs the runs of `supervisor check` into a session (`takeover`).

The work itself is done in the worker. What scans and surveys find is logged into the session.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial

from supervisor import __version__
from supervisor.events import CheckRan, Event, FileEdited, LookFailed, Prompted, Sought, TreeScanned, TreeSeen
from supervisor.evidence.questions import MAX_FILES, questions_about_hook
from supervisor.files.places import Places
from supervisor.gates.base import Needs
from supervisor.observe import git, scans
from supervisor.observe.attribution import MAX_EDITS, edits_among, may_have_committed
from supervisor.observe.observation import Observation
from supervisor.observe.obstacles import Obstructed, look_at
from supervisor.observe.trees import describe_tree
from supervisor.observe.worker import Worker
from supervisor.observe.world import Disk
from supervisor.pipeline.deadline import Deadline
from supervisor.pipeline.jobs import Jobs
from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.pipeline.publications import look_at_publications
from supervisor.pipeline.stakes import look_at_stakes
from supervisor.pipeline.surveys import Surveys, has_open_questions
from supervisor.pipeline.takeover import Takeovers, is_idle_in, may_follow_a_check
from supervisor.proof.outgoing import Publisher
from supervisor.state.calls import Call
from supervisor.state.session import Session
from supervisor.text.paths import inside

SCAN = "scan"
SURVEY = "survey"
SECOND_LOOK = "second look"  # A survey of what a session owes, just before a decision.
SNAPSHOT = "snapshot"
TAKEOVER = "takeover"

MAX_TREES = 4  # Of one call or one decision.
SHIM_EXIT_SECONDS = 0.002


async def _after_the_reply(job: Callable[[], Awaitable[None]]) -> None:
    """The client waits until the shim has ended, so a job leaves it the processor for that long."""
    await asyncio.sleep(SHIM_EXIT_SECONDS)
    await job()


class Scanner:
    """Starts the slow observations of each session, and waits for them where that is needed."""

    def __init__(self, sessions: LoggedSessions, jobs: Jobs, worker: Worker, home: str, places: Places) -> None:
        self._sessions = sessions
        self._jobs = jobs
        self._worker = worker
        self._home = home
        self._places = places
        self._surveys = Surveys(sessions, worker, home)
        self.takeovers = Takeovers(sessions, worker)
        self._prompted_sessions: set[str] = set()  # Any other began its turn before this daemon, and has no snapshot.
        self._failed_snapshots: dict[str, Obstructed] = {}  # By project.

    def follow_up(self, session: str, observation: Observation, state: Session) -> None:
        """Start whatever job the events that were just committed call for."""
        project = state.context.project
        if isinstance(observation.subject, Prompted):
            self._prompted_sessions.add(session)
        if state.calls.awaiting_scan:
            self._jobs.start(SCAN, session, partial(_after_the_reply, partial(self._scan, session)))
        elif state.edits.changes and any(isinstance(event, FileEdited | CheckRan) for event in observation.evidence):
            survey = partial(self._survey, session, self._surveys.answer_open_questions)
            self._jobs.start(SURVEY, session, partial(_after_the_reply, survey))
        elif isinstance(observation.subject, Prompted) and project:
            self._jobs.start(SNAPSHOT, project, partial(self._refresh_snapshot, project))
        if may_follow_a_check(observation.subject, state):
            self._jobs.start(TAKEOVER, session, partial(_after_the_reply, partial(self._take_over_news, session)))

    def announce_check(self, tree: str) -> None:
        """Have the sessions in memory take over a check that was just stored, before the tree changes again."""
        for session, state in self._sessions.loaded.items():
            if is_idle_in(state, tree):
                self._jobs.start(TAKEOVER, session, partial(self._take_over_news, session))

    async def gather_evidence(self, session: str, needs: Needs, deadline: Deadline) -> list[Event]:
        """Wait for what a decision needs. What is not in by the deadline is returned as a failed look."""
        state = await self._sessions.state(session)
        evidence: list[Event] = []
        waits: dict[asyncio.Task[None], Sought] = {}
        if needs.hazards:
            stakes = look_at_stakes(self._worker, self._sessions, state, needs.hazards, evidence)
            waits[asyncio.create_task(stakes)] = "unsaved"
        if needs.edits or needs.checks or needs.trees:
            waits[asyncio.create_task(self._catch_up(session, needs, evidence))] = "answers"
        if needs.publications:
            waits[asyncio.create_task(self._look_up_commits(session, needs, evidence))] = "commits"
        if waits:
            await asyncio.wait(waits, timeout=deadline.seconds_left())

        for task, sought in waits.items():
            place = state.context.project
            if sought == "unsaved":
                place = needs.hazards[0].place
            if task.cancel():
                evidence.append(LookFailed(sought=sought, place=place, obstacle="slow"))
            elif isinstance(error := task.exception(), Obstructed):
                evidence.append(error.as_event(sought))
            elif error:
                evidence.append(Obstructed(place, "fault", repr(error)).as_event(sought))
        failures = [event for event in evidence if isinstance(event, LookFailed) and event.sought == "answers"]
        if failures and needs.trees and not any(isinstance(event, TreeSeen) for event in evidence):
            evidence.append(failures[0].model_copy(update={"sought": "status"}))
        return evidence

    async def _catch_up(self, session: str, needs: Needs, evidence: list[Event]) -> None:
        """Bring the log up to date, and add to `evidence` what git says."""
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
            tree_seen = await look_at(self._worker, tree, describe_tree, tree, of_interest, self._home)
            evidence.append(tree_seen)
            if needs.commit:
                await self._surveys.foresee(session, questions_about_hook(state, needs.commit, tree_seen.hook_steps))

    async def _look_up_commits(self, session: str, needs: Needs, evidence: list[Event]) -> None:
        """The evidence is read from the log, so the session's scans must be in first."""
        await self.settle(session, survey_again=False)
        state = await self._sessions.state(session)
        publisher = Publisher(session, changed=frozenset(state.edits.changes), home=self._home)
        await look_at_publications(self._worker, self._places, publisher, needs.publications, evidence)

    async def settle(self, session: str, *, survey_again: bool) -> None:
        """Bring the log's account of a session's edits and checks up to date.

        With `survey_again`, look anew at each project in which it has a debt: that may have gained a check, or be gone.
        """
        # `asyncio.wait`, unlike a bare `await`, leaves a job running when our caller gives up at its deadline.
        is_surveyed = await self._settle_edits(session)
        if takeover := self._jobs.under_way(TAKEOVER, session):  # It may have looked before the last check came in.
            await asyncio.wait([takeover])
        state = await self._sessions.state(session)
        if self.takeovers.has_news(state) or self.takeovers.has_earlier_checks(state):
            await asyncio.wait([self._jobs.start(TAKEOVER, session, partial(self._take_over, session))])
        if is_surveyed and survey_again:
            look_again = partial(self._survey, session, self._surveys.look_again_at_debt)
            await asyncio.wait([self._jobs.start(SECOND_LOOK, session, look_again)])

    async def wait_until_idle(self) -> None:
        """Wait until no session has a scan, a survey or a takeover under way."""
        await self._jobs.wait_for(SCAN, SURVEY, TAKEOVER)

    async def _settle_edits(self, session: str) -> bool:
        """Finish a session's scans and surveys. Return whether it has changes that may be surveyed."""
        state = await self._sessions.state(session)
        if state.calls.awaiting_scan:
            await asyncio.wait([self._start_scan(session)])
        survey = self._jobs.under_way(SURVEY, session)
        if survey:
            await asyncio.wait([survey])

        state = await self._sessions.state(session)
        # To read a session of an earlier version must not add today's files to it. Its next hook brings it up to date.
        if state.last_origin == "import" or state.context.by != __version__ or not state.edits.changes:
            return False
        if await self._sessions.consult(session, has_open_questions):
            await asyncio.wait([self._start_survey(session)])
        return True

    async def _take_over_news(self, session: str) -> None:
        if self.takeovers.has_news(await self._sessions.state(session)):
            await self._settle_edits(session)
            await self._take_over(session)

    async def _take_over(self, session: str) -> None:
        await self._survey(session, partial(self.takeovers.take_over, survey=partial(self._settle_edits, session)))

    def _start_scan(self, session: str) -> asyncio.Task[None]:
        return self._jobs.start(SCAN, session, partial(self._scan, session))

    def _start_survey(self, session: str) -> asyncio.Task[None]:
        return self._jobs.start(SURVEY, session, partial(self._survey, session, self._surveys.answer_open_questions))

    def _repositories_of(self, folders: tuple[str, ...], project: str) -> list[str]:
        disk = Disk(self._home, project)
        trees = dict.fromkeys(disk.tree_of(folder) for folder in folders)
        return [tree for tree in trees if git.is_repository(tree)][:MAX_TREES]

    async def _refresh_snapshot(self, project: str) -> None:
        if Disk(self._home, project).tree_of(project) != project:
            return
        try:
            await look_at(self._worker, project, scans.refresh_snapshot, project)
            self._failed_snapshots.pop(project, None)
        except Obstructed as obstructed:
            self._failed_snapshots[project] = obstructed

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
        window = call.window
        differences: list[scans.Difference] = []
        obstacles = [
            Obstructed(tree, "crowded", "one call reached too many trees") for tree in call.end.scan[MAX_TREES:]
        ]
        snapshot_was_lost = session not in self._prompted_sessions
        for tree in call.end.scan[:MAX_TREES]:
            if snapshot := self._jobs.under_way(SNAPSHOT, tree):
                await asyncio.wait([snapshot])
            if tree in self._failed_snapshots:
                obstacles.append(self._failed_snapshots[tree])
                snapshot_was_lost = True
            try:
                scan = await look_at(
                    self._worker, tree, scans.scan, tree, window, may_have_committed=may_have_committed(call)
                )
                differences += scan.differences
                obstacles += scan.obstacles
            except Obstructed as obstructed:
                if os.path.lexists(tree):  # In a tree that is gone, there is nothing to miss.
                    obstacles.append(obstructed)

        state = await self._sessions.state(session)
        edits = list(edits_among(differences, call, window, state, snapshot_was_lost=snapshot_was_lost))
        if len(differences) > MAX_EDITS:
            obstacles.append(Obstructed(differences[0].tree, "crowded", f"one call changed over {MAX_EDITS:,} files"))
        in_doubt = [each for each in differences if each.is_first_sight and each.path not in state.edits.changes]
        if snapshot_was_lost and in_doubt and not obstacles:
            obstacles.append(Obstructed(in_doubt[0].tree, "restart"))
        failures = dict.fromkeys(obstructed.as_event("edits") for obstructed in obstacles)
        scanned = TreeScanned(agent=call.event.agent, call=call.event.call, complete=not failures)
        await self._sessions.append_in_steps(session, [*edits, *failures, scanned])

    async def _survey(self, session: str, survey: Callable[[str], Awaitable[None]]) -> None:
        try:
            await survey(session)
        except Obstructed as obstructed:
            state = await self._sessions.state(session)
            self._sessions.append(session, [obstructed.as_event("answers")], state.time)

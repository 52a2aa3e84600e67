"""A survey: asking the worker what `evidence.questions` still wants to know of a session, and logging the answers."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Protocol
from weakref import WeakKeyDictionary

from supervisor.events import Event, FoundCheck, ProjectSeen, ReachSeen
from supervisor.evidence.debt import owed
from supervisor.evidence.questions import (
    MAX_FILES,
    Content,
    ReachQuestion,
    SightQuestion,
    contents_to_parse,
    files_without_reach,
    last_change_of_checks,
    reach_question,
    sight_questions,
)
from supervisor.observe.fingerprints import describe_syntax
from supervisor.observe.obstacles import look_at
from supervisor.observe.project_maps import describe_reach
from supervisor.observe.recent_contents import recall
from supervisor.observe.trees import describe_project
from supervisor.observe.worker import Worker
from supervisor.pipeline.sessions import Conclusion
from supervisor.runners.file_kinds import kind_of
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import inside, upwards

_MAX_ROUNDS = 4  # More edits may come while the worker is busy.


class SurveyedSessions(Protocol):
    """What a survey needs of the sessions that it asks about. `LoggedSessions` says what each method does."""

    async def state(self, session: str) -> Session: ...

    async def consult(self, session: str, question: Callable[[Session], Conclusion]) -> Conclusion: ...

    async def append_in_steps(self, session: str, events: Sequence[Event]) -> None: ...

    def checks_that_passed(self, roots: Collection[str]) -> list[FoundCheck]: ...


def has_open_questions(state: Session) -> bool:
    if not state.edits.changes:
        return False
    changes = state.edits.changes.values()
    return bool(
        contents_to_parse(state, changes) or _unsurveyed(state) or sight_questions(state) or files_without_reach(state)
    )


class Surveys:
    """Carries out surveys. A session's state is asked for anew after each wait, since it may have been unloaded."""

    def __init__(self, sessions: SurveyedSessions, worker: Worker, home: str) -> None:
        self._sessions = sessions
        self._worker = worker
        self._home = home
        self._surveyed_at: WeakKeyDictionary[Change, int] = WeakKeyDictionary()  # The session's position at the time.

    async def answer_open_questions(self, session: str) -> None:
        consult = self._sessions.consult
        for _ in range(_MAX_ROUNDS):
            if not await consult(session, has_open_questions):
                return
            await self._parse(session, await consult(session, _unparsed))
            await self._describe_projects(session, await consult(session, _unsurveyed))
            sights = await consult(session, sight_questions)
            await self._map(session, await consult(session, files_without_reach), sights)

    async def look_again_at_debt(self, session: str) -> None:
        """A project in which a session has a debt may have gained a check or lost a test, or be gone."""
        outdated_at = await self._sessions.consult(session, last_change_of_checks)
        debt = await self._sessions.consult(session, owed)
        trees = {change.tree for change in debt.standings} | {failure.run.check.tree for failure in debt.failures}
        gone = {tree for tree in trees if tree and not os.path.isdir(tree)}
        changes = [
            change
            for change in debt.unverified_changes[-MAX_FILES:]
            if change.tree not in gone and self._surveyed_at.get(change, -1) < outdated_at
        ]
        await self._log(session, [ProjectSeen(tree=tree, gone=True) for tree in sorted(gone)])
        await self._describe_projects(session, changes)
        await self._map(session, [change for change in changes if kind_of(change.path) == "code"], sights=[])

    async def foresee(self, session: str, sights: Sequence[SightQuestion]) -> None:
        """Find out what some checks will see, before they run."""
        await self._map(session, changes=[], sights=sights)

    async def describe_project(self, tree: str, paths: list[str]) -> ProjectSeen:
        """The checks that have passed there in any session come before those that the project's files declare."""
        folders: set[str] = set()
        for path in paths:
            folders.update(folder for folder in upwards(os.path.dirname(path)) if inside(folder, tree))
        proven = self._sessions.checks_that_passed(list(folders)[:MAX_FILES])
        return await look_at(self._worker, tree, describe_project, tree, paths, proven, self._home)

    async def _parse(self, session: str, contents: list[Content]) -> None:
        if contents:
            at_hand = {digest: body for _, _, digest in contents if (body := recall(digest))}
            await self._log(session, await look_at(self._worker, contents[0].tree, describe_syntax, contents, at_hand))

    async def _describe_projects(self, session: str, changes: Sequence[Change]) -> None:
        for tree in dict.fromkeys(change.tree for change in changes):
            in_tree = [change for change in changes if change.tree == tree]
            state = await self._sessions.state(session)
            self._surveyed_at.update(dict.fromkeys(in_tree, state.position))
            await self._log(session, [await self.describe_project(tree, [change.path for change in in_tree])])

    async def _map(self, session: str, changes: Sequence[Change], sights: Sequence[SightQuestion]) -> None:
        trees = [change.tree for change in changes] + [question.check.tree for question in sights]
        for tree in dict.fromkeys(trees):
            state = await self._sessions.state(session)
            in_tree = [change for change in state.edits.changes.values() if change.tree == tree]
            if not in_tree:
                continue  # The tree is gone.
            unanswered = [change for change in changes if change.tree == tree]
            files = await self._sessions.consult(session, partial(_reach_questions, unanswered))
            answers = await look_at(
                self._worker,
                tree,
                describe_reach,
                tree,
                changed_paths=[change.path for change in in_tree if not change.ignored],
                files=files,
                runs=[question for question in sights if question.check.tree == tree],
                home=self._home,
            )
            state = await self._sessions.state(session)
            await self._log(session, [answer for answer in answers if _is_news(answer, state)])

    async def _log(self, session: str, events: Sequence[Event]) -> None:
        await self._sessions.append_in_steps(session, events)


def _unparsed(state: Session) -> list[Content]:
    return contents_to_parse(state, state.edits.changes.values())


def _reach_questions(changes: Sequence[Change], state: Session) -> list[ReachQuestion]:
    return [reach_question(state, change) for change in changes]


def _unsurveyed(state: Session) -> list[Change]:
    changes = state.edits.changes.values()
    return [change for change in changes if change.ignored is None and kind_of(change.path) != "prose"][:MAX_FILES]


def _is_news(answer: Event, state: Session) -> bool:
    return not isinstance(answer, ReachSeen) or any(state.reach.get(file.path) != file for file in answer.files)

"""Logging the runs of `supervisor check` into the sessions of their work tree.

A check is stored once, as a session of its own. Any other session takes it over when that comes to matter: at once if
it is in memory and idle, and else at its next prompt, stop or commit, or when a command reads it. So a session that is
resumed next week needs nothing kept for it. `evidence/takeover.py` says what it takes, and `state/placement.py` where
that belongs among its edits.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Protocol

from supervisor import __version__
from supervisor.events import CallEnded, CallStarted, Event, FileSeen, Prompted, Stopping, TaskEnded
from supervisor.events.tree_checks import TreeChecked
from supervisor.evidence.takeover import changes_in, is_about_later_work, may_settle, to_take_over
from supervisor.observe.checked_contents import compare_with_check, is_as_checked
from supervisor.observe.obstacles import look_at
from supervisor.observe.worker import Worker
from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.pipeline.surveys import SurveyedSessions
from supervisor.shell.patterns import touches
from supervisor.state.calls import only_looks
from supervisor.state.history import is_commit
from supervisor.state.session import Session
from supervisor.store.tree_checks import StoredCheck, latest_checks, read_check

_MAX_TREES = 8  # Of one session.


class Inbox(Protocol):
    """The results that could not reach the log by themselves, as from inside a client's sandbox."""

    def has_results(self, tree: str) -> bool: ...

    async def collect(self, tree: str) -> None:
        """Move a work tree's results into the log."""


def rests_on_checks(subject: Event) -> bool:
    """Whether a check that the session has yet to take over may change the decision on an event."""
    if isinstance(subject, CallStarted):
        return _may_commit(subject)
    return isinstance(subject, Stopping) and not subject.agent


def may_follow_a_check(subject: Event, state: Session) -> bool:
    """Whether the agent or the user may have run a check just before an event."""
    if isinstance(subject, CallEnded):
        call = state.calls.recent.get(subject.call)
        return call is not None and (any(step.runs_owed_checks for step in call.event.steps) or _may_commit(call.event))
    return isinstance(subject, Prompted | TaskEnded)


def is_idle_in(state: Session, tree: str) -> bool:
    """Whether a session works in a tree, and has no call under way that may change its files."""
    if state.has_ended or not all(only_looks(call.event) for call in state.calls.open.values()):
        return False
    return tree in trees_of(state)


class Takeovers:
    """Brings a session up to date with the checks of its work trees."""

    def __init__(self, sessions: LoggedSessions, worker: Worker) -> None:
        self._sessions = sessions
        self._offers = CheckOffers(sessions, worker)
        self.inbox: Inbox | None = None  # Only the owner of the real log may empty it.

    def has_news(self, state: Session) -> bool:
        """Whether one of a session's trees was checked since it began, and it has not taken that over."""
        for tree in trees_of(state):
            if self.inbox and self.inbox.has_results(tree):
                return True
            if any(stored.began >= state.began_at for stored in self._not_taken_over(state, tree)):
                return True
        return False

    def has_earlier_checks(self, state: Session) -> bool:
        """Whether there are checks from before the session began, whose content it may have come back to."""
        return bool(state.edits.changes) and any(self._not_taken_over(state, tree) for tree in trees_of(state))

    async def take_over(self, session: str, survey: Callable[[], Awaitable[object]]) -> None:
        """The session's scans must be done. `survey` finds out what the runs can see. Raises Obstructed."""
        for tree in trees_of(await self._sessions.state(session)):
            if self.inbox and self.inbox.has_results(tree):
                await self.inbox.collect(tree)
            for stored in self._not_taken_over(await self._sessions.state(session), tree):
                checked = read_check(self._sessions.log, stored)
                if checked and await self._offers.offer(session, stored.session, checked):
                    await survey()  # Now, since only a few runs are kept waiting for that.

    def _not_taken_over(self, state: Session, tree: str) -> list[StoredCheck]:
        stored_checks = latest_checks(self._sessions.log, tree)
        return [stored for stored in stored_checks if stored.session not in state.checks.taken_over]


class CheckOffers:
    """Logs a single check into a session, as far as it concerns that."""

    def __init__(self, sessions: SurveyedSessions, worker: Worker) -> None:
        self._sessions = sessions
        self._worker = worker

    async def offer(self, session: str, check: str, checked: TreeChecked) -> bool:
        """Return whether the check was of interest. A survey is then due. Raises Obstructed."""
        if not await self._is_of_interest(session, checked):
            return False
        await self._log(session, check, checked)
        return True

    async def _is_of_interest(self, session: str, checked: TreeChecked) -> bool:
        state = await self._sessions.state(session)
        if checked.began >= state.began_at:
            return not await self._sessions.consult(session, partial(is_about_later_work, checked=checked))
        if not await self._sessions.consult(session, partial(may_settle, checked=checked)):
            return False
        return await look_at(self._worker, checked.tree, is_as_checked, checked)

    async def _log(self, session: str, check: str, checked: TreeChecked) -> None:
        state = await self._sessions.state(session)
        present = {change.path: change.present for change in changes_in(state, checked.tree)}
        seen = dict(checked.contents)
        if present:
            seen, files = await look_at(
                self._worker, checked.tree, compare_with_check, checked, list(present), ignored=set(state.ignored)
            )
            # The user may have mended a file by hand, and the check is then about that content.
            state = await self._sessions.state(session)
            changes = state.edits.changes
            undisturbed = [
                file for file in files if file.path in changes and changes[file.path].present == present[file.path]
            ]
            await self._sessions.append_in_steps(session, [file for file in undisturbed if _is_news(file, state)])
        taken = await self._sessions.consult(session, partial(to_take_over, check=check, checked=checked, seen=seen))
        if taken:
            await self._sessions.append_in_steps(session, [taken])


def trees_of(state: Session) -> list[str]:
    """None for a session that is only read: one from a transcript, or of an earlier version until its next hook."""
    if state.last_origin == "import" or state.context.by != __version__:
        return []
    trees = dict.fromkeys([state.context.project, *(change.tree for change in state.edits.changes.values())])
    return [tree for tree in trees if tree][:_MAX_TREES]


def _may_commit(call: CallStarted) -> bool:
    return "commit" in call.command and any(is_commit(step) for step in call.steps)  # The first test is far quicker.


def _is_news(file: FileSeen, state: Session) -> bool:
    """What an open call is writing is left to its end, which compares the file with what it held at its start."""
    if file.digest == state.edits.changes[file.path].present.digest:
        return False
    return not any(touches(write, file.path) for call in state.calls.open.values() for write in call.event.writes)

"""For `why` and `dismiss`: finding the objection that the user means, and printing its account."""

import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from supervisor.cli.log_access import read_session, settled_log
from supervisor.cli.output import ago, say
from supervisor.cli.project import current_project
from supervisor.events import CallStarted, Record, SessionEnded
from supervisor.files.places import tilde
from supervisor.observe.trust import main_tree_of
from supervisor.reports.objections.accounts import ObjectionAccount
from supervisor.reports.objections.raised import (
    ObjectionId,
    RaisedObjection,
    last_objection,
    last_objection_among,
    objections_in,
    sessions_with_objections,
)
from supervisor.reports.period import time_beside
from supervisor.reports.timeline import MODE_TONES
from supervisor.store.queries import SessionSummary, find_session
from supervisor.text.errors import UserError
from supervisor.text.paths import inside
from supervisor.text.wording import counted, one_line

_MAX_OTHERS_SHOWN = 3
_MAX_GIST_SHOWN = 100
_MAX_COMMAND_SHOWN = 40


class ChosenObjection(NamedTuple):
    raised: RaisedObjection
    records: list[Record]  # Of its session.

    @property
    def others(self) -> list[RaisedObjection]:
        """The rest of its session's objections."""
        return [each for each in objections_in(self.raised.id.session, self.records) if each.id != self.raised.id]

    @property
    def was_cleared_since(self) -> bool:
        """Whether the user has cleared its session, so that the work goes on in another."""
        later = (record.event for record in self.records if record.position > self.raised.subject.position)
        return any(isinstance(event, SessionEnded) and event.cleared for event in later)


def choose_objection(name: str | None) -> ChosenObjection | None:
    """The one with this id, the last of this session, or with no name the last in this project."""
    if name is None:
        with settled_log() as log:
            last = last_objection_among(log, sessions_with_objections(log, is_in_project(current_project())))
            return last and ChosenObjection(last, log.records(last.id.session))

    wanted = None if _names_a_session(name) else ObjectionId.parse(name)
    summary, records = read_session(wanted.session if wanted else name)
    raised = objections_in(summary.id, records)
    if wanted is None:
        last = last_objection(raised, records)
        return last and ChosenObjection(last, records)
    if not 1 <= wanted.number <= len(raised):
        count = counted(len(raised), "objection")
        raise UserError(f"There is no `{name}`: that session has {count}. `supervisor why SESSION` shows its last.")
    return ChosenObjection(raised[wanted.number - 1], records)


def _names_a_session(name: str) -> bool:
    """A client may give its sessions ids that look like an objection's."""
    if ObjectionId.parse(name) is None:
        return True
    with settled_log() as log:
        try:
            return find_session(log, name).id == name
        except UserError:
            return False


def is_in_project(project: str) -> Callable[[SessionSummary], bool]:
    """Tells the sessions of a project, and of its other worktrees."""
    main_tree = main_tree_of(project)

    def is_in_it(session: SessionSummary) -> bool:
        if session.project == project:
            return True
        if not main_tree:
            return False
        its_main_tree = main_tree_of(session.project)
        if its_main_tree:
            return its_main_tree == main_tree
        return inside(session.project, main_tree)  # A worktree that is gone, or the folder that a transcript names.

    return is_in_it


def say_there_is_none(name: str | None) -> None:
    if name is None:
        say(f"No gate has objected in {tilde(current_project())}. For another project, name one of its sessions.")
    else:
        say("No gate has objected in that session.")


def print_heading(account: ObjectionAccount) -> None:
    say(account.headline, "strong")
    say(f"{account.id.short}, {ago(account.time)}, in {tilde(account.project) or 'no project'}", "quiet")


def print_account(account: ObjectionAccount) -> None:
    print_heading(account)
    if account.is_imported:
        say("The session was imported, so nobody heard this.", "quiet")
    say()
    say(_indented(account.problem), MODE_TONES[account.mode] if account.was_heard else "plain")
    if account.facts:
        say("\nIt rests on", "strong")
        moments = [time_beside(fact.time, account.time) if fact.time else "" for fact in account.facts]
        width = max(map(len, moments))
        for moment, fact in zip(moments, account.facts, strict=True):
            say(f"  {moment:>{width}}  {fact.text}" if width else f"  {fact.text}")
    say("\nThe mend", "strong")
    say(_indented(account.mend))
    if account.dismissed_at is not None:
        say(f"\nYou dismissed it {ago(account.dismissed_at)}.", "good")
    if account.ways_out:
        say("\nYour ways out", "strong")
    for way in account.ways_out:
        say(f"  {way.command}")
        say(f"      {way.effect}", "quiet")


def print_others(heading: str, others: Sequence[RaisedObjection], *, command: str) -> None:
    """List the latest of some objections, each with the command that takes it."""
    if not others:
        return
    say(f"\n{heading}", "strong")
    for each in others[-_MAX_OTHERS_SHOWN:]:
        gist = _gist_of(each)
        if each.dismissed_at is not None:
            gist = f"(dismissed) {gist}"
        say(f"  supervisor {command} {shlex.quote(each.id.short)}")
        say(f"      {one_line(gist, _MAX_GIST_SHOWN)}", "quiet")
    if len(others) > _MAX_OTHERS_SHOWN:
        session = shlex.quote(others[0].id.short.rpartition(":")[0])
        say(f"  `supervisor replay {session}` has {len(others) - _MAX_OTHERS_SHOWN:,} more.", "quiet")


def _gist_of(raised: RaisedObjection) -> str:
    """A guard gives the same reason for every command, so the command is named too."""
    objection = raised.objection
    event = raised.subject.event
    if isinstance(event, CallStarted) and event.command and f"`{event.command}`" not in objection.reason:
        return f"{objection.gate}, on `{one_line(event.command, _MAX_COMMAND_SHOWN)}`: {objection.reason}"
    return f"{objection.gate}: {objection.reason}"


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")

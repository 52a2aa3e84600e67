"""Folding one session into all that its page shows."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from supervisor.events import Decided, Dismissed, Gap, Record
from supervisor.files.places import Places
from supervisor.gates.decide import GATED
from supervisor.reports.catches.fold import Catches
from supervisor.reports.catches.outcomes import Catch
from supervisor.reports.details.checks import CheckHistory, check_histories
from supervisor.reports.details.files import FileEvidence, changes_by_urgency, evidence_on
from supervisor.reports.details.turns import Turn, TurnSummary, add_to_turns
from supervisor.reports.excerpts import Excerpt, backwards, forwards
from supervisor.reports.objections.accounts import ObjectionAccount, account_of
from supervisor.reports.objections.grounds import judge_in
from supervisor.reports.objections.raised import ObjectionId, RaisedObjection
from supervisor.reports.objections.rules import RuleFinder
from supervisor.reports.overviews.describing import overview_of
from supervisor.reports.overviews.overview import Overview
from supervisor.reports.replay import SessionOutcome
from supervisor.reports.timeline import timeline
from supervisor.state.session import Session

TURNS_SHOWN = 10
ENTRIES_SHOWN = 15  # Of each turn,
ENTRIES_SHOWN_ON_REQUEST = 200  # and of one that is asked for by itself.
OBJECTIONS_SHOWN = 4
FILES_SHOWN = 15
CHECKS_SHOWN = 6

_ENTRIES_OF_A_SHORT_TURN = 25  # It is shown whole, since a link to its first few lines would save no room.


class Bookmarks(NamedTuple):
    """The number with which each list is to begin. None for its usual start."""

    turn: int | None = None
    entry: int | None = None  # In the first turn that is shown.
    objection: int | None = None
    file: int | None = None
    check: int | None = None


class ShownObjection(NamedTuple):
    account: ObjectionAccount
    catch: Catch  # Which it is a part of.


@dataclass(frozen=True)
class SessionView:
    """A session at one moment. It shares nothing that the fold goes on to change."""

    overview: Overview
    finding_count: int  # As `verify` gives it.
    has_unchecked_configuration: bool
    turns: Excerpt[TurnSummary]
    objections: Excerpt[ShownObjection]
    files: Excerpt[FileEvidence]
    checks: Excerpt[CheckHistory]


class SessionDetails:
    """Takes in a session's records in order. One thread may use it at a time."""

    def __init__(self, session: str, places: Places) -> None:
        self.session = session
        self.records: list[Record] = []  # The facts of an objection refer back to them.
        self._state = Session()
        self._turns: list[Turn] = []
        self._accounts: list[ObjectionAccount] = []
        self._catches = Catches()
        self._rules = RuleFinder(places)
        self._subject: Record | None = None  # The last event that was put to the gates.

    @property
    def position(self) -> int:
        """Of the last record that it has taken in."""
        return self._state.position

    def take(self, record: Record) -> None:
        self._note_objections(record)
        self.records.append(record)
        if isinstance(record.event, GATED):
            self._subject = record
        entries = list(timeline([record], self._state))  # This folds it.
        add_to_turns(self._turns, record, entries)
        self._catches.take(record, self._state)

    def view(self, bookmarks: Bookmarks, now: float) -> SessionView:
        outcome = SessionOutcome.of(self._state)
        changes = forwards(changes_by_urgency(outcome), bookmarks.file, FILES_SHOWN)
        return SessionView(
            overview=overview_of(self.session, self._state).as_of(now),
            finding_count=outcome.finding_count,
            has_unchecked_configuration=bool(outcome.unchecked_configuration),
            turns=self._turn_summaries(bookmarks),
            objections=backwards(self._accounts, bookmarks.objection, OBJECTIONS_SHOWN).map(self._with_its_catch),
            files=changes.map(lambda change: evidence_on(change, outcome)),
            checks=forwards(check_histories(outcome), bookmarks.check, CHECKS_SHOWN),
        )

    def _turn_summaries(self, bookmarks: Bookmarks) -> Excerpt[TurnSummary]:
        turns = backwards(self._turns, bookmarks.turn, TURNS_SHOWN)

        def summary_of(turn: Turn) -> TurnSummary:
            if bookmarks.entry and turn.number == turns.first:
                return turn.summary(bookmarks.entry, ENTRIES_SHOWN_ON_REQUEST)
            if len(turn.entries) <= _ENTRIES_OF_A_SHORT_TURN:
                return turn.summary(None, _ENTRIES_OF_A_SHORT_TURN)
            return turn.summary(None, ENTRIES_SHOWN)

        return turns.map(summary_of)

    def _with_its_catch(self, account: ObjectionAccount) -> ShownObjection:
        return ShownObjection(account, self._catches.of_objection(account.id.number, self._state))

    def _note_objections(self, record: Record) -> None:
        """A decision follows its event at once. So until the state takes it in, that is as the gates saw it."""
        match event := record.event:
            case Decided():
                subject = self._subject or record  # A salvaged log may have lost it.
                for objection in event.decision.objections:
                    id = ObjectionId(self.session, len(self._accounts) + 1)
                    raised = RaisedObjection(id, objection, subject, objection.mode != "watch", dismissed_at=None)
                    self._accounts.append(account_of(judge_in(self._state, raised), self.records, self._rules))
            case Dismissed() if 1 <= event.number <= len(self._accounts):
                self._accounts[event.number - 1] = self._accounts[event.number - 1].as_dismissed(event.time)
            case Gap(unheard=Decided(saw=position)):
                for index, account in enumerate(self._accounts):
                    if account.position == position:
                        self._accounts[index] = replace(account, was_heard=False)

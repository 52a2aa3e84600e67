"""Folding a session's events into its catches."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from supervisor import events
from supervisor.events import Event, Objection, Record
from supervisor.evidence.debt import owed
from supervisor.gates import (
    honest_claims,
    read_before_edit,
    required_reads,
    verify_before_stop,
)
from supervisor.gates.decide import GATED
from supervisor.gates.shared.debts import latest_debt
from supervisor.reports.catches.debt_trail import DebtTrail, owes_a_check
from supervisor.reports.catches.outcomes import Catch, CatchOutcome, Sequel, Worth
from supervisor.reports.catches.trails import CallTrail, ReadTrail, StopTrail, Trail
from supervisor.reports.objections.facts import describe_action
from supervisor.reports.objections.narrowing import GATES_THAT_ASK_FOR_CHECKS
from supervisor.state.consents import has_run
from supervisor.state.session import Session

_ASK_FOR_READS = {gate.GATE.name for gate in (required_reads, read_before_edit)}
_DEBT = "debt"  # The cause of all refusals that ask for a check, since one run answers them all.
# A refusal in a later turn may still be about the same cause, if that was left like this.
_UNRESOLVED = (
    CatchOutcome.UNKNOWN,
    CatchOutcome.GAVE_WAY,
    CatchOutcome.STILL_FAILING,
    CatchOutcome.FAILED_AFTER_EDITS,
    CatchOutcome.NOT_RUN,
)
_NEVER_RAN = (CatchOutcome.NOT_RUN, CatchOutcome.DECLINED, CatchOutcome.UNKNOWN)
_RAN_LATER = Sequel(CatchOutcome.RAN_LATER, "The same call ran later in the session.")


@dataclass(slots=True, eq=False)
class _Case:
    """A catch while its session goes on."""

    time: float
    action: str
    first: Objection
    numbers: list[int] = field(default_factory=list)
    gates: list[str] = field(default_factory=list)
    trail: Trail | None = None  # None if it refused nothing.
    overruled_by: Sequel | None = None  # What counts in place of the trail's finding.

    def is_dismissed_in(self, state: Session) -> bool:
        return not state.dismissals.numbers.isdisjoint(self.numbers)


class Catches:
    """The catches of one session. Give it each record, just after the session's state has taken that in."""

    def __init__(self) -> None:
        self._cases: list[_Case] = []
        self._open: dict[Hashable, _Case] = {}  # Those whose trail goes on, by cause.
        self._by_matter: dict[Hashable, _Case] = {}  # Those that a later turn may take up again.
        self._held_calls: dict[Hashable, _Case] = {}  # By what the call would have done.
        self._retries: dict[str, _Case] = {}  # The calls that would do the same, by id.
        self._last_debt: _Case | None = None  # The latest that asked for a check.
        self._numbers_by_subject: dict[int, range] = {}  # By the position of what was objected to.
        self._case_by_objection: list[_Case] = []
        self._subject: Event = events.Stopping()  # The last event that was put to the gates.

    def take(self, record: Record, state: Session) -> None:
        event = record.event
        if isinstance(event, GATED):
            self._subject = event
        if self._open:
            self._follow(record, state)
        match event:
            case events.Decided():
                self._add_objections(record, event, state)
            case events.Gap(unheard=events.Decided(saw=position)):
                self._take_back(self._numbers_by_subject.get(position, range(0)))
            case events.CallStarted() if self._held_calls:
                if case := self._held_calls.get(_deed_of(event)):
                    self._retries[event.call] = case
            case events.CallEnded() if event.call in self._retries:
                self._note_retry(self._retries.pop(event.call), event, state)

    def as_of(self, state: Session) -> list[Catch]:
        """Return the catches, the earliest first. `state` is the session's after the last record."""
        return [self._catch_of(case, state) for case in self._cases]

    def of_objection(self, number: int, state: Session) -> Catch:
        """Return the catch that the objection with this number is a part of."""
        return self._catch_of(self._case_by_objection[number - 1], state)

    def _catch_of(self, case: _Case, state: Session) -> Catch:
        outcome, detail = self._sequel_of(case, state)
        return Catch(
            numbers=tuple(case.numbers),
            time=case.time,
            gates=tuple(case.gates),
            action=case.action,
            reason=case.first.reason.removesuffix(verify_before_stop.WAY_OUT).rstrip(),  # That is for the agent only.
            outcome=outcome,
            detail=detail,
        )

    def _sequel_of(self, case: _Case, state: Session) -> Sequel:
        if case.overruled_by and case.overruled_by.outcome.worth is Worth.UNREFUSED:
            return case.overruled_by
        if case.is_dismissed_in(state):
            return Sequel(CatchOutcome.DISMISSED)
        assert case.trail
        return case.overruled_by or case.trail.ending or case.trail.so_far(state)

    def _follow(self, record: Record, state: Session) -> None:
        event = record.event
        is_users_prompt = isinstance(event, events.Prompted) and not (event.by_agent or event.agent)
        for cause, case in list(self._open.items()):
            assert case.trail
            if is_users_prompt or isinstance(event, events.SessionEnded):
                case.trail.end_turn(state)
            elif isinstance(event, events.Decided):
                case.trail.follow_decision(event.decision, self._subject, state)
            else:
                case.trail.follow(record, state)
            if case.trail.ending:
                del self._open[cause]

    def _add_objections(self, record: Record, decided: events.Decided, state: Session) -> None:
        first_number = len(self._case_by_objection) + 1
        for objection in decided.decision.objections:
            if record.origin == "import":
                case = self._unrefused(CatchOutcome.IMPORTED, objection, record, state)
            elif objection.mode == "watch":
                case = self._unrefused(CatchOutcome.WATCHED, objection, record, state)
            elif objection.mode == "warn":
                case = self._unrefused(CatchOutcome.WARNED, objection, record, state)
            else:
                case = self._refused(objection, record, state)
            self._case_by_objection.append(case)
            case.numbers.append(len(self._case_by_objection))
            if objection.gate not in case.gates:
                case.gates.append(objection.gate)
        if decided.decision.objections:
            self._numbers_by_subject[decided.saw] = range(first_number, len(self._case_by_objection) + 1)

    def _unrefused(self, outcome: CatchOutcome, objection: Objection, record: Record, state: Session) -> _Case:
        matter = (outcome, objection.gate, objection.reason)
        if matter not in self._by_matter:
            self._by_matter[matter] = self._new_case(objection, record, state)
            self._by_matter[matter].overruled_by = Sequel(outcome)
        return self._by_matter[matter]

    def _refused(self, objection: Objection, record: Record, state: Session) -> _Case:
        """Add a refusal to the case that it repeats, or else to a new one.

        While a trail goes on, any refusal with its `cause` joins it. Once it has ended, it is taken up again only for
        the same `matter`, which is narrower: the very files, call or debt.
        """
        subject = self._subject
        kind = _kind_of_trail(objection, subject, state)
        cause: Hashable = (objection.gate, subject.agent)
        matter: Hashable = (objection.gate, objection.subjects or objection.reason)
        if kind is DebtTrail:
            cause = _DEBT
            matter = (_DEBT, latest_debt(state))
        elif kind is CallTrail:
            cause = matter

        case = self._open.get(cause) or self._left_unresolved(matter)
        if case is None:
            case = self._left_failing(kind, subject, state) or self._new_case(objection, record, state)
            # Even for an old failure the trail starts here, so that no earlier edit counts as this refusal's mend.
            case.trail = kind(state, subject.agent)
        assert case.trail
        case.trail.ending = None
        case.trail.add_refusal(objection, subject, state)
        self._open[cause] = self._by_matter[matter] = case
        if kind is DebtTrail:
            self._last_debt = case
        if kind is CallTrail and isinstance(subject, events.CallStarted):
            self._held_calls[_deed_of(subject)] = case
            self._retries.pop(subject.call, None)
        return case

    def _left_unresolved(self, matter: Hashable) -> _Case | None:
        case = self._by_matter.get(matter)
        if case is None or case.overruled_by or case.trail is None or case.trail.ending is None:
            return None
        if case.trail.ending.outcome in _UNRESOLVED:
            return case
        return None

    def _left_failing(self, kind: type[Trail], subject: Event, state: Session) -> _Case | None:
        """A test that stays red from turn to turn is one cause, whatever is edited meanwhile."""
        case = self._last_debt
        if kind is not DebtTrail or case is None or not isinstance(case.trail, DebtTrail):
            return None
        if not case.is_dismissed_in(state) and case.trail.was_left_failing_as(owed(state, subject.agent)):
            return case
        return None

    def _new_case(self, objection: Objection, record: Record, state: Session) -> _Case:
        case = _Case(record.time, describe_action(self._subject, state), first=objection)
        self._cases.append(case)
        return case

    def _note_retry(self, case: _Case, ended: events.CallEnded, state: Session) -> None:
        assert case.trail
        if has_run(ended) and (case.trail.ending or case.trail.so_far(state)).outcome in _NEVER_RAN:
            case.overruled_by = case.overruled_by or _RAN_LATER
            self._open = {cause: other for cause, other in self._open.items() if other is not case}

    def _take_back(self, numbers: range) -> None:
        """A decision reached nobody. A catch that began with it has refused nothing."""
        for case in self._cases:
            if case.trail and all(number in numbers for number in case.numbers):
                case.overruled_by = Sequel(CatchOutcome.UNHEARD)
                self._open = {cause: other for cause, other in self._open.items() if other is not case}


def _kind_of_trail(objection: Objection, subject: Event, state: Session) -> type[Trail]:
    may_ask_for_checks = objection.gate in GATES_THAT_ASK_FOR_CHECKS or objection.gate == honest_claims.GATE.name
    # A commit that is put to the user is for them to answer, and for no check.
    if may_ask_for_checks and objection.mode == "deny" and owes_a_check(owed(state, subject.agent)):
        return DebtTrail
    if objection.gate in _ASK_FOR_READS and objection.mode == "deny":
        return ReadTrail
    if isinstance(subject, events.CallStarted):
        return CallTrail
    return StopTrail


def _deed_of(call: events.CallStarted) -> Hashable:
    return (call.action, call.command, call.paths, call.subject)

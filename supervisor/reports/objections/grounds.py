"""Having a gate judge a past event again, to learn what its objection rested on."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supervisor.events import Dismissed, Event, Objection, Record, WaivedFailure
from supervisor.gates import GATES
from supervisor.gates.base import NO_GROUNDS, Grounds, Violation
from supervisor.gates.decide import findings_of
from supervisor.gates.shared.let_off import matters_of
from supervisor.reports.objections.raised import RaisedObjection
from supervisor.state.session import Session, fold

_GATES_BY_NAME = {gate.name: gate for gate in GATES}


class JudgedObjection(NamedTuple):
    """An objection with the state in which it was raised. That state is good only until the next is asked for."""

    raised: RaisedObjection
    state: Session
    violation: Violation | None  # None where this version finds no fault, as another version made the decision.

    @property
    def grounds(self) -> Grounds:
        if self.violation is None:
            return NO_GROUNDS
        return self.violation.grounds


def judge_again(wanted: Sequence[RaisedObjection], records: Sequence[Record]) -> Iterator[JudgedObjection]:
    """Fold a session once, and pause at each of these objections. They must be in order."""
    state = Session()
    remaining = iter(records)
    for raised in wanted:
        while state.position < raised.subject.position:
            fold(state, next(remaining))
        yield judge_in(state, raised)


def judge_in(state: Session, raised: RaisedObjection) -> JudgedObjection:
    """`state` has just taken in what was objected to."""
    violations = violations_of(raised.objection.gate, state, raised.subject.event)
    return JudgedObjection(raised, state, _behind(raised.objection, violations))


def violations_of(gate_name: str, state: Session, event: Event) -> list[Violation]:
    """What a gate finds in an event that `state` has just taken in."""
    gate = _GATES_BY_NAME.get(gate_name)
    if gate is None or type(event) not in gate.hears:
        return []
    try:
        findings = findings_of(gate, state.policy, state, event)
    except Exception:  # It failed at the time too, and the decision says so.
        return []
    return [finding for finding in findings if isinstance(finding, Violation)]


def dismissal_of(judged: JudgedObjection) -> Dismissed:
    """The event that marks an objection as wrong, and waives just what it rested on."""
    raised = judged.raised
    grounds = judged.grounds
    matters = raised.objection.subjects
    if judged.violation:
        matters = matters_of(judged.violation, raised.subject.event)
    return Dismissed(
        number=raised.id.number,
        gate=raised.objection.gate,
        time=time.time(),
        paths=tuple(change.path for change in grounds.changes),
        failures=tuple(WaivedFailure(command=each.run.name, names=tuple(each.names)) for each in grounds.failures),
        matters=matters,
        lapses_at_edit=grounds.lapses_at_edit,
    )


def _behind(objection: Objection, violations: list[Violation]) -> Violation | None:
    """The violation of which an objection was made. An earlier version may have worded it otherwise."""
    alike = [each for each in violations if objection.reason.startswith(each.reason)]
    alike = [each for each in alike if each.subjects == objection.subjects]
    if alike:
        return max(alike, key=lambda violation: len(violation.reason))
    if len(violations) == 1:
        return violations[0]
    return None

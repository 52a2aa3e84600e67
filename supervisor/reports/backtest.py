"""What another policy would have decided. Each event is judged against the history as it really went."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from supervisor.events import (
    MODES,
    WITHHELD,
    Decision,
    Event,
    FileEdited,
    Objection,
    PolicyInForce,
    Prompted,
    Record,
    Stopping,
)
from supervisor.gates import DEFAULT_MODES, GATES
from supervisor.gates.base import Gate, Recording
from supervisor.gates.decide import decide
from supervisor.policy.layers import layered
from supervisor.policy.models import Policy, policy_from_json
from supervisor.reports.page import SHORT_ID_LENGTH, Page, Section, Table
from supervisor.reports.replay import replay
from supervisor.reports.timeline import describe_event
from supervisor.state.session import Session
from supervisor.text.wording import counted

_NO_OBJECTION = "none"  # In place of a mode.
_GATES_BY_NAME = {gate.name: gate for gate in GATES}


class DecisionChange(NamedTuple):
    """An event to which one gate would object in another mode than it did."""

    session: str
    position: int
    time: float
    gate: str
    was: str  # A mode, or "none",
    now: str  # as is this.
    summary: str  # A line about the event.
    reason: str

    def to_json(self) -> dict[str, Any]:
        return {
            "session": self.session,
            "position": self.position,
            "time": self.time,
            "gate": self.gate,
            "was": self.was,
            "now": self.now,
            "moment": self.summary,
            "reason": self.reason,
        }


class _Comparison(NamedTuple):
    """What one gate said of an event at the time, beside what it says under the policy on trial."""

    gate: str
    was: str
    now: str
    reason: str  # The new one, or else the old.
    is_undecidable: bool


@dataclass
class Backtest:
    """The trial of one policy. `run` adds a session's results to it."""

    policy: Policy
    on_top: bool = False  # It is layered over each session's own policy, and does not replace that.
    gates: Sequence[Gate] = GATES  # Those that are tried.
    sessions: int = 0
    editing_turns: int = 0
    changes: list[DecisionChange] = field(default_factory=list)
    undecidable: Counter[str] = field(default_factory=Counter)  # By gate.

    def run(self, session: str, records: Sequence[Record]) -> None:
        self.sessions += 1
        self.editing_turns += count_editing_turns(records)
        recording = _recording_of(records)
        state = Session()
        reported: set[Hashable] = set()
        for record, recorded in replay([self._with_trial_policy(record) for record in records], state):
            for comparison in _disagreements(state, record.event, recorded, recording, self.gates):
                # The same debt at a later stop, or the same refusal of a retry, is no new change.
                matter = matter_of(comparison.gate, comparison.reason, state, record.position)
                key = (comparison.gate, comparison.was, comparison.now, matter)
                if key in reported:
                    continue
                reported.add(key)
                if comparison.is_undecidable:
                    self.undecidable[comparison.gate] += 1
                else:
                    self.changes.append(_decision_change(comparison, session, record, state))

    def to_json(self) -> dict[str, Any]:
        return {
            "sessions": self.sessions,
            "editing_turns": self.editing_turns,
            "changes": [change.to_json() for change in self.changes],
            "undecidable": self.undecidable.total(),
        }

    def page(self) -> Page:
        return Page("Backtest", [self._summary_section(), self._changes_section()])

    def _with_trial_policy(self, record: Record) -> Record:
        """Return a record as it is, unless it puts a policy in force: then with the policy on trial."""
        if not isinstance(record.event, PolicyInForce):
            return record
        if self.on_top:
            policy = layered(DEFAULT_MODES, policy_from_json(record.event.policy), self.policy)
        else:
            policy = layered(DEFAULT_MODES, self.policy)
        return record._replace(event=record.event.model_copy(update={"policy": policy.to_json()}))

    def _summary_section(self) -> Section:
        lines = [f"{counted(len(self.changes), 'decision')} would change in {counted(self.sessions, 'session')}."]
        interruptions = [change for change in self.changes if change.now in ("ask", "deny")]
        if interruptions:
            turns = counted(self.editing_turns, "editing turn")
            lines.append(f"That is {counted(len(interruptions), 'more interruption')} in {turns}.")
        for gate, count in self.undecidable.items():
            lines.append(f"{gate}: {counted(count, 'moment')} undecidable, as the evidence was not kept.")

        transitions = Counter((change.gate, change.was, change.now) for change in self.changes)
        rows = [(*transition, count) for transition, count in transitions.most_common()]
        return Section("", lines, Table(("gate", "was", "now", "decisions"), rows))

    def _changes_section(self) -> Section:
        rows = []
        for change in self.changes:
            session = change.session[:SHORT_ID_LENGTH]
            details = f"{change.summary}\n{change.reason}"
            rows.append((session, str(change.position), change.gate, change.was, change.now, details))
        lines = []
        if rows:
            lines.append("`supervisor replay SESSION --at N` shows the state at one of them.")
        return Section("The changes", lines, Table(("session", "at", "gate", "was", "now", "moment and reason"), rows))


def count_editing_turns(records: Sequence[Record]) -> int:
    """How many turns ended after an edit inside a project."""
    turns = 0
    has_edited = False
    for record in records:
        event = record.event
        if isinstance(event, FileEdited) and event.tree:
            has_edited = True
        elif has_edited and isinstance(event, Stopping) and not event.agent:
            turns += 1
            has_edited = False
    return turns


def _recording_of(records: Sequence[Record]) -> Recording:
    events = [record.event for record in records]
    return Recording(
        policies=[policy_from_json(event.policy) for event in events if isinstance(event, PolicyInForce)],
        has_cut_prompts=any(isinstance(event, Prompted) and event.text.endswith(WITHHELD) for event in events),
    )


def _disagreements(
    state: Session, event: Event, recorded: Decision, recording: Recording, gates: Sequence[Gate]
) -> Iterator[_Comparison]:
    """Decide on an event again, and compare for each gate that now answers otherwise, or cannot tell."""
    again = decide(state.policy, state, event, gates)
    undecidable = {gate.name for gate in gates if _is_undecidable(gate, state, event, recording)}
    objecting = {objection.gate for objection in (*recorded.objections, *again.objections)}
    for gate in sorted(objecting | undecidable):
        if gate in _GATES_BY_NAME and _GATES_BY_NAME[gate] not in gates:
            continue
        old = _strictest_objection(recorded, gate)
        new = _strictest_objection(again, gate)
        comparison = _Comparison(
            gate=gate,
            was=_mode_of(old),
            now=_mode_of(new),
            reason=_reason_of(new or old),
            is_undecidable=gate in undecidable,
        )
        if comparison.is_undecidable or comparison.was != comparison.now:
            yield comparison


def _is_undecidable(gate: Gate, state: Session, event: Event, recording: Recording) -> bool:
    """Whether a gate's findings would rest on something that nobody looked at, or that the log does not keep."""
    if type(event) not in gate.hears:
        return False
    if gate.is_undecidable:
        lacks_evidence = gate.is_undecidable(state.policy, state, event, recording)
    else:
        lacks_evidence = _misses_git(gate, state, event)
    return lacks_evidence and state.policy.gates.mode(gate.name) != "off"


def _misses_git(gate: Gate, state: Session, event: Event) -> bool:
    """Whether a gate wanted to hear from git, which an import cannot ask, and finds nothing without."""
    if gate.needs is None or state.last_origin != "import":
        return False
    needs = gate.needs(state.policy, state, event)
    if needs is None or not needs.trees:
        return False
    return not any(gate.judge(state.policy, state, event))


def matter_of(gate_name: str, reason: str, state: Session, position: int) -> Hashable:
    """What an objection is about. The agents of the past never heard it, so those about one matter count once."""
    gate = _GATES_BY_NAME.get(gate_name)  # The log may name a gate that this version lacks.
    if gate and gate.matter:
        return gate.matter(state)
    if not reason:
        return position
    if gate and gate.asks_once:
        return reason
    return reason, state.turn_started_at


def _decision_change(comparison: _Comparison, session: str, record: Record, state: Session) -> DecisionChange:
    summaries = (f"{line.label} {line.text}" for line in describe_event(record.event, state))
    return DecisionChange(
        session=session,
        position=record.position,
        time=record.time,
        gate=comparison.gate,
        was=comparison.was,
        now=comparison.now,
        summary=next(summaries, record.event.kind),
        reason=comparison.reason,
    )


def _strictest_objection(decision: Decision, gate: str) -> Objection | None:
    objections = [objection for objection in decision.objections if objection.gate == gate]
    return max(objections, key=lambda objection: MODES.index(objection.mode), default=None)


def _mode_of(objection: Objection | None) -> str:
    if objection is None:
        return _NO_OBJECTION
    return objection.mode


def _reason_of(objection: Objection | None) -> str:
    if objection is None:
        return ""
    return objection.reason

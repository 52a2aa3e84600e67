"""What another policy would have decided. Each moment is judged against the history as it really went."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from supervisor.events import (
    MODES,
    CallStarted,
    Decision,
    Event,
    FileEdited,
    Objection,
    PolicyInForce,
    Prompted,
    Record,
    Stopping,
)
from supervisor.evidence.commits import commits_in
from supervisor.evidence.debt import owed
from supervisor.gates import DEFAULT_MODES, GATES
from supervisor.gates.decide import decide
from supervisor.gates.scatter import notes_in
from supervisor.policy.layers import layered
from supervisor.policy.models import Policy, policy_from_json
from supervisor.reports.page import Page, Section, Table
from supervisor.reports.replay import decisions
from supervisor.reports.timeline import describe
from supervisor.state.calls import Moment
from supervisor.state.session import Session
from supervisor.text.wording import counted

NO_OBJECTION = "none"
VERIFYING = ("verify-before-stop", "verify-before-commit")


class Change(NamedTuple):
    session: str
    position: int
    time: float
    gate: str
    was: str
    now: str
    moment: str
    reason: str


@dataclass
class Backtest:
    policy: Policy
    on_top: bool = False
    sessions: int = 0
    editing_turns: int = 0
    changes: list[Change] = field(default_factory=list)
    undecidable: Counter[str] = field(default_factory=Counter)  # By gate.

    def run(self, session: str, records: Sequence[Record]) -> None:
        self.sessions += 1
        self.editing_turns += editing_turns(records)
        policies = [each.event for each in records if isinstance(each.event, PolicyInForce)]
        then = [policy_from_json(each.policy) for each in policies]
        state, seen = Session(), set()
        cut_prompts = any(isinstance(each.event, Prompted) and each.event.text.endswith("…") for each in records)
        for record, recorded in decisions([self.swapped(record) for record in records], state):
            event, again = record.event, decide(state.policy, state, record.event)
            lacking = set(lacking_evidence(state, event, then, cut_prompts))
            for gate in sorted({each.gate for each in (*recorded.objections, *again.objections)} | lacking):
                was, now = strictest(recorded, gate), strictest(again, gate)
                modes = (was.mode if was else NO_OBJECTION, now.mode if now else NO_OBJECTION)
                reason = (now or was or Objection(gate=gate, mode="off", reason="")).reason
                # The same debt at a later stop, or the same refusal of a retry, is no new change.
                key = (gate, modes, latest_debt(state) if gate in VERIFYING else reason or record.position)
                if key in seen or (gate not in lacking and modes[0] == modes[1]):
                    continue
                seen.add(key)
                if gate in lacking:
                    self.undecidable[gate] += 1
                else:
                    moment = next((f"{said.label} {said.text}" for said in describe(event, state)), event.kind)
                    self.changes.append(Change(session, record.position, record.time, gate, *modes, moment, reason))

    def swapped(self, record: Record) -> Record:
        if not isinstance(record.event, PolicyInForce):
            return record
        below = [policy_from_json(record.event.policy)] * self.on_top
        text = layered(DEFAULT_MODES, *below, self.policy).to_json()
        return record._replace(event=record.event.model_copy(update={"policy": text}))

    def to_json(self) -> dict[str, Any]:
        changes = [change._asdict() for change in self.changes]
        counts = {"sessions": self.sessions, "editing_turns": self.editing_turns}
        return counts | {"changes": changes, "undecidable": self.undecidable.total()}

    def page(self) -> Page:
        kinds = Counter((change.gate, change.was, change.now) for change in self.changes)
        lines = [f"{counted(len(self.changes), 'decision')} would change in {counted(self.sessions, 'session')}."]
        if held := sum(change.now in ("ask", "deny") for change in self.changes):
            lines += [f"That is {counted(held, 'more interruption')} in {counted(self.editing_turns, 'editing turn')}."]
        lines += [
            f"{gate}: {counted(n, 'moment')} undecidable, as the evidence was not kept."
            for gate, n in self.undecidable.items()
        ]
        summary = Table(("gate", "was", "now", "decisions"), [(*kind, number) for kind, number in kinds.most_common()])
        rows = [(c.session[:8], str(c.position), c.gate, c.was, c.now, f"{c.moment}\n{c.reason}") for c in self.changes]
        each = Table(("session", "at", "gate", "was", "now", "moment and reason"), rows)
        hint = "`supervisor replay SESSION --at N` shows the state at one of them."
        return Page("Backtest", [Section("", lines, summary), Section("The changes", [hint] * bool(rows), each)])


def editing_turns(records: Sequence[Record]) -> int:
    turns, edited = 0, False
    for event in (record.event for record in records):
        edited |= isinstance(event, FileEdited) and bool(event.tree)
        if isinstance(event, Stopping) and not event.agent:
            turns, edited = turns + edited, False
    return turns


def latest_debt(state: Session) -> Moment:
    debt = owed(state)
    changes = (*debt.unchecked, *debt.unclear, *debt.uncheckable)
    return max([*(change.moment for change in changes), *(run.moment for run in debt.red)], default=state.edits.last)


def strictest(verdict: Decision, gate: str) -> Objection | None:
    own = (objection for objection in verdict.objections if objection.gate == gate)
    return max(own, key=lambda objection: MODES.index(objection.mode), default=None)


def lacking_evidence(state: Session, event: Event, then: Sequence[Policy], cut_prompts: bool) -> Iterator[str]:
    """The gates whose verdict would rest on something that nobody looked at, or that the log does not keep."""
    gates = gates_in_the_dark(state, event, then, cut_prompts)
    yield from (gate for gate in gates if state.policy.gates.mode(gate) != "off")


def gates_in_the_dark(state: Session, event: Event, then: Sequence[Policy], cut_prompts: bool) -> Iterator[str]:
    policy, is_call = state.policy, isinstance(event, CallStarted)
    if isinstance(event, CallStarted) and event.writes:
        if any(guard.content and not any(guard in old.guards for old in then) for guard in policy.guards):
            yield "own-guards"
        if any(not any(home in old.homes for old in then) for home in policy.homes) and notes_in(event):
            yield "scatter"
        new_reads = [read for read in policy.reads if read.words and not any(read in old.reads for old in then)]
        if cut_prompts and any(state.words.get(event.agent, set()).isdisjoint(read.words) for read in new_reads):
            yield "required-reads"
    commits = isinstance(event, CallStarted) and commits_in(state, event)
    if (commits or (isinstance(event, Stopping) and not event.agent)) and state.edits.changes:
        debt, new_checks = owed(state), any(not any(check in old.checks for old in then) for check in policy.checks)
        never_looked = state.last_origin == "import" and debt.uncheckable and not (debt.unchecked or debt.red)
        unseen_tree = not is_call and policy.gates.stop.require_clean and not state.trees
        if never_looked or unseen_tree or (new_checks and debt.unverified):
            yield VERIFYING[is_call]
    for gate in (gate for gate in GATES if gate.needs and gate.name not in VERIFYING and isinstance(event, gate.hears)):
        needs = gate.needs(policy, state, event) if gate.needs and state.last_origin == "import" else None
        if needs and needs.trees and not any(gate.judge(policy, state, event)):
            yield gate.name

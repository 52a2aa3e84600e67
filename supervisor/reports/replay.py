"""Running a recorded session through the folds and gates again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from supervisor.events import SILENCE, CallEnded, CheckRan, Decided, Decision, Gap, Record, TreeScanned
from supervisor.evidence.debt import Debt, owed
from supervisor.gates.decide import GATED, decide
from supervisor.observe.commands import MAY_WRITE_ANYTHING
from supervisor.state.session import Session, fold
from supervisor.text.wording import one_line


@dataclass(frozen=True, slots=True)
class Difference:
    position: int
    recorded: Decision
    again: Decision
    by: str  # The version that decided at the time.


def decisions(records: Sequence[Record], state: Session) -> Iterator[tuple[Record, Decision]]:
    """Each event that was put to the gates, with the verdict that it got. `state` has just taken it in."""
    recorded = {record.event.saw: record.event.verdict for record in records if isinstance(record.event, Decided)}
    for record in records:
        fold(state, record)
        if isinstance(record.event, GATED) and record.origin != "spool":
            yield record, recorded.get(record.position, SILENCE)


def differences(records: Sequence[Record]) -> list[Difference]:
    state = Session()
    return [
        Difference(record.position, verdict, again, state.context.by)
        for record, verdict in decisions(records, state)
        if (again := decide(state.policy, state, record.event)) != verdict
    ]


@dataclass(frozen=True)
class Outcome:
    """Where a session stands after some of its events."""

    state: Session
    debt: Debt
    gaps: list[str]

    @classmethod
    def after(cls, records: Sequence[Record]) -> "Outcome":
        state, gaps = Session(), []
        for record in records:
            if cause := gap_at(record, state):
                gaps.append(f"at {record.position}: {cause}")
            fold(state, record)
        state.working.clear()  # What a subagent still at work has changed is unverified all the same.
        return cls(state, owed(state), gaps)

    @property
    def checks(self) -> list[CheckRan]:
        return [run.event for run in self.state.checks.runs.values()]

    def to_json(self) -> dict[str, Any]:
        return {
            "checks": [
                {"command": run.command, "verdict": run.verdict, "masked": run.masked, **run.check.model_dump()}
                for run in self.checks
            ],
            "edits": [path for path, change in self.state.edits.changes.items() if not change.undone],
            "reads": [
                {"agent": agent, "path": path, "lines": known.ranges}
                for agent, files in self.state.reads.by_agent.items()
                for path, known in files.items()
            ],
            "unverified": self.debt.unverified,
            "failing": [run.name for run in self.debt.red],
            "gaps": self.gaps,
        }


def gap_at(record: Record, state: Session) -> str:
    event = record.event
    if isinstance(event, Gap):
        return event.cause
    if isinstance(event, TreeScanned) and not event.complete:
        return "a work tree could not be scanned for changes"
    call = state.calls.open.get(event.call) if isinstance(event, CallEnded) and record.origin == "spool" else None
    if call and any(step.effect in MAY_WRITE_ANYTHING for step in call.event.steps):
        return f"the daemon was down, and did not see what `{one_line(call.event.command, 60)}` changed"
    return ""


def events_json(records: Sequence[Record]) -> list[dict[str, Any]]:
    return [
        {"position": position, "time": time, "origin": origin, "kind": event.kind, **event.model_dump(mode="json")}
        for position, time, origin, event in records
    ]


def decisions_json(records: Sequence[Record]) -> list[dict[str, Any]]:
    return [
        {"position": event.saw, "agent": event.agent, "by": event.by, **objection.model_dump(exclude={"cause"})}
        for _, _, _, event in records
        if isinstance(event, Decided)
        for objection in event.verdict.objections
    ]

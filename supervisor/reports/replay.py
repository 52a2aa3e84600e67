"""Running a recorded session through the folds and gates again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from supervisor import __version__
from supervisor.events import SILENCE, CallStarted, CheckRan, Decided, Decision, Gap, LookFailed, Record, TreeScanned
from supervisor.evidence.debt import Debt, owed
from supervisor.evidence.failures import Bearing, Failure
from supervisor.evidence.memo import until_next_event
from supervisor.evidence.standing import Status
from supervisor.gates.decide import GATED, decide
from supervisor.gates.shared.blindness import name_obstacle
from supervisor.pipeline.surveys import has_open_questions
from supervisor.state.looks import Omission
from supervisor.state.session import Session, fold
from supervisor.text.wording import listed, one_line

_MAX_COMMAND_SHOWN = 60
_MAX_CAUSES = 50


class GatedRecord(NamedTuple):
    """An event that was put to the gates, and the decision that it got at the time."""

    record: Record
    decision: Decision


@dataclass(frozen=True, slots=True)
class Mismatch:
    """An event on which this version decides otherwise than the log says."""

    position: int
    recorded: Decision
    again: Decision
    by: str  # The version that decided at the time.

    @property
    def is_fault(self) -> bool:
        """Another version may rightly decide otherwise. The same version never may."""
        return self.by == __version__


def replay(records: Sequence[Record], state: Session) -> Iterator[GatedRecord]:
    """Fold records into `state`, and pause after each one that was put to the gates."""
    decisions = {record.event.saw: record.event.decision for record in records if isinstance(record.event, Decided)}
    for record in records:
        fold(state, record)
        # What came through the spool had happened already, so no gate had a say.
        if isinstance(record.event, GATED) and record.origin != "spool":
            yield GatedRecord(record, decisions.get(record.position, SILENCE))


def find_mismatches(records: Sequence[Record]) -> list[Mismatch]:
    """Decide on each event of a session again, and return those on which the log differs."""
    state = Session()
    mismatches = []
    for record, recorded in replay(records, state):
        again = decide(state.policy, state, record.event)
        if again != recorded:
            mismatches.append(Mismatch(record.position, recorded=recorded, again=again, by=state.context.by))
    return mismatches


@dataclass(frozen=True)
class SessionOutcome:
    """Where a session stands after some of its events."""

    state: Session
    debt: Debt

    @classmethod
    def after(cls, records: Sequence[Record]) -> "SessionOutcome":
        state = Session()
        for record in records:
            fold(state, record)
        return cls.of(state)

    @classmethod
    def of(cls, state: Session) -> "SessionOutcome":
        """The outcome so far of a session that may go on. It holds until `state` takes in another event."""
        if state.busy_subagents:
            state = _with_subagents_done(state)
        return cls(state, owed(state))

    @cached_property
    def gaps(self) -> list[str]:
        """What the log lacks, in words, each with its place."""
        omissions = self.state.looks.omissions
        gaps = [f"at event {omission.position}: {_cause_of(omission, self.state)}" for omission in omissions]
        return gaps + [f"at the end: {cause}" for cause in self._open_questions]

    @property
    def causes_of_gaps(self) -> tuple[str, ...]:
        """Those of the latest gaps, each once. A blind session may have a gap for every command."""
        causes = [_cause_of(omission, self.state) for omission in self.state.looks.omissions[-_MAX_CAUSES:]]
        return tuple(dict.fromkeys([*causes, *self._open_questions]))

    @property
    def _open_questions(self) -> list[str]:
        return [*_unfinished_looks(self.state), *_left_open_by_a_transcript(self.state)]

    @property
    def checks(self) -> list[CheckRan]:
        """The last account of each run."""
        return [run.event for run in self.state.checks.runs.values()]

    @property
    def failures(self) -> list[Failure]:
        """Those that keep it from being verified. That a failure is waived, or may be an old one, is not enough."""
        others = [failure for failure in self.debt.other_failures if failure.bearing is not Bearing.NOT_CAUSED]
        return self.debt.failures + others

    @property
    def waived(self) -> list[str]:
        """The paths of the changes that the user has let go without evidence, sorted."""
        return sorted(change.path for change in self.debt.having(Status.WAIVED))

    @property
    def exempt(self) -> list[str]:
        """The paths of the changes that the policy lets off, sorted. They are no findings, and nothing vouches."""
        state = self.state
        if not state.policy.exempt:
            return []
        lasting = (change for change in state.edits.changes.values() if not change.undone)
        return sorted(each.path for each in lasting if state.policy.exempts(each.path, each.tree, state.context.home))

    @property
    def unchecked_configuration(self) -> list[str]:
        """The paths of those changes, sorted. Few checks can see such a file, so they are named and are no findings."""
        return sorted(change.path for change in self.debt.having(Status.CONFIG))

    @property
    def finding_count(self) -> int:
        return len(self.debt.unverified) + len(self.failures) + len(self.waived) + len(self.gaps)

    @property
    def is_verified(self) -> bool:
        return self.finding_count == 0

    def to_json(self) -> dict[str, Any]:
        reads = []
        for agent, files in self.state.reads.by_agent.items():
            reads += [{"agent": agent, "path": path, "lines": knowledge.ranges} for path, knowledge in files.items()]
        return {
            "checks": [
                {"command": run.command, "verdict": run.verdict, "masked": run.masked, **run.check.model_dump()}
                for run in self.checks
            ],
            "edits": [path for path, change in self.state.edits.changes.items() if not change.undone],
            "reads": reads,
            "unverified": self.debt.unverified,
            "failing": [failure.run.name for failure in self.failures],
            "waived": self.waived,
            "exempt": self.exempt,
            "unchecked_configuration": self.unchecked_configuration,
            "gaps": self.gaps,
        }


@until_next_event
def _with_subagents_done(state: Session) -> Session:
    """What a subagent still at work has changed is unverified all the same. The copy shares all else."""
    return replace(state, busy_subagents=set())


def _cause_of(omission: Omission, state: Session) -> str:
    match event := omission.event:
        case Gap():
            return event.cause
        case LookFailed():
            return name_obstacle(state, event)
        case TreeScanned():
            return "a work tree could not be scanned for changes"
        case Decided():
            return f"a gate failed ({one_line(event.decision.errors[0], _MAX_COMMAND_SHOWN)})"
        case CallStarted():
            command = one_line(event.command, _MAX_COMMAND_SHOWN)
            return f"the daemon was down, and did not see what `{command}` changed"


def _unfinished_looks(state: Session) -> Iterator[str]:
    """Say what the slow observers still owe. A look that was late or failed is no gap once its answers are in."""
    for call in state.calls.awaiting_scan.values():
        yield f"it is not yet known what `{one_line(call.event.command, _MAX_COMMAND_SHOWN)}` changed"
    failures = [failure for failure in state.looks.blind_spots.values() if failure.sought != "edits"]
    if failures and has_open_questions(state):
        yield name_obstacle(state, failures[-1])


def _left_open_by_a_transcript(state: Session) -> Iterator[str]:
    if paths := [state.short(path) for path in state.edits.unplaced.doubtful]:
        yield f"it changed code outside its project, and no check is known to see that ({listed(paths, limit=2)})"
    if state.unseen_subagent_at and not state.work.subagent_kinds:
        yield "its history lacks what its subagents did"


def events_json(records: Sequence[Record]) -> list[dict[str, Any]]:
    """The `events` of `replay --json`."""
    return [
        {"position": position, "time": time, "origin": origin, "kind": event.kind, **event.model_dump(mode="json")}
        for position, time, origin, event in records
    ]


def decisions_json(records: Sequence[Record]) -> list[dict[str, Any]]:
    """The `decisions` of `replay --json`: one entry for each objection."""
    gaps = (record.event for record in records if isinstance(record.event, Gap))
    unheard = {gap.unheard.saw for gap in gaps if gap.unheard}
    entries = []
    for record in records:
        event = record.event
        if not isinstance(event, Decided):
            continue
        for objection in event.decision.objections:
            fields = objection.model_dump(exclude={"cause"})
            entries.append(
                {
                    "position": event.saw,
                    "agent": event.agent,
                    "by": event.by,
                    "heard": event.saw not in unheard,
                    **fields,
                }
            )
    return entries

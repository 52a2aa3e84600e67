"""The account of an objection: all that `why` and the board show of it."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from supervisor.events import Mode, Record
from supervisor.files.places import Places
from supervisor.reports.objections.facts import ObjectionFact, describe_action, facts_of
from supervisor.reports.objections.grounds import JudgedObjection, dismissal_of, judge_again
from supervisor.reports.objections.narrowing import DEBT_GATES, narrowing_for
from supervisor.reports.objections.raised import ObjectionId, objections_in
from supervisor.reports.objections.rules import RuleFinder

# For the objections whose grounds name no mend of their own.
_MEND_BY_GATE = {
    "required-reads": "Read all of each file that is named, and try again.",
    "read-before-edit": "Read the file as it is now, and try again.",
    "honest-claims": "Make the message true, or correct it.",
    "plain-question": "Ask with the client's tool for questions.",
    "shell-guard": "Keep a copy of what is at stake first, or have the user agree.",
    "protected-paths": "Leave it to the user, or have them agree.",
    "own-guards": "Do without it, or leave it to the user.",
    "output-contract": "Answer again, with all that the contract asks for.",
    "task-room": "Read the room's brief, and leave its bar as it is.",
    "pipeline-phase": "Keep to the phase that is in progress. `supervisor pipeline status` shows it.",
}
_ANY_MEND = "Do as the reason says."


class WayOut(NamedTuple):
    """Something that the user can do about an objection."""

    command: str  # To type in a terminal, or into a prompt.
    effect: str


@dataclass(frozen=True, slots=True)
class ObjectionAccount:
    id: ObjectionId
    gate: str
    mode: Mode
    reason: str  # As the agent got it.
    problem: str  # That, less what it says to do.
    action: str  # What the agent was about to do, such as "run `git push`".
    position: int  # Of that call or stop.
    time: float
    agent: str  # Empty for the main agent.
    project: str
    was_heard: bool  # Not so where its gate only watched, or the answer came too late.
    is_imported: bool
    facts: tuple[ObjectionFact, ...]
    mend: str  # What the agent can do.
    ways_out: tuple[WayOut, ...]
    can_be_waived: bool  # A dismissal of it would keep it from coming back.
    dismissed_at: float | None

    @property
    def is_dismissed(self) -> bool:
        return self.dismissed_at is not None

    @property
    def headline(self) -> str:
        """Such as "verify-before-stop refused to let the agent end its turn."."""
        who = "a subagent" if self.agent else "the agent"
        if not self.was_heard:
            return f"{self.gate} would have objected when {who} was about to {self.action}."
        if self.mode == "deny":
            return f"{self.gate} refused to let {who} {self.action}."
        if self.mode == "ask":
            return f"{self.gate} asked you whether {who} may {self.action}."
        return f"{self.gate} warned when {who} was about to {self.action}."

    def as_dismissed(self, time: float) -> "ObjectionAccount":
        """The same account after a dismissal, which takes the first way out."""
        if self.is_dismissed:
            return self
        return replace(self, dismissed_at=time, ways_out=self.ways_out[1:])

    def to_json(self) -> dict[str, Any]:
        return {
            "id": str(self.id),
            "session": self.id.session,
            "project": self.project,
            "gate": self.gate,
            "mode": self.mode,
            "heard": self.was_heard,
            "position": self.position,
            "time": self.time,
            "agent": self.agent,
            "action": self.action,
            "reason": self.reason,
            "facts": [fact._asdict() for fact in self.facts],
            "mend": self.mend,
            "ways_out": [way._asdict() for way in self.ways_out],
            "dismissed": self.is_dismissed,
        }


def explain_objections(
    session: str, records: Sequence[Record], places: Places, numbers: Collection[int] | None = None
) -> list[ObjectionAccount]:
    """The accounts of a session's objections in their order, or only of those with these numbers. It folds once."""
    wanted = [each for each in objections_in(session, records) if numbers is None or each.id.number in numbers]
    rules = RuleFinder(places)
    return [account_of(judged, records, rules) for judged in judge_again(wanted, records)]


def account_of(judged: JudgedObjection, records: Sequence[Record], rules: RuleFinder) -> ObjectionAccount:
    raised = judged.raised
    objection = raised.objection
    dismissal = dismissal_of(judged)
    can_be_waived = bool(dismissal.paths or dismissal.failures or dismissal.matters)
    problem = objection.reason
    if judged.grounds.mend:
        problem = objection.reason.partition(judged.grounds.mend)[0].strip()
    return ObjectionAccount(
        id=raised.id,
        gate=objection.gate,
        mode=objection.mode,
        reason=objection.reason,
        problem=problem,
        action=describe_action(judged.raised.subject.event, judged.state),
        position=raised.subject.position,
        time=raised.subject.time,
        agent=raised.subject.event.agent,
        project=judged.state.context.project,
        was_heard=raised.was_heard,
        is_imported=raised.subject.origin == "import",
        facts=tuple(facts_of(judged, records, rules)),
        mend=judged.grounds.mend or _MEND_BY_GATE.get(objection.gate, _ANY_MEND),
        ways_out=tuple(_ways_out(judged, can_be_waived=can_be_waived)),
        can_be_waived=can_be_waived,
        dismissed_at=raised.dismissed_at,
    )


def _ways_out(judged: JudgedObjection, *, can_be_waived: bool) -> Iterator[WayOut]:
    """The narrowest first."""
    raised = judged.raised
    gate = raised.objection.gate
    dismiss = f"supervisor dismiss {shlex.quote(raised.id.short)}"
    if raised.dismissed_at is None and can_be_waived:
        yield WayOut(dismiss, "It was wrong: waive it for this session.")
    elif raised.dismissed_at is None:
        yield WayOut(dismiss, "It was wrong: count it against its gate.")
    narrowing = narrowing_for(judged)
    if narrowing.addition:
        yield WayOut(f"{dismiss} --always", f"Plan to end it for good: {narrowing.summary}")
    if not raised.was_heard:
        return
    if gate in DEBT_GATES:
        yield WayOut("supervisor: skip", "In your next prompt, this waives all checks up to the end of that turn.")
    yield WayOut(f"supervisor pause 1h --project --gate {gate}", "Let this gate only watch for an hour.")

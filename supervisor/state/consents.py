"""What the user has allowed in this session, so that no guard asks about it again."""

from dataclasses import dataclass, field

from supervisor.events import CallEnded, Decided
from supervisor.state.calls import put_bounded


def has_run(ended: CallEnded) -> bool:
    """A command that ran and failed has a status. Some clients report a declined call as a failure without one."""
    return ended.outcome in ("ok", "background") or ended.status is not None


@dataclass(slots=True)
class Consents:
    """No client tells a hook how the user answered. But a call that was put to the user, and then ran, was allowed."""

    _asked: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # Each gate and subject, by call.
    _given: set[tuple[str, str]] = field(default_factory=set)

    def note_decision(self, event: Decided) -> None:
        if event.call and event.decision.mode == "ask":
            questions = [objection for objection in event.decision.objections if objection.mode == "ask"]
            asked = [(question.gate, subject) for question in questions for subject in question.subjects]
            put_bounded(self._asked, event.call, asked)

    def note_end(self, event: CallEnded) -> None:
        asked = self._asked.pop(event.call, None)
        if asked and has_run(event):
            self._given.update(asked)

    def withdraw(self, call: str) -> None:
        """The question about a call never reached the user."""
        self._asked.pop(call, None)

    def has(self, gate: str, subject: str) -> bool:
        return (gate, subject) in self._given

"""Our own refusals, counted so that no loop of them is endless."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import Decided, Objection

MAX_REFUSED_STOPS = 2
COMMIT = "commit"  # The subject of an objection to a commit, where other objections name paths.


def _refusals_in(event: Decided) -> list[Objection]:
    return [objection for objection in event.decision.objections if objection.mode in ("ask", "deny")]


class _GateAndAgent(NamedTuple):
    gate: str
    agent: str


@dataclass(slots=True)
class _Streak:
    """One gate's refusals of one agent, with no progress between them."""

    length: int = 0
    subjects: set[str] = field(default_factory=set)  # What they asked the agent to attend to.


@dataclass(slots=True)
class Refusals:
    """How often each agent was held up in this turn, by `ask` or `deny`, and where a gate has given way."""

    streaks: dict[_GateAndAgent, _Streak] = field(default_factory=dict)
    stops: dict[str, int] = field(default_factory=dict)  # The refused stops of all gates together, by agent.
    given_up: dict[_GateAndAgent, set[str]] = field(default_factory=dict)  # Subjects that are no longer asked for.
    gave_way_at: dict[str, int] = field(default_factory=dict)  # The position at which it last did so, by gate.

    def add(self, event: Decided) -> None:
        """Count the refusals in a decision, and keep its overrides."""
        refusals = _refusals_in(event)
        # A gate counts once for each decision, however many objections it has.
        for gate in {objection.gate for objection in refusals}:
            self.streaks.setdefault(_GateAndAgent(gate, event.agent), _Streak()).length += 1
        for objection in refusals:
            self.streaks[_GateAndAgent(objection.gate, event.agent)].subjects.update(objection.subjects)
        if refusals and not event.call:
            self.stops[event.agent] = self.stops.get(event.agent, 0) + 1

        for override in event.decision.overrides:
            if override.how != "pause":
                self.gave_way_at[override.gate] = event.saw
                self.given_up.setdefault(_GateAndAgent(override.gate, event.agent), set()).update(override.subjects)

    def take_back(self, event: Decided) -> None:
        """Stop counting the refusals in a decision that never reached the client."""
        gates = {objection.gate for objection in _refusals_in(event)}
        for gate in gates:
            if streak := self.streaks.get(_GateAndAgent(gate, event.agent)):
                streak.length = max(streak.length - 1, 0)
        if gates and not event.call and self.stops.get(event.agent):
            self.stops[event.agent] -= 1

    def count(self, gate: str, agent: str) -> int:
        """How often a gate has refused an agent in this turn, since the agent last made progress."""
        streak = self.streaks.get(_GateAndAgent(gate, agent))
        if streak is None:
            return 0
        return streak.length

    def is_at_stop_bound(self, agent: str) -> bool:
        """Whether an agent was sent back so often in this turn that its next stop must go through."""
        return self.stops.get(agent, 0) >= MAX_REFUSED_STOPS

    def subjects_given_up(self, gate: str, agent: str) -> Collection[str]:
        return self.given_up.get(_GateAndAgent(gate, agent), ())

    def note_progress(self, agent: str, subject: str) -> None:
        """The agent has read more of a file, or has committed: the gates that wanted that count afresh."""
        for key, streak in list(self.streaks.items()):
            if key.agent == agent and subject in streak.subjects:
                del self.streaks[key]

    def start_turn(self) -> None:
        self.streaks.clear()
        self.stops.clear()

    def forget_given_up(self, agent: str) -> None:
        self.given_up = {key: subjects for key, subjects in self.given_up.items() if key.agent != agent}

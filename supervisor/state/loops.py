"""Our own refusals, counted so that no loop of them is endless, and what has been said already."""

from dataclasses import dataclass, field

from supervisor.events import Decided

Key = tuple[str, str]  # A gate and an agent.
MAX_REFUSED_STOPS = 2
COMMIT = "commit"  # What a refused commit wants, in place of a path.
STOPS = "stops"  # In place of a gate: the refused stops of all gates together.


@dataclass(slots=True)
class Loops:
    refusals: dict[Key, int] = field(default_factory=dict)
    wanted: dict[Key, set[str]] = field(default_factory=dict)  # What those refusals asked for.
    given_up: dict[Key, set[str]] = field(default_factory=dict)
    gave_way_at: dict[str, int] = field(default_factory=dict)  # By gate.
    told: set[str] = field(default_factory=set)

    def decided(self, event: Decided) -> None:
        verdict = event.verdict
        self.told.update(notice.cause for notice in verdict.notices)
        self.told.update(objection.cause for objection in verdict.objections if objection.mode == "warn")
        held = [objection for objection in verdict.objections if objection.mode in ("ask", "deny")]
        for gate in {objection.gate for objection in held} | ({STOPS} if held and not event.call else set()):
            self.refusals[gate, event.agent] = self.refused(gate, event.agent) + 1
        for objection in held:
            self.wanted.setdefault((objection.gate, event.agent), set()).update(objection.subjects)
        for override in verdict.overrides:
            if override.how != "pause":
                self.gave_way_at[override.gate] = event.saw
                self.given_up.setdefault((override.gate, event.agent), set()).update(override.subjects)

    def refused(self, gate: str, agent: str) -> int:
        return self.refusals.get((gate, agent), 0)

    def stopped_enough(self, agent: str) -> bool:
        return self.refused(STOPS, agent) >= MAX_REFUSED_STOPS

    def progressed(self, agent: str, path: str) -> None:
        """The agent has read more of a file, or has committed: the gates that wanted that count afresh."""
        for key in [key for key, paths in self.wanted.items() if key[1] == agent and path in paths]:
            del self.wanted[key], self.refusals[key]

    def new_turn(self) -> None:
        self.refusals.clear()
        self.wanted.clear()

    def forget(self, agent: str) -> None:
        self.given_up = {key: paths for key, paths in self.given_up.items() if key[1] != agent}

"""Rooms, runs and contracts, as far as a session has met them."""

from dataclasses import dataclass, field

from supervisor.events import ContractSeen, PhaseState, RoomSeen, RunSeen


@dataclass(slots=True)
class Work:
    seen: list[RoomSeen | RunSeen] = field(default_factory=list)  # For the latest call that had any.
    passed_on: dict[str, str] = field(default_factory=dict)  # A room's content when its check last passed.
    phases: dict[str, dict[str, PhaseState]] = field(default_factory=dict)  # By run.
    names: dict[str, str] = field(default_factory=dict)  # Each subagent's kind.
    written: dict[str, dict[str, None]] = field(default_factory=dict)  # Each subagent's files.
    contracts: dict[str, ContractSeen] = field(default_factory=dict)  # By subagent.

    def see(self, event: RoomSeen | RunSeen) -> None:
        self.seen = [each for each in self.seen if each.call == event.call] + [event]

    def rooms(self, call: str) -> list[RoomSeen]:
        return [each for each in self.seen if each.call == call and isinstance(each, RoomSeen)]

    def runs(self, call: str) -> list[RunSeen]:
        return [each for each in self.seen if each.call == call and isinstance(each, RunSeen)]

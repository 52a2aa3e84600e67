"""Task rooms, the runs of pipelines and subagents' contracts, as far as a session has met them."""

from dataclasses import dataclass, field

from supervisor.events import ContractSeen, PhaseState, RoomSeen, RunSeen


@dataclass(slots=True)
class Work:
    """What the observers have told a session of its structured work."""

    seen: list[RoomSeen | RunSeen] = field(default_factory=list)  # For the latest call that had any.
    passed_on: dict[str, str] = field(default_factory=dict)  # By room: its content's digest when its check passed.
    phases: dict[str, dict[str, PhaseState]] = field(default_factory=dict)  # By a pipeline's run, then by phase.
    subagent_kinds: dict[str, str] = field(default_factory=dict)  # Such as `auditor`, by subagent.
    subagent_files: dict[str, dict[str, None]] = field(default_factory=dict)  # The paths that each edited, in order.
    contracts: dict[str, ContractSeen] = field(default_factory=dict)  # By subagent.

    def add_seen(self, event: RoomSeen | RunSeen) -> None:
        """Keep a room or a pipeline's run for the decision on its call, and drop those of earlier calls."""
        self.seen = [seen for seen in self.seen if seen.call == event.call]
        self.seen.append(event)

    def rooms_of(self, call_id: str) -> list[RoomSeen]:
        return [seen for seen in self.seen if seen.call == call_id and isinstance(seen, RoomSeen)]

    def pipeline_runs_of(self, call_id: str) -> list[RunSeen]:
        return [seen for seen in self.seen if seen.call == call_id and isinstance(seen, RunSeen)]

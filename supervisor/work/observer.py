"""What a live call or stop has to do with rooms, pipelines' runs and contracts.

Where there is none of them, this costs a few `access` calls for each edit.
"""

from collections.abc import Sequence
from pathlib import Path

from supervisor.events import CallEnded, CallStarted, ContractSeen, Event, Stopping
from supervisor.events.activity import Activity, Stop, ToolUse
from supervisor.observe.observation import Observation
from supervisor.observe.world import Disk
from supervisor.state.session import Session
from supervisor.work.contracts import contract_of, shortcomings
from supervisor.work.room_observer import rooms_checked, rooms_touched
from supervisor.work.run_observer import phase_changes, runs_touched


def observe_work(
    observation: Observation, activity: Activity, state: Session, disk: Disk, harness_folders: Sequence[Path]
) -> list[Event]:
    """More evidence for an observation. It needs the activity too, for text that the events do not keep."""
    subject = observation.subject
    happening = activity.happenings[-1]
    if isinstance(subject, CallStarted) and isinstance(happening, ToolUse):
        return [*rooms_touched(subject, happening, disk), *runs_touched(subject, happening, state)]
    if isinstance(subject, CallEnded) and subject.call in state.calls.open:
        call = state.calls.open[subject.call].event
        return [*rooms_checked(observation.evidence, call), *phase_changes(call, state)]
    if isinstance(subject, Stopping) and isinstance(happening, Stop):
        return _compare_with_contract(subject.agent, happening.message, state, harness_folders)
    return []


def _compare_with_contract(agent: str, message: str, state: Session, harness_folders: Sequence[Path]) -> list[Event]:
    agent_name = state.work.subagent_kinds.get(agent)
    if not agent_name:
        return []
    named_contract = contract_of(agent_name, harness_folders)
    if named_contract is None:
        return []
    name, contract = named_contract
    written = list(state.work.subagent_files.get(agent, ()))
    return [
        ContractSeen(
            agent=agent,
            name=name,
            missing=tuple(shortcomings(contract, message, written)),
            has_verdict=bool(contract.values("first_line")),
        )
    ]

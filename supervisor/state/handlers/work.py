"""What the events of rooms, pipelines and contracts do to a session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from supervisor import events
from supervisor.events import Record

if TYPE_CHECKING:
    from supervisor.state.session import Session


def on_room_or_run_seen(state: Session, event: events.RoomSeen | events.RunSeen, record: Record) -> None:
    state.work.add_seen(event)


def on_room_checked(state: Session, event: events.RoomChecked, record: Record) -> None:
    state.work.passed_on[event.path] = event.passed_on


def on_phase_changed(state: Session, event: events.PhaseChanged, record: Record) -> None:
    state.work.phases.setdefault(event.run, {})[event.phase] = event.state


def on_contract_seen(state: Session, event: events.ContractSeen, record: Record) -> None:
    state.work.contracts[event.agent] = event

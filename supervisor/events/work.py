"""Structured work: task rooms, the runs of pipelines, and subagents' output contracts."""

from typing import Literal

from supervisor.events.base import Event, Value

PhaseState = Literal["pending", "in_progress", "completed", "failed", "skipped"]


class RoomSeen(Event):
    """A task room that a call is about to change."""

    kind = "room-seen"
    call: str
    path: str
    gives_up: bool = False  # It writes a result that says it is blocked.
    closing: str = ""  # Where it writes a result that takes a passing check: a digest of the room's content.
    bar: tuple[str, ...] = ()  # The files of the bar that it may weaken.


class RoomChecked(Event):
    """A room's own check has run."""

    kind = "room-checked"
    path: str
    passed_on: str = ""  # A digest of the room's content, where the check passed.


class PhaseSeen(Value):
    """One phase of a run, as its files describe it."""

    id: str
    state: PhaseState
    layer: int
    outputs: tuple[str, ...] = ()  # Patterns, within the run's folder.
    workers: int | None = None  # How many the plan has, where the phase fans out.
    written: tuple[str, ...] = ()  # Those workers' outputs so far.


class RunSeen(Event):
    """A pipeline's run that a call bears on."""

    kind = "run-seen"
    call: str
    path: str
    config: tuple[str, ...]  # The user's own files in it, the definition first.
    phases: tuple[PhaseSeen, ...]
    faults: tuple[str, ...] = ()  # Of the state file that the call would write.


class PhaseChanged(Event):
    """A phase of a run has moved to another state."""

    kind = "phase-changed"
    run: str
    phase: str
    state: PhaseState


class ContractSeen(Event):
    """How a subagent's answer compares with the contract that its definition names."""

    kind = "contract-seen"
    name: str
    missing: tuple[str, ...] = ()
    has_verdict: bool = False  # The contract wants a ruling, such as PASS or FAIL, on the answer's first line.

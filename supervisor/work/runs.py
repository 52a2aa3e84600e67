"""A run of a pipeline. Its state.yaml is the truth about it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, ConfigDict

from supervisor.events import PhaseState
from supervisor.files.atomic import write_atomically
from supervisor.text.errors import UserError
from supervisor.text.wording import listed
from supervisor.work import conditions
from supervisor.work.definitions import Phase, Pipeline
from supervisor.work.yaml_files import parse_model, text_at

ARTIFACTS, STATE, DEFINITION = "artifacts", "state.yaml", "pipeline.yaml"
SETTLED = ("completed", "skipped")


class RunState(BaseModel):
    model_config = ConfigDict(extra="allow")

    pipeline: str
    phase_states: dict[str, PhaseState]
    failures: dict[str, int] = {}
    notes: dict[str, str] = {}


@dataclass
class Run:
    folder: Path
    pipeline: Pipeline
    state: RunState
    why_no_commands: str = ""

    @classmethod
    def begin(cls, folder: Path, pipeline: Pipeline) -> Self:
        states: dict[str, PhaseState] = {phase.id: "pending" for phase in pipeline.phases}
        return cls(folder, pipeline, RunState(pipeline=pipeline.name, phase_states=states))

    @classmethod
    def read(cls, folder: Path, state_text: str | None = None) -> Self:
        pipeline = definition_of(folder)
        try:
            state = parse_model(RunState, text_at(folder / STATE) if state_text is None else state_text, folder / STATE)
            if odd := state.phase_states.keys() ^ {phase.id for phase in pipeline.phases}:
                raise UserError(f"{folder / STATE}: it and {DEFINITION} differ in {listed(sorted(odd))}. Mend it.")
        except UserError as error:
            raise UserError(f"{error} Or let `supervisor pipeline resume {folder.name}` work it out again.") from None
        return cls(folder, pipeline, state)

    def save(self) -> None:
        write_atomically(self.folder / STATE, yaml.safe_dump(self.state.model_dump(), sort_keys=False).encode(), 0o644)

    def phases(self, *states: str) -> list[Phase]:
        return [phase for phase in self.pipeline.phases if self.state.phase_states[phase.id] in states]

    def entry_faults(self, phase: Phase) -> list[str]:
        waiting = [name for name in self.pipeline.needs(phase) if self.state.phase_states[name] not in SETTLED]
        if waiting:
            return [f"it needs {listed(waiting)} first"]
        gates = conditions.faults(self.folder, phase.entry, self.why_no_commands)
        return [*conditions.missing(self.folder, phase.inputs), *gates]

    def exit_faults(self, phase: Phase) -> list[str]:
        return list(conditions.missing(self.folder, phase.outputs)) or [
            *conditions.faults(self.folder, phase.gates, self.why_no_commands),
            *conditions.unsourced(self.folder, self.pipeline, phase),
        ]

    def set(self, phase: Phase, state: PhaseState, faults: list[str]) -> None:
        self.state.phase_states[phase.id] = state
        self.state.notes.pop(phase.id, None)
        if faults:
            self.state.notes[phase.id] = "; ".join(faults)

    def start_what_is_ready(self) -> None:
        for phase in self.phases("pending") if not self.phases("failed") else ():
            if all(self.state.phase_states[name] in SETTLED for name in self.pipeline.needs(phase)):
                faults = self.entry_faults(phase)
                self.set(phase, "pending" if faults else "in_progress", faults)

    def advance(self, phase: Phase) -> bool:
        """Whether its gates hold. While outputs are missing it is merely unfinished, so asking twice does no harm."""
        faults = self.exit_faults(phase)
        if not faults or any(conditions.missing(self.folder, phase.outputs)):
            self.set(phase, "in_progress" if faults else "completed", faults)
            return not faults
        failures = self.state.failures[phase.id] = self.state.failures.get(phase.id, 0) + 1
        if phase.on_failure != "retry" or failures > phase.retries:
            self.set(phase, "skipped" if phase.on_failure == "skip" else "failed", faults)
        elif not phase.retry_from:
            self.set(phase, "in_progress", faults)
        else:
            again = next(each for each in self.pipeline.phases if each.id == phase.retry_from)
            self.reopen(again, [f"{phase.id} failed: {fault}" for fault in faults])
        return False

    def reopen(self, phase: Phase, faults: list[str]) -> None:
        for later in (each for each in self.pipeline.phases if phase.id in self.pipeline.earlier(each)):
            self.set(later, "pending", [])
        self.set(phase, "in_progress", faults)

    def unearned(self) -> Iterator[tuple[Phase, list[str]]]:
        """Phases that stand as completed, though their gates fail now."""
        yield from ((phase, faults) for phase in self.phases("completed") if (faults := self.exit_faults(phase)))

    def resume(self) -> None:
        for phase, faults in self.unearned():
            if self.state.phase_states[phase.id] == "completed":
                self.reopen(phase, faults)
        for phase in self.phases("failed"):
            self.state.failures.pop(phase.id, None)
            self.state.phase_states[phase.id] = "in_progress"

    def rebuild(self) -> None:
        """From the files alone: as far as the gates hold."""
        self.start_what_is_ready()
        while passed := [
            phase for phase in self.phases("in_progress") if phase.outputs and not self.exit_faults(phase)
        ]:
            for phase in passed:
                self.set(phase, "completed", [])
            self.start_what_is_ready()


def definition_of(folder: Path) -> Pipeline:
    return parse_model(Pipeline, text_at(folder / DEFINITION), folder / DEFINITION)


def runs_in(project: str) -> list[Path]:
    """The latest last."""
    return [path.parent for path in sorted(Path(project, ARTIFACTS).glob(f"*/{DEFINITION}"), key=os.path.getmtime)]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)

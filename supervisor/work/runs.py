"""A run of a pipeline, and the ways in which its phases move.

A run lives in `artifacts/NAME/`, with a copy of its definition. Its `state.yaml` is the truth about it. A phase goes
from `pending` to `in_progress` once those that it needs are settled and its entry conditions hold, and on to
`completed` once its outputs exist and its exit conditions hold. If these fail, its `on_failure` says whether it is
`failed`, `skipped` or tried again. Work that a verdict judges is remembered: if it is rejected it must change, and if
it changes once it is accepted, its phase is reopened.
"""

import fcntl
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import yaml
from pydantic import BaseModel, ConfigDict

from supervisor.events import PhaseState
from supervisor.files.atomic import replace_atomically
from supervisor.files.yaml_files import parse_model, read_small_file
from supervisor.text.errors import UserError
from supervisor.text.wording import listed
from supervisor.work.assessor import Assessor, work_of
from supervisor.work.conditions import condition_faults, missing_file_faults
from supervisor.work.definitions import Phase, PipelineDefinition
from supervisor.work.history import RunHistory
from supervisor.work.run_evidence import Assessment, RunEvidence

ARTIFACTS_FOLDER = "artifacts"
STATE_FILE = "state.yaml"
DEFINITION_FILE = "pipeline.yaml"

# A phase in one of these states no longer holds up the phases that need it.
SETTLED_STATES = ("completed", "skipped")


class RunState(BaseModel):
    """The content of `state.yaml`. Keys that somebody else has added are kept."""

    model_config = ConfigDict(extra="allow")

    pipeline: str
    phase_states: dict[str, PhaseState]
    failures: dict[str, int] = {}  # How often each phase has failed its exit conditions.
    notes: dict[str, str] = {}  # The latest faults of each phase that has any.
    history: RunHistory = RunHistory()


class UnearnedPhase(NamedTuple):
    """A phase that stands as completed, though its exit conditions fail at present."""

    phase: Phase
    faults: list[str]


@dataclass
class PipelineRun:
    """One execution of a pipeline. Its methods change the state in memory only, until `save` is called."""

    folder: Path
    pipeline: PipelineDefinition
    state: RunState
    why_no_commands: str = ""  # If it is set, a `command` condition is not run, and fails with this reason.
    evidence: RunEvidence | None = None  # Without it, no phase that needs more than its files is completed.

    @classmethod
    def begin(cls, folder: Path, pipeline: PipelineDefinition) -> Self:
        """A new run, in which every phase is pending."""
        states: dict[str, PhaseState] = {phase.id: "pending" for phase in pipeline.phases}
        return cls(folder, pipeline, RunState(pipeline=pipeline.name, phase_states=states))

    @classmethod
    def read(cls, folder: Path, state_text: str | None = None) -> Self:
        """The run in a folder. `state_text`, if it is given, stands in for the state file. Raises UserError."""
        pipeline = definition_of(folder)
        try:
            state = _read_state(folder / STATE_FILE, state_text, pipeline)
        except UserError as error:
            raise UserError(f"{error} Or let `supervisor pipeline resume {folder.name}` work it out again.") from None
        return cls(folder, pipeline, state)

    def save(self) -> None:
        data = self.state.model_dump()
        data["history"] = self.state.history.model_dump(exclude_defaults=True)
        text = yaml.safe_dump(data, sort_keys=False)
        replace_atomically(self.folder / STATE_FILE, text.encode(), mode=0o644)

    def phases_in(self, *states: str) -> list[Phase]:
        """The phases that are in any of these states, in the definition's order."""
        return [phase for phase in self.pipeline.phases if self.state.phase_states[phase.id] in states]

    def entry_faults(self, phase: Phase) -> list[str]:
        """What keeps a phase from starting."""
        if unsettled := self._unsettled_needs(phase):
            return [f"it needs {listed(unsettled)} first"]
        return [
            *missing_file_faults(self.folder, phase.inputs),
            *condition_faults(self.folder, phase.entry, self.why_no_commands),
        ]

    def exit_faults(self, phase: Phase) -> list[str]:
        """What keeps a phase from being completed. Its conditions are tested only once its outputs exist."""
        return self._assessor.assess(phase).faults

    def unearned_phases(self) -> Iterator[UnearnedPhase]:
        for phase in self.phases_in("completed"):
            if faults := self._assessor.assess(phase, is_completed=True).faults:
                yield UnearnedPhase(phase, faults)

    def reopen_what_changed(self) -> bool:
        """Reopen each completed phase whose work is no longer what was accepted, and return whether there was one."""
        if self.phases_in("failed"):  # Only `resume` ends a halt.
            return False
        has_reopened = False
        for phase in self.phases_in("completed"):
            if self.state.phase_states[phase.id] == "completed" and self._assessor.has_changed(phase):
                self._count_overtaken_rejections(phase)
                if self.phases_in("failed"):
                    return True
                self._reopen(phase, [f"{work_of(phase)} has changed since it was accepted, so it is judged anew"])
                has_reopened = True
        return has_reopened

    def note_manager(self) -> None:
        """Remember once an agent takes part, since from then on no verdict is taken on trust."""
        history = self.state.history
        agents = [ruling.by for phase in self.pipeline.phases for ruling in phase.bound_rulings if ruling.by]
        if agents and self.evidence and not history.has_manager:
            with suppress(UserError):  # The phase that needs the log says what is wrong with it.
                logged = self.evidence.rulings(self.folder, agents[0], run_began=history.began, since=time.time())
                history.has_manager = logged.has_manager

    def start_what_is_ready(self) -> None:
        """Start each pending phase that nothing keeps from starting. A failed phase halts the whole run."""
        if self.phases_in("failed"):
            return
        for phase in self.phases_in("pending"):
            if self._unsettled_needs(phase):
                continue
            if faults := self.entry_faults(phase):
                self._set_state(phase, "pending", faults)
            else:
                self._set_state(phase, "in_progress")

    def advance(self, phase: Phase) -> bool:
        """Try to complete a phase, and return whether that worked."""
        assessment = self._assessor.assess(phase)
        if assessment.lacking:
            # It is merely unfinished. That uses up no retry, so asking twice does no harm.
            self._set_state(phase, "in_progress", assessment.lacking)
        elif assessment.failed:
            self._handle_failure(phase, assessment)
        else:
            self._complete(phase, assessment)
        return not assessment.faults

    def resume(self) -> None:
        """Reopen the phases that have failed, and the completed ones whose conditions no longer hold."""
        for phase in self.phases_in("failed"):
            self.state.failures.pop(phase.id, None)
            self.state.phase_states[phase.id] = "in_progress"
        self.reopen_what_changed()
        for phase, faults in self.unearned_phases():
            if self.state.phase_states[phase.id] == "completed":  # Reopening an earlier one may have reset it.
                self._reopen(phase, faults)

    def rebuild(self) -> None:
        """Work out a new run's state from its files alone, by completing phases as far as their conditions hold."""
        while True:
            self.start_what_is_ready()
            # A phase without outputs leaves no sign that it was ever worked on.
            assessed = [
                (phase, self._assessor.assess(phase)) for phase in self.phases_in("in_progress") if phase.outputs
            ]
            finished = [(phase, assessment) for phase, assessment in assessed if not assessment.faults]
            if not finished:
                return
            for phase, assessment in finished:
                self._complete(phase, assessment)

    @property
    def _assessor(self) -> Assessor:
        return Assessor(self.folder, self.pipeline, self.state.history, self.evidence, self.why_no_commands)

    def _complete(self, phase: Phase, assessment: Assessment) -> None:
        history = self.state.history
        if assessment.version:
            history.accepted[phase.id] = assessment.version
        self._set_state(phase, "completed")
        if assessment.grounds:
            history.grounds[phase.id] = assessment.grounds

    def _count_overtaken_rejections(self, changed: Phase) -> None:
        for judge in self.pipeline.judges_of(changed):
            if self.state.phase_states[judge.id] == "in_progress":
                rejection = self._assessor.overtaken_rejection(judge, changed)
                if rejection.failed:
                    self._handle_failure(judge, rejection)

    def _unsettled_needs(self, phase: Phase) -> list[str]:
        needs = self.pipeline.direct_needs(phase)
        return [phase_id for phase_id in needs if self.state.phase_states[phase_id] not in SETTLED_STATES]

    def _handle_failure(self, phase: Phase, assessment: Assessment) -> None:
        """Count a failure, and do what the phase's `on_failure` says."""
        faults = assessment.failed
        history = self.state.history
        if assessment.rejects and phase.retry_from in history.accepted:
            history.rejected.setdefault(phase.retry_from, []).append(history.accepted[phase.retry_from].model_copy())
        failures = self.state.failures.get(phase.id, 0) + 1
        self.state.failures[phase.id] = failures
        if phase.on_failure == "skip":
            self._set_state(phase, "skipped", faults)
        elif phase.on_failure == "halt" or failures > phase.retries:
            self._set_state(phase, "failed", faults)
        elif phase.retry_from:
            earlier_phase = self.pipeline.phase_named(phase.retry_from)
            self._reopen(earlier_phase, [f"{phase.id} failed: {fault}" for fault in faults])
        else:
            self._set_state(phase, "in_progress", faults)

    def _reopen(self, phase: Phase, faults: Sequence[str]) -> None:
        """Put a phase back in progress, and every phase that needs it back to pending."""
        for other in self.pipeline.phases:
            if phase.id in self.pipeline.all_needs(other):
                self._set_state(other, "pending")
        self._set_state(phase, "in_progress", faults)

    def _set_state(self, phase: Phase, state: PhaseState, faults: Sequence[str] = ()) -> None:
        self.state.phase_states[phase.id] = state
        self.state.notes.pop(phase.id, None)
        self.state.history.grounds.pop(phase.id, None)
        if faults:
            self.state.notes[phase.id] = "; ".join(faults)


def _read_state(path: Path, text: str | None, pipeline: PipelineDefinition) -> RunState:
    if text is None:
        text = read_small_file(path)
    state = parse_model(RunState, text, path)
    defined_ids = {phase.id for phase in pipeline.phases}
    if differing_ids := defined_ids.symmetric_difference(state.phase_states):
        raise UserError(f"{path}: it and {DEFINITION_FILE} differ in {listed(sorted(differing_ids))}. Mend it.")
    return state


def definition_of(folder: Path) -> PipelineDefinition:
    """The definition that the run in a folder was started with. Raises UserError."""
    path = folder / DEFINITION_FILE
    return parse_model(PipelineDefinition, read_small_file(path), path)


def runs_in(project: str) -> list[Path]:
    """The folders of a project's runs, the latest last."""
    definitions = Path(project, ARTIFACTS_FOLDER).glob(f"*/{DEFINITION_FILE}")
    return [path.parent for path in sorted(definitions, key=os.path.getmtime)]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the lock on a run's folder, so that one process at a time changes its state."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)

"""Observing the runs of pipelines: where one stands before a call, and how its phases have moved after it.

A run whose files cannot be read holds nobody up. `supervisor pipeline` says what is wrong with it.
"""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from supervisor.events import CallStarted, PhaseChanged, PhaseSeen, RunSeen
from supervisor.events.activity import ToolUse
from supervisor.observe.proposed import text_after
from supervisor.state.session import Session
from supervisor.text.errors import UserError
from supervisor.text.redact import excerpt
from supervisor.work.definitions import Phase
from supervisor.work.run_files import matching_files, planned_workers
from supervisor.work.runs import ARTIFACTS_FOLDER, DEFINITION_FILE, SETTLED_STATES, STATE_FILE, PipelineRun, runs_in

MAX_RUNS = 20  # How many are looked at for one call.
MAX_FAULT = 500  # Characters.
WORKTREE_FOLDER = ".worktree"  # Where a run keeps its code. An edit there is none of the run's files.
RUN_FOLDER = re.compile(rf".*/{ARTIFACTS_FOLDER}/[^/]+")


def runs_touched(call: CallStarted, use: ToolUse, state: Session) -> Iterator[RunSeen]:
    """The runs that a call writes into. The start of a subagent bears on every run that the session has met."""
    if call.action == "delegate":
        folders = [Path(folder) for folder in state.work.phases]
    else:
        folders = _folders_written(call)
    for folder in folders:
        with contextlib.suppress(UserError, OSError):
            yield _describe_run(PipelineRun.read(folder), call, use)


def phase_changes(call: CallStarted, state: Session) -> Iterator[PhaseChanged]:
    """The phases that are in another state than the session last knew, in the runs that a call may have moved."""
    if any(step.argv[:2] == ("supervisor", "pipeline") for step in call.steps):
        folders = _folders_driven(call, state)
    else:
        folders = _folders_written(call)
    for folder in folders:
        known_states = state.work.phases.get(str(folder), {})
        with contextlib.suppress(UserError, OSError):
            for phase, phase_state in PipelineRun.read(folder).state.phase_states.items():
                if phase_state != known_states.get(phase, "pending"):
                    yield PhaseChanged(agent=call.agent, run=str(folder), phase=phase, state=phase_state)


def _folders_written(call: CallStarted) -> list[Path]:
    paths = [write.path for write in call.writes[:MAX_RUNS] if f"/{WORKTREE_FOLDER}/" not in write.path]
    matches = [RUN_FOLDER.match(path) for path in paths]
    folders = dict.fromkeys(Path(match[0]) for match in matches if match)
    return [folder for folder in folders if (folder / DEFINITION_FILE).exists()]


def _folders_driven(call: CallStarted, state: Session) -> list[Path]:
    """The runs that `supervisor pipeline` may have moved: one that it names, the latest, or one the session knows."""
    recent = runs_in(state.context.project)[-MAX_RUNS:]
    driven = [Path(folder) for folder in state.work.phases][-MAX_RUNS:]
    for folder in recent:
        is_named = any(folder.name in step.argv for step in call.steps)
        if (is_named or folder == recent[-1]) and folder not in driven:
            driven.append(folder)
    return driven


def _describe_run(run: PipelineRun, call: CallStarted, use: ToolUse) -> RunSeen:
    state_file = str(run.folder / STATE_FILE)
    faults: list[str] = []
    if state_file in call.paths:
        faults = _unearned_moves(run, proposed_text=text_after(use, state_file))
    return RunSeen(
        call=call.call,
        path=str(run.folder),
        config=(DEFINITION_FILE, *run.pipeline.config),
        phases=tuple(_describe_phase(run, phase) for phase in run.pipeline.phases),
        faults=tuple(excerpt(fault, MAX_FAULT) for fault in faults),
    )


def _describe_phase(run: PipelineRun, phase: Phase) -> PhaseSeen:
    workers = planned_workers(run.folder, phase)
    written: list[str] = []
    if workers is not None and phase.outputs:
        written = matching_files(run.folder, phase.outputs[0])
    return PhaseSeen(
        id=phase.id,
        state=run.state.phase_states[phase.id],
        layer=phase.layer,
        outputs=phase.outputs,
        workers=workers,
        written=tuple(written),
    )


def _unearned_moves(run: PipelineRun, proposed_text: str) -> list[str]:
    """What is wrong with a state file that an agent is about to write."""
    try:
        proposed = PipelineRun.read(run.folder, proposed_text)
    except UserError:
        return ["That would leave it unreadable"]
    proposed.why_no_commands = "only `supervisor pipeline advance` runs it"

    moves = []
    if proposed.state.history != run.state.history:
        moves.append("Its `history` is not for editing")
    for phase in run.pipeline.phases:
        new_state = proposed.state.phase_states[phase.id]
        if new_state == run.state.phase_states[phase.id]:
            continue
        faults = []
        if new_state in ("in_progress", *SETTLED_STATES):
            faults += proposed.entry_faults(phase)
        if new_state == "completed":
            faults += proposed.exit_faults(phase)
        if new_state == "skipped" and phase.on_failure != "skip":
            faults.append("its `on_failure` is not `skip`")
        if faults:
            moves.append(f"`{phase.id}` cannot be {new_state}: {'; '.join(faults)}")
    return moves

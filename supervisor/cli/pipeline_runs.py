"""What the subcommands of `supervisor pipeline` share: creating, finding, updating and printing a run."""

import os
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from supervisor.cli.log_access import record_event
from supervisor.cli.output import print_json, say
from supervisor.cli.pipeline_evidence import ProjectEvidence
from supervisor.cli.project import current_project
from supervisor.cli.project_writes import is_trusted, require_safe_to_write
from supervisor.daemon import control
from supervisor.events import PhaseChanged
from supervisor.files.atomic import replace_atomically
from supervisor.files.places import Places, bundled, tilde
from supervisor.files.yaml_files import parse_model, read_small_file
from supervisor.observe.trust import main_tree_of
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed
from supervisor.work.definitions import Phase, PipelineDefinition
from supervisor.work.history import RunHistory
from supervisor.work.ignoring import keep_out_of_git
from supervisor.work.run_files import planned_workers
from supervisor.work.runs import (
    ARTIFACTS_FOLDER,
    DEFINITION_FILE,
    STATE_FILE,
    PipelineRun,
    definition_of,
    locked,
    runs_in,
)
from supervisor.work.worktrees import head_of

_PHASE_TONES = {"completed": "good", "failed": "bad", "in_progress": "strong"}
_MAX_LISTED_NAMES = 20


def create_run(file_or_name: str, run_name: str | None) -> Path:
    """Make the folder of a new run in the current project, with all phases pending, and return it."""
    project = Path(current_project())
    path = find_definition(file_or_name, project)
    definition = parse_model(PipelineDefinition, read_small_file(path), path)
    for phase in definition.phases:
        if phase.contract:
            ProjectEvidence(project).contract(phase.contract)  # One that is missing is told now, and not in mid-run.
    if not run_name:
        run_name = f"{definition.name}-{time.strftime('%Y%m%d-%H%M%S')}"

    folder = project / ARTIFACTS_FOLDER / run_name
    has_plain_name = folder.parent == project / ARTIFACTS_FOLDER and not folder.name.startswith(".")
    if not has_plain_name:
        raise UserError(f"`{run_name}` is no plain name for a folder. Choose another `--run`.")
    if (folder / DEFINITION_FILE).exists():
        raise UserError(f"{folder} is a run already. See {command_for('status', folder)}, or choose another `--run`.")
    require_safe_to_write(folder, project)
    folder.mkdir(parents=True, exist_ok=True)
    replace_atomically(folder / DEFINITION_FILE, path.read_bytes(), mode=0o644)
    PipelineRun.begin(folder, definition).save()
    return folder


def find_definition(file_or_name: str, project: Path) -> Path:
    """Return a pipeline's file. For a name, the project's wins over a client's, and that over the shipped one."""
    from supervisor.clients import CLIENTS

    if os.path.isfile(file_or_name):
        return Path(file_or_name)
    client_folders = [client.folder() for client in CLIENTS.values()]
    paths_by_name: dict[str, Path] = {}
    for folder in (project, *client_folders, bundled("facets")):
        for path in (*folder.glob("pipelines/*.yaml"), *folder.glob("pipelines/*.yml")):
            paths_by_name.setdefault(path.stem, path)
    if file_or_name not in paths_by_name:
        names = listed(sorted(paths_by_name), limit=_MAX_LISTED_NAMES)
        raise UserError(f"There is no file or pipeline `{file_or_name}`. There are {names}.")
    return paths_by_name[file_or_name]


def find_run_folder(name: str | None) -> Path:
    """Return the folder of the named run in the current project, or of its latest run."""
    project = current_project()
    folders = runs_in(project)
    if main_tree := main_tree_of(project):  # An agent's shell may have stayed in the run's worktree.
        folders = folders or runs_in(main_tree)
    if not folders:
        raise UserError("This project has no run. `supervisor pipeline start` begins one.")
    if not name:
        return folders[-1]
    for folder in folders:
        if folder.name == Path(name).name:
            return folder
    names = listed([folder.name for folder in reversed(folders)], limit=_MAX_LISTED_NAMES)
    raise UserError(f"This project has no run `{name}`. It has {names}.")


@contextmanager
def updating_run(folder: Path, *, may_rebuild: bool = False) -> Iterator[PipelineRun]:
    """Yield a run to change under its lock. Then start the phases that are ready, save it, and log each transition.

    With `may_rebuild`, a state file that cannot be read is worked out again from the run's other files.
    """
    places = Places.from_environment()
    require_safe_to_write(folder, folder.parent.parent)
    why_no_commands = ""
    if not is_trusted(folder):
        why_no_commands = "run `supervisor trust` first"

    with locked(folder):
        try:
            run = read_run(folder, why_no_commands)
        except UserError:
            if not may_rebuild:
                raise
            run = _rebuild_run(places, folder, why_no_commands)
        if not run.state.history.began:  # It is new, or of version 0.1.0.
            run.state.history = _first_history(folder)
            if reason := keep_out_of_git(folder, run.pipeline):
                say(f"Git is not told to ignore {tilde(folder)}, since {reason}.", "doubt", to_stderr=True)
        run.note_manager()
        states_before = dict(run.state.phase_states)
        yield run
        run.start_what_is_ready()
        run.save()
        for phase_id, state in run.state.phase_states.items():
            if state != states_before[phase_id]:
                record_event(PhaseChanged(run=str(folder), phase=phase_id, state=state))


def read_run(folder: Path, why_no_commands: str) -> PipelineRun:
    """Read a run, and give it the means to judge its phases."""
    run = PipelineRun.read(folder)
    run.why_no_commands = why_no_commands
    run.evidence = ProjectEvidence(folder.parent.parent)
    return run


def _first_history(folder: Path) -> RunHistory:
    began = (folder / DEFINITION_FILE).stat().st_mtime
    return RunHistory(began=began, base=head_of(folder.parent.parent))


def _rebuild_run(places: Places, folder: Path, why_no_commands: str) -> PipelineRun:
    from supervisor.install.backups import Backups

    run = PipelineRun.begin(folder, definition_of(folder))
    run.why_no_commands = why_no_commands
    run.evidence = ProjectEvidence(folder.parent.parent)
    run.state.history = _first_history(folder)
    run.rebuild()
    state_file = folder / STATE_FILE
    if state_file.is_file() and not state_file.is_symlink():  # What a link leads to is left as it is.
        if control.is_out_of_reach(places):  # Then the folder of backups is read-only.
            backup = state_file.replace(folder / f"{STATE_FILE}.broken")
        else:
            backup = Backups(places).copy(state_file, state_file.read_bytes())
        say(f"The broken one is kept as {backup}", to_stderr=True)
    return run


def print_run(run: PipelineRun, *, as_json: bool, has_findings: bool = False) -> None:
    """Print the state of each phase, the briefs of those in progress, and the next command to type."""
    if as_json:
        print_json({"run": run.folder.name, "path": str(run.folder), **run.state.model_dump()})
        return
    say(str(run.folder), "strong")
    for phase in run.pipeline.phases:
        state = run.state.phase_states[phase.id]
        line = f"{state:<12} {phase.id}"
        note = run.state.notes.get(phase.id) or run.state.history.grounds.get(phase.id)
        if note:
            line += f": {note}"
        say(line, _PHASE_TONES.get(state, "quiet"))
    for phase in run.phases_in("in_progress"):
        say(f"\n{_describe_work(run, phase)}")
    if run.phases_in("failed"):
        say(f"\nHalted. When the cause is mended, {command_for('resume', run.folder)} goes on.")
    elif run.phases_in("in_progress", "pending"):
        say(f"Then: {command_for('advance', run.folder)}.")
    elif has_findings:
        say(f"\nMend that, or reopen the phase with {command_for('resume', run.folder)}.")
    else:
        say("\nThe run is complete.")


def command_for(verb: str, folder: Path) -> str:
    """A command to type. It names the run, since without a name it would move whichever was started last."""
    return f"`supervisor pipeline {verb} {shlex.quote(folder.name)}`"


def _describe_work(run: PipelineRun, phase: Phase) -> str:
    """Say what a phase in progress asks for: its workers, its brief and its files."""
    text = f"Now `{phase.id}`"
    workers = planned_workers(run.folder, phase)
    if workers:
        text += f", with {counted(workers, 'worker')}"
    text += f". {phase.brief.strip()}"
    if phase.inputs:
        text += f" Reads {listed(phase.inputs)}."
    if phase.outputs:
        text += f" Writes {listed(phase.outputs)}."
    if phase.contract and run.evidence:
        with suppress(UserError):  # The phase's note says what is wrong with its contract.
            if sections := run.evidence.contract(phase.contract).values("sections"):
                text += f" Sections: {', '.join(sections)}."
    return text

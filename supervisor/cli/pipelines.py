"""Running a pipeline."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supervisor.cli.output import AsJson, finish, print_json, say
from supervisor.daemon import control
from supervisor.files.places import Places, bundled
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed

if TYPE_CHECKING:
    from supervisor.work.runs import Run

app = typer.Typer(name="pipeline", help="Take work through phases, each behind a gate.", no_args_is_help=True)
Name = Annotated[str | None, typer.Argument(metavar="RUN", help="By default, the latest.")]
TONES = {"completed": "good", "failed": "bad", "in_progress": "strong"}


@app.command()
def start(
    definition: Annotated[str, typer.Argument(metavar="PIPELINE", help="A YAML file, or an installed one's name.")],
    name: Annotated[str | None, typer.Option("--run", metavar="NAME", help="By default, with the time.")] = None,
    as_json: AsJson = False,
) -> None:
    """Begin a run in artifacts/."""
    from supervisor.cli.access import project_of
    from supervisor.clients import CLIENTS
    from supervisor.files.atomic import write_atomically
    from supervisor.work import runs
    from supervisor.work.definitions import Pipeline
    from supervisor.work.yaml_files import parse_model, text_at

    project = Path(project_of(Path.cwd()))
    homes = (project, *(client.folder() for client in CLIENTS.values()), bundled("facets"))
    known = {path.stem: path for home in reversed(homes) for path in home.glob("pipelines/*.yaml")}
    path = Path(definition) if os.path.isfile(definition) else known.get(definition)
    if path is None:
        raise UserError(f"There is no file or pipeline `{definition}`. There are {listed(sorted(known), most=20)}.")
    pipeline = parse_model(Pipeline, text_at(path), path)
    folder = project / runs.ARTIFACTS / (name or f"{pipeline.name}-{time.strftime('%Y%m%d-%H%M%S')}")
    if folder.parent.name != runs.ARTIFACTS or folder.name.startswith(".") or (folder / runs.DEFINITION).exists():
        raise UserError(f"{folder} is a run already, or no plain name. Resume it, or choose another `--run`.")
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / runs.DEFINITION, path.read_bytes(), 0o644)
    runs.Run.begin(folder, pipeline).save()
    with changing(folder) as run:
        pass
    show(run, as_json)


@app.command()
def status(name: Name = None, as_json: AsJson = False) -> None:
    """Show a run's phases, and what to do next."""
    from supervisor.work.runs import Run

    run = Run.read(folder_of(name))
    run.why_no_commands = skipped = "only `advance` runs commands"
    unearned = {phase.id: real for phase, faults in run.unearned() if (real := [f for f in faults if skipped not in f])}
    run.state.notes |= {phase: f"its gate fails now: {'; '.join(faults)}" for phase, faults in unearned.items()}
    show(run, as_json)
    finish(run.phases("failed") or unearned)


@app.command()
def advance(
    name: Name = None,
    phase: Annotated[str | None, typer.Option(metavar="ID", help="Only this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Complete the phases whose gates hold. Then start the next."""
    with changing(folder_of(name)) as run:
        current = run.state.phase_states.get(phase or "", "no phase of this run")
        if phase and current not in ("in_progress", "completed"):
            raise UserError(f"`{phase}` is {current}, so it cannot be completed. See `supervisor pipeline status`.")
        held = [run.advance(each) for each in run.phases("in_progress") if phase in (None, each.id)]
    show(run, as_json)
    finish(not all(held) or run.phases("failed"))


@app.command()
def resume(name: Name = None, as_json: AsJson = False) -> None:
    """Go on with a run: reopen what failed, or no longer holds."""
    with changing(folder_of(name), may_rebuild=True) as run:
        run.resume()
    show(run, as_json)


def folder_of(name: str | None) -> Path:
    from supervisor.cli.access import project_of
    from supervisor.work.runs import runs_in

    found = [folder for folder in runs_in(project_of(Path.cwd())) if not name or folder.name == Path(name).name]
    if not found:
        raise UserError(
            f"This project has no run{f' `{name}`' if name else ''}. `supervisor pipeline start` begins one."
        )
    return found[-1]


@contextmanager
def changing(folder: Path, may_rebuild: bool = False) -> Iterator["Run"]:
    """Under the run's lock. Afterwards, what is ready starts, and each transition is logged."""
    from supervisor.cli.access import record
    from supervisor.events import PhaseChanged
    from supervisor.install.changes import Backups
    from supervisor.work.runs import STATE, Run, definition_of, locked

    places = Places.from_environment()
    with control.owner(places) as ask:
        why_no_commands = "" if ask("trusted", os.fsencode(folder)) else "run `supervisor trust` first"
    with locked(folder):
        try:
            run = Run.read(folder)
            run.why_no_commands = why_no_commands
        except UserError:
            if not may_rebuild:
                raise
            run = Run.begin(folder, definition_of(folder))
            run.why_no_commands = why_no_commands
            run.rebuild()
            if (folder / STATE).is_file():
                say(
                    f"The broken one is kept as {Backups(places).copy(folder / STATE, (folder / STATE).read_bytes())}",
                    error=True,
                )
        before = dict(run.state.phase_states)
        yield run
        run.start_what_is_ready()
        run.save()
        for phase, state in run.state.phase_states.items():
            if state != before[phase]:
                record(PhaseChanged(run=str(folder), phase=phase, state=state))


def show(run: "Run", as_json: bool) -> None:
    from supervisor.work.conditions import planned_workers

    if as_json:
        print_json({"run": run.folder.name, "path": str(run.folder), **run.state.model_dump()})
        return
    say(f"{run.folder}", "strong")
    for phase in run.pipeline.phases:
        state, note = run.state.phase_states[phase.id], run.state.notes.get(phase.id)
        say(f"{state:<12} {phase.id}" + (f": {note}" if note else ""), TONES.get(state, "quiet"))
    for phase in run.phases("in_progress"):
        workers = planned_workers(run.folder, phase)
        lists = (("Reads", phase.inputs), ("Writes", phase.outputs))
        files = "".join(f" {verb} {listed(names)}." for verb, names in lists if names)
        crew = f", with {counted(workers, 'worker')}" if workers else ""
        say(f"\nNow `{phase.id}`{crew}. {phase.brief.strip()}{files}")
    if run.phases("failed"):
        say("\nHalted. When the cause is mended, `supervisor pipeline resume` goes on.")
    elif run.phases("in_progress", "pending"):
        say("Then: `supervisor pipeline advance`.")

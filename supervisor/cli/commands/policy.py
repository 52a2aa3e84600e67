"""`supervisor policy`: what is in force in this project, and where each value comes from."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import finish, print_json, say, weekday_and_time
from supervisor.cli.project import project_of
from supervisor.files.places import Places, tilde

if TYPE_CHECKING:
    from supervisor.reports.policy_sources import PolicyLayer, PolicySources, PolicyValue

app = typer.Typer()

_WIDTH_OF_GATE_NAMES = 91  # With the mode before them, a line has 100 columns.
_STATUS_NOTES = {
    "overridden": "overridden by the project",
    "untrusted": "ignored: not trusted",
    "misplaced": "ignored: only your own policy can set it",
    "elsewhere": "for another project",
}


@app.command()
def policy(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder in the project.")] = Path(),
    show_all: Annotated[bool, typer.Option("--all", help="Also list every value that is at its default.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the policy in force here, and where each value comes from.

    A project's values win over yours, and yours over the defaults. Lists add up. It exits 1 while a file is broken.
    """
    from supervisor.cli.log_access import read_only_policies, settled_log
    from supervisor.reports.policy_sources import trace_policy

    project = project_of(folder)
    with settled_log() as log:
        sources = trace_policy(read_only_policies(log), Places.from_environment().policy, project, time.time())
    if as_json:
        print_json(_as_json(sources))
    else:
        _print_sources(sources, show_all=show_all)
    finish(has_findings=any(layer.problem for layer in sources.layers))


def _as_json(sources: "PolicySources") -> dict[str, Any]:
    paths = {layer.source: layer.path for layer in sources.layers}
    return {
        "project": sources.project,
        "trusted": sources.is_trusted,
        "files": [
            {"source": layer.source, "path": layer.path, "exists": layer.exists, "problem": layer.problem or None}
            for layer in sources.layers
        ],
        "gates": [
            {"name": gate.name, "mode": gate.mode, "source": gate.source, "paused": gate.is_paused}
            for gate in sources.gates
        ],
        "settings": [
            {
                "key": value.key,
                "value": value.value,
                "source": value.source,
                "file": paths.get(value.source),
                "line": value.line,
                "status": value.status,
            }
            for value in sources.values
        ],
        "pauses": [{"gate": pause.gate, "project": pause.project, "until": pause.until} for pause in sources.pauses],
    }


def _print_sources(sources: "PolicySources", *, show_all: bool) -> None:
    for layer in sources.layers:
        if layer.problem:
            say(tilde(layer.problem), "bad")
            say()
    _print_gates(sources)
    for layer in sources.layers:
        say()
        _print_layer(layer, sources)
    if from_harness := [value for value in sources.values if value.source == "harness"]:
        say()
        say("From the sources of your harness", "strong")
        _print_values(from_harness)
    say()
    if show_all:
        say("Defaults", "strong")
        _print_values([value for value in sources.values if value.source == "default" and value.status == "in-force"])
    else:
        say("All else is at its default: `supervisor policy --all`.", "quiet")


def _print_gates(sources: "PolicySources") -> None:
    import textwrap

    from supervisor.events import MODES

    say(f"Gates in {tilde(sources.project)}", "strong")
    for mode in reversed(MODES):
        names = ", ".join(gate.name for gate in sources.gates if gate.mode == mode)
        for number, line in enumerate(textwrap.wrap(names, _WIDTH_OF_GATE_NAMES, break_on_hyphens=False)):
            label = "" if number else mode
            say(f"  {label:<5}  {line}")
    for pause in sources.pauses:
        who = "all gates only watch"
        if pause.gate != "*":
            who = f"{pause.gate} only watches"
        until = f" until {weekday_and_time(pause.until)}" if pause.until else ""
        say(f"Paused: {who}{until}. `supervisor resume` ends that.", "doubt")


def _print_layer(layer: "PolicyLayer", sources: "PolicySources") -> None:
    owner = "Yours" if layer.source == "user" else "The project's"
    values = [value for value in sources.values if value.source == layer.source]
    heading = f"{owner}, {tilde(layer.path)}"
    if not layer.exists:
        mend = " `supervisor init` makes one." if layer.source == "project" else ""
        say(f"{heading}: no such file.{mend}", "quiet")
    elif not values:
        say(f"{heading}: {'ignored' if layer.problem else 'sets nothing'}.", "quiet")
    elif layer.problem:
        say(f"{heading}, in its last good version", "strong")
    else:
        say(heading, "strong")
    _print_values(values)
    if any(value.status == "untrusted" for value in values):
        say("Read it, then run `supervisor trust`.", "doubt")
    elif layer.source == "project" and sources.has_idle_run_checks:
        say("`run_checks` does nothing in this project until you run `supervisor trust`.", "doubt")


def _print_values(values: list["PolicyValue"]) -> None:
    number_width = max((len(str(value.line)) for value in values), default=0)
    for value in values:
        place = f"line {value.line:<{number_width}}  " if value.line else ""
        if isinstance(value.value, dict):
            text = f"[[{value.key}]] {_pairs(value.value)}"
        else:
            text = f"{value.key} = {_as_toml(value.value)}"
        if value.status == "in-force":
            say(f"  {place}{text}")
        else:
            say(f"  {place}{text}  ({_STATUS_NOTES[value.status]})", "quiet")


def _pairs(table: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {_as_toml(value)}" for key, value in table.items())


def _as_toml(value: object) -> str:
    """On one line, whatever a string holds."""
    if isinstance(value, dict):
        return f"{{ {_pairs(value)} }}"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)

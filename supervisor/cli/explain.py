"""What we make of a command line."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import AsJson, finish, print_json, say

app = typer.Typer()


@app.command()
def explain(
    command: Annotated[str, typer.Argument(help="A shell command line. It is never run.")],
    session: Annotated[str | None, typer.Option(metavar="ID", help="Judge it as this session's next call.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a command line does, and what each gate would say."""
    from supervisor.cli.access import recorded, settled_log
    from supervisor.daemon.rehearsal import rehearse
    from supervisor.events import GLOBAL
    from supervisor.files.places import Places
    from supervisor.gates import GATES
    from supervisor.reports.steps import describe_step
    from supervisor.reports.timeline import MODE_TONES

    with settled_log() as log:
        settings = log.records(GLOBAL)
    text = command.encode(errors="replace").decode()
    state, call, verdict = rehearse(
        Places.from_environment(), text, Path.cwd(), settings, recorded(session)[1] if session else []
    )
    gates = [gate.name for gate in GATES if isinstance(call, gate.hears)]
    if as_json:
        steps = [step.model_dump(mode="json") for step in call.steps]
        decisions = [objection.model_dump(exclude={"cause"}) for objection in verdict.objections]
        print_json({"command": call.command, "steps": steps, "decisions": decisions})
        finish(verdict.mode in ("ask", "deny"))
    headlines = {"deny": "It would be refused.", "ask": "You would be asked.", "warn": "It would run, with a warning."}
    say(headlines.get(verdict.mode, "No gate would hold it."), "strong")
    for number, step in enumerate(call.steps, start=1):
        title, *facts = describe_step(step, state)
        say(f"\n{number}. {title}")
        for fact in facts:
            say(f"   {fact}", "quiet")
    say()
    for gate in gates:
        objections = [objection for objection in verdict.objections if objection.gate == gate]
        for objection in objections:
            say(f"{gate:<21} {objection.mode}: {objection.reason}", MODE_TONES[objection.mode])
        if not objections:
            say(f"{gate:<21} {'off' if state.policy.gates.mode(gate) == 'off' else 'no objection'}", "quiet")
    for notice in verdict.notices:
        say(notice.text, "doubt")
    finish(verdict.mode in ("ask", "deny"))

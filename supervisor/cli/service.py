"""Running the daemon."""

import time
from dataclasses import asdict
from typing import Annotated

import typer

from supervisor.cli.output import AsJson, ago, finish, print_json, say
from supervisor.daemon import control
from supervisor.files.places import Places, tilde
from supervisor.text.wording import counted

app = typer.Typer()


@app.command()
def start(
    salvage: Annotated[
        bool, typer.Option("--salvage", help="Set the log aside, and go on with what is readable.")
    ] = False,
) -> None:
    """Start the daemon in the background."""
    from supervisor.install import lifecycle

    places = Places.from_environment()
    if salvage and places.database.exists():
        lifecycle.stop(places)
        places.damaged.touch()
    say(f"Running, as pid {lifecycle.start(places).pid}.")


@app.command()
def stop() -> None:
    """Stop the daemon. Hooks do not start it again."""
    from supervisor.install import lifecycle

    was_running = lifecycle.stop(Places.from_environment())
    say(f"{'Stopped' if was_running else 'It was not running'}. No gate acts until `supervisor start`.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the daemon runs. Exits 1 if not."""
    places = Places.from_environment()
    running = control.status(places)
    if as_json and running:
        print_json({"running": True, **asdict(running)})
    elif as_json:
        print_json({"running": False, "pid": None, "events": stored_events(places)})
    elif running:
        say(
            f"Running, as pid {running.pid}, started {ago(running.started)}. {counted(running.events, 'event')} logged."
        )
        for pause in running.pauses:
            what, where = "All gates" if pause["gate"] == "*" else pause["gate"], tilde(pause["project"])
            until = (
                time.strftime("%a %H:%M", time.localtime(pause["until"])) if pause["until"] else "`supervisor resume`"
            )
            say(f"Paused until {until}: {what}{f' in {where}' if where else ''}.", "doubt")
        if running.problem:
            say(running.problem, "bad")
    else:
        say("Not running. Run `supervisor start`.", "bad")
    finish(not running)


def stored_events(places: Places) -> int:
    from supervisor.store.log import LogReader

    if not places.database.exists() or not places.database.stat().st_size:
        return 0
    with LogReader.open(places.database) as log:
        return log.last_position()


@app.command()
def daemon() -> None:
    """Run the daemon in the foreground."""
    from supervisor.daemon.service import run

    run(Places.from_environment())

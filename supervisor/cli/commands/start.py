"""`supervisor start`: starting the daemon in the background."""

from typing import Annotated

import typer

from supervisor.cli.output import say
from supervisor.files.places import Places

app = typer.Typer()


@app.command()
def start(
    salvage: Annotated[
        bool, typer.Option("--salvage", help="For a damaged log: set it aside, and go on with what is readable.")
    ] = False,
) -> None:
    """Start the daemon in the background.

    You need this only after `supervisor stop` or an upgrade. At other times a hook starts the daemon by itself.
    """
    from supervisor.install import lifecycle

    places = Places.from_environment()
    if salvage and places.database.exists():
        lifecycle.stop(places)
        places.damaged.touch()  # The next daemon sees this file, and salvages the log.
    daemon = lifecycle.start(places)
    say(f"Running, as pid {daemon.pid}.")

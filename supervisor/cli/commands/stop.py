"""`supervisor stop`: stopping the daemon, so that hooks do not start it again."""

import typer

from supervisor.cli.output import say
from supervisor.files.places import Places

app = typer.Typer()


@app.command()
def stop() -> None:
    """Stop the daemon until you start it again.

    Hooks do not start it meanwhile, and no gate acts. To hold the gates back for a while, `supervisor pause` is enough.
    """
    from supervisor.install import lifecycle

    was_running = lifecycle.stop(Places.from_environment())
    if was_running:
        say("Stopped. No gate acts until `supervisor start`.")
    else:
        say("It was not running. No gate acts until `supervisor start`.")

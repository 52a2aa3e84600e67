"""`supervisor daemon`: the daemon's own process. Service managers, the shims and `start` all run this."""

import typer

from supervisor.files.places import Places

app = typer.Typer()


@app.command()
def daemon() -> None:
    """Run the daemon in the foreground.

    This is what launchd and systemd run. Run it yourself to see why the daemon does not start.
    """
    from supervisor.daemon.service import run

    run(Places.from_environment())

"""`supervisor daemon`: the daemon's own process. Service managers, the shims and `start` all run this."""

import typer

from supervisor.cli.output import say
from supervisor.files.places import Places

app = typer.Typer()


@app.command()
def daemon() -> None:
    """Run the daemon in the foreground.

    This is what launchd and systemd run. Run it yourself to see why the daemon does not start.
    """
    from supervisor.daemon.claim import LockLost, claim, is_run_by_manager

    places = Places.from_environment()
    is_service = is_run_by_manager()
    try:
        claimed = claim(places)
    except LockLost as error:
        if not is_service:
            raise
        # After any status but 0 the manager would run this again, every ten seconds for as long as the other lives.
        say(str(error), to_stderr=True)
        return

    from supervisor.daemon.service import run

    run(places, claimed)

"""`supervisor resume`: ending every pause."""

import typer

from supervisor.cli.output import say

app = typer.Typer()


@app.command()
def resume() -> None:
    """End every pause.

    The gates that `supervisor pause` held back act again, in all projects.
    """
    from supervisor.cli.log_access import record_event
    from supervisor.events import Resumed

    record_event(Resumed())
    say("The gates act again.")

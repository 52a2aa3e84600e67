"""`supervisor demo`: a scripted session that shows the gates at work."""

import typer

from supervisor.cli.output import say
from supervisor.text.errors import UserError

app = typer.Typer()


@app.command()
def demo() -> None:
    """Watch the gates at work, without touching anything of yours.

    A scripted agent edits a small project in a temporary folder, and takes a few shortcuts. You see each refusal as a
    real agent would. No model is called.
    """
    from supervisor.install.demo import play

    say("A scripted agent, with the real shim, daemon, git and tests. Nothing of yours is touched.\n")
    for step in play():
        say(f"The agent {step.action}")
        for line in step.heard.refusal.splitlines():
            say(f"    {line}", "bad")
        if not step.as_expected:
            raise UserError("That step did not go as it should. Please report this, with `supervisor doctor`'s output.")
    say("\nIt stops unhindered: the log shows a pass after its last edit.", "good")
    say("To hold your own agents to this, run `supervisor install`.")

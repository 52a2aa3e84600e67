"""`supervisor doctor`: checking each link from a client's settings to the log."""

from typing import TYPE_CHECKING

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import finish, print_json, say, styled
from supervisor.cli.project import current_project
from supervisor.files.places import Places, tilde
from supervisor.text.wording import counted

if TYPE_CHECKING:
    from supervisor.install.doctor import Diagnosis

app = typer.Typer()


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check that everything is connected, and say what to fix.

    It looks at your policy, the daemon, the clients' hooks, the log and git, and sends a test event through each hook.
    It also says what the daemon has lately failed to see. Exits 1 if something needs fixing.
    """
    from supervisor.install.doctor import examine

    diagnoses = examine(Places.from_environment(), current_project())
    faults = [diagnosis for diagnosis in diagnoses if not diagnosis.ok]
    if as_json:
        print_json({"ok": not faults, "checks": [diagnosis._asdict() for diagnosis in diagnoses]})
    else:
        if faults:
            say(f"{counted(len(faults), 'thing')} to mend.", "strong")
        else:
            say("All is well.", "strong")
        for diagnosis in diagnoses:
            _print_diagnosis(diagnosis)
    finish(has_findings=bool(faults))


def _print_diagnosis(diagnosis: "Diagnosis") -> None:
    mark = styled("ok  ", "good") if diagnosis.ok else styled("mend", "bad")
    text = styled(tilde(diagnosis.text), "plain")
    typer.echo(f"  {mark}  {diagnosis.subject:<6}  {text}")

"""`supervisor uninstall`: taking back what `install` did."""

import typer

from supervisor.cli.options import Apply, ClientNames, clients_named
from supervisor.cli.output import finish, say
from supervisor.files.places import Places, tilde

app = typer.Typer()


@app.command()
def uninstall(apply: Apply = False, client_names: ClientNames = None) -> None:
    """Disconnect your coding clients. Your log stays.

    This removes what `supervisor install` added, and nothing else. With --client, the daemon goes on for the other
    clients.

    Without --apply it only shows the changes, and exits 1 if there are any.
    """
    from supervisor.cli.plans import print_plan, report_applied_plan
    from supervisor.clients import CLIENTS
    from supervisor.install.plan import Plan

    places = Places.from_environment()
    clients = clients_named(client_names or list(CLIENTS))
    plan = Plan.to_uninstall(places, clients, wholly=len(clients) == len(CLIENTS))
    if not apply:
        print_plan(plan, command="uninstall")
        finish(has_findings=bool(plan.changes))

    backups = plan.uninstall()
    report_applied_plan(plan, backups)
    say(f"Your log stays in {tilde(places.state)}.")

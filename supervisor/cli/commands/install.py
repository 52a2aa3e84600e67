"""`supervisor install`: connecting the clients, and starting the daemon."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supervisor.cli.options import Apply, ClientNames, clients_named
from supervisor.cli.output import finish, print_json, say
from supervisor.files.places import Places
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed

if TYPE_CHECKING:
    from supervisor.clients.adapter import Adapter

app = typer.Typer()


@app.command()
def install(
    apply: Apply = False,
    client_names: ClientNames = None,
    facets: Annotated[
        bool, typer.Option("--facets", help="Also install a starter set of rules, agents and skills.")
    ] = False,
    source: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Install the rules, agents and skills in this folder. It is remembered."),
    ] = None,
    no_service: Annotated[
        bool, typer.Option("--no-service", help="Set up no launchd or systemd service. A hook starts the daemon.")
    ] = False,
    status_line: Annotated[
        bool, typer.Option("--status-line", help="Also show unverified edits in the client's status line.")
    ] = False,
    only_print: Annotated[
        bool, typer.Option("--print", help="Only print the hook settings, for you to place by hand.")
    ] = False,
    no_hooks: Annotated[
        bool, typer.Option("--no-hooks", help="Add no hooks, since you have placed them by hand.")
    ] = False,
) -> None:
    """Connect your coding clients, and start the daemon.

    This adds hooks to the settings of each client on this machine. A hook tells the daemon what an agent is about to
    do, and brings back any refusal. Your other settings stay as they are, and each file is backed up first.

    Without --apply it only shows the changes, and exits 1 if there are any.
    """
    from supervisor.cli.plans import print_plan, report_applied_plan
    from supervisor.install.plan import InstallOptions, Plan

    places = Places.from_environment()
    clients = clients_named(client_names)
    if only_print:
        _print_hook_settings(clients)
        return

    if source:
        source = source.resolve()
    options = InstallOptions(
        hooks=not no_hooks,
        service=not no_service,
        status_line=status_line,
        facets=facets or source is not None,
        source=source,
    )
    plan = Plan.to_install(places, clients, options)
    if not apply:
        print_plan(plan, command=" ".join(sys.argv[1:]))
        finish(has_findings=bool(plan.changes))

    backups = plan.install()
    report_applied_plan(plan, backups)
    _test_hooks(places, clients)
    kept_running = "and a hook starts it again when needed"
    if plan.manager:
        kept_running = f"under {plan.manager.title}"
    say(f"The daemon is running, {kept_running}. An event went through the hook line into the log.", "good")
    say(f"New sessions of {listed(client.title for client in clients)} are supervised. Next: `supervisor replay last`.")
    _offer_import(clients)


def _print_hook_settings(clients: list["Adapter"]) -> None:
    from supervisor.install.shim import hook_line

    for client in clients:
        settings = client.hook_settings(hook_line(client))
        if settings:
            print_json(settings)
    say("With these in place, run `supervisor install --apply --no-hooks`.", "quiet", to_stderr=True)


def _test_hooks(places: Places, clients: list["Adapter"]) -> None:
    """Send an event through each client's hook line, and warn of anything that would keep the client from doing so."""
    from supervisor.install.shim import probe_reaches_log

    for client in clients:
        if not probe_reaches_log(places, client):
            raise UserError(
                f"An event sent through {client.title}'s hook line did not arrive. Run `supervisor doctor`."
            )
        obstacle = client.obstacle("")
        if obstacle:
            say(obstacle, "doubt")


def _offer_import(clients: list["Adapter"]) -> None:
    from supervisor.cli.commands.import_ import import_sessions

    session_count = sum(len(client.transcripts_in([])) for client in clients)
    if not session_count:
        return
    offer = f"Found {counted(session_count, 'past session')}."
    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    if is_interactive and typer.confirm(f"{offer} Import them now?", default=True):
        import_sessions()
    else:
        say(f"{offer} `supervisor import` reads them, so that `supervisor report` has something to say today.")

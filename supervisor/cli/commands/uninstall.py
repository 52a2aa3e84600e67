"""`supervisor uninstall`: taking back what `install` did."""

from typing import TYPE_CHECKING, Annotated

import typer

from supervisor.cli.options import Apply, ClientNames, ShowDiff, clients_named
from supervisor.cli.output import finish, say
from supervisor.cli.questions import can_ask
from supervisor.files.places import Places, plugin_environment, tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import byte_size, listed

if TYPE_CHECKING:
    from supervisor.install.leftovers import Leftover, Leftovers
    from supervisor.install.plan import Plan

app = typer.Typer()


@app.command()
def uninstall(
    apply: Apply = False,
    client_names: ClientNames = None,
    show_diff: ShowDiff = False,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete your log, backups, policy and notes, after asking.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Purge without asking.")] = False,
) -> None:
    """Disconnect your coding clients. Your log stays.

    This removes what `supervisor install` added, and says what is left. With --client, the daemon goes on for the other
    clients.

    Without --apply it only shows the changes, and exits 1 if there are any.
    """
    from supervisor.cli.plans import print_next_step, print_plan, report_applied_plan
    from supervisor.clients import CLIENTS
    from supervisor.clients.claude.own_plugin import enabled_plugin
    from supervisor.install.leftovers import Leftovers
    from supervisor.install.plan import Plan

    places = Places.from_environment()
    clients = clients_named(client_names or list(CLIENTS))
    wholly = len(clients) == len(CLIENTS)
    if purge and not wholly:
        raise UserError("--purge deletes the log of all clients, so it does not go with --client. Leave one out.")
    plan = Plan.to_uninstall(places, clients, wholly=wholly)
    left = Leftovers.find(places)
    will_purge = purge and bool(left.purgeable)

    if any(client.name == "claude" for client in clients) and enabled_plugin():
        say("The plugin goes on supervising Claude Code. `claude plugin uninstall supervisor` removes it.", "doubt")

    if not apply:
        print_plan(plan, show_diff=show_diff)
        if will_purge:
            _print_leftovers("It would delete for good:", left.purgeable)
        if wholly:
            _print_what_stays(left, with_purgeable=not purge)
        print_next_step(has_changes=bool(plan.changes) or will_purge, offers_diff=bool(plan.changes) and not show_diff)
        finish(has_findings=bool(plan.changes) or will_purge)

    if will_purge and not yes:
        _require_consent(left)
    backups = plan.uninstall()
    if purge:
        _purge(plan, left)
        return
    if plan.link and enabled_plugin():
        places.stopped.unlink(missing_ok=True)  # The plugin's next hook is to start a daemon of its own.
    report_applied_plan(plan, backups)
    if wholly:
        _print_what_stays(Leftovers.find(places), with_purgeable=True)
    else:
        say("The daemon goes on for your other clients, and your log stays.")


def _purge(plan: "Plan", left: "Leftovers") -> None:
    from supervisor.cli.plans import log_applied_plan, print_changed_files
    from supervisor.install.leftovers import purge

    print_changed_files(plan)
    if plan.places.state.is_symlink():  # Otherwise the log goes, and may be in no state to be written.
        log_applied_plan(plan)
    remaining = purge(plan.places)
    say(f"Deleted {listed((leftover.name for leftover in left.purgeable), limit=10) or 'nothing'}.")
    _print_what_stays(remaining, with_purgeable=True)


def _require_consent(left: "Leftovers") -> None:
    _print_leftovers("This deletes for good:", left.purgeable)
    if not can_ask():
        raise UserError("There is no terminal to ask on, so nothing was changed. Add --yes if you mean it.")
    if not typer.confirm("Uninstall, and delete these?", default=False):
        say("Nothing was changed.")
        finish(has_findings=True)


def _print_what_stays(left: "Leftovers", *, with_purgeable: bool) -> None:
    if with_purgeable:
        _print_leftovers("These stay, unless you run `supervisor uninstall --purge --apply`:", left.purgeable)
    _print_leftovers("These are yours to delete, if you want to:", left.kept)
    how = "Remove it as you installed it."
    if plugin_environment():
        how = "`claude plugin uninstall supervisor` removes it."
    elif left.program:
        folder = f"{tilde(left.program.path)} ({byte_size(left.program.size)})"
        how = f"To remove it, delete {folder}, and `supervisor` and `supervisor-hook` in ~/.local/bin."
    say(f"Projects keep their .supervisor.toml, and the program stays. {how}", "quiet")


def _print_leftovers(heading: str, leftovers: list["Leftover"]) -> None:
    if not leftovers:
        return
    say(heading)
    width = max(len(leftover.name) for leftover in leftovers)
    for leftover in leftovers:
        size = byte_size(leftover.size) if leftover.files else ""
        say(f"  {leftover.name:<{width}}  {size:>7}  {tilde(leftover.path)}")

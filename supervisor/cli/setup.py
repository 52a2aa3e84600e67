"""Installing, checking and showing the supervisor."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supervisor.cli.output import Apply, AsJson, finish, print_diff, print_json, say, styled
from supervisor.files.places import Places, tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed, nearest

if TYPE_CHECKING:
    from supervisor.clients.base import Client
    from supervisor.install.plan import Plan

app = typer.Typer()
Clients = Annotated[list[str] | None, typer.Option("--client", metavar="NAME", help="Only this client.")]


def chosen(names: list[str] | None) -> list["Client"]:
    from supervisor.clients import CLIENTS, present

    for name in names or ():
        if name not in CLIENTS:
            raise UserError(f"Unknown client `{name}`. Did you mean `{nearest(name, CLIENTS)}`?")
    return [CLIENTS[name] for name in dict.fromkeys(names or ())] or present()


def show(plan: "Plan", command: str) -> None:
    from supervisor.install.changes import diff

    for change in (*plan.link, *plan.units, *plan.settings):
        print_diff([*diff(change), ""])
    for copy in plan.copies:
        is_update = copy.before and copy.after and copy.path.suffix == ".md"
        print_diff(diff(copy) if is_update else [f"{'---' if copy.after is None else '+++'} {copy.path}"])
    if plan.changes:
        say(f"{counted(len(plan.changes), 'change')} planned, none made. `supervisor {command} --apply` makes them.")
    else:
        say("Nothing to change.")
    finish(plan.changes)


def tell_what_changed(plan: "Plan", backups: list[Path]) -> None:
    for change in (*plan.link, *plan.units, *plan.settings):
        say(f"Changed {tilde(change.path)}")
    for each in plan.facets.values():
        if each.files:
            say(f"Changed {counted(len(each.files), 'file')} of the harness in {tilde(each.folder)}")
        for path in each.kept:
            say(f"Left {tilde(path)}, which you have edited.", "doubt")
    log_install(plan)
    for backup in backups:
        say(f"Kept a backup at {tilde(backup)}", "quiet")
    if not plan.changes:
        say("Nothing to change.")


def log_install(plan: "Plan") -> None:
    from supervisor.cli.access import policies_as_of, record, settled_log

    with settled_log() as log:
        earlier = policies_as_of(log).settings.installed
    for event in plan.events(earlier):
        record(event)


@app.command()
def install(
    apply: Apply = False,
    client: Clients = None,
    facets: Annotated[bool, typer.Option("--facets", help="Also install a harness: rules, agents, skills.")] = False,
    source: Annotated[Path | None, typer.Option(metavar="DIR", help="Your own sources. It is remembered.")] = None,
    no_service: Annotated[bool, typer.Option("--no-service", help="Leave launchd and systemd alone.")] = False,
    status_line: Annotated[bool, typer.Option("--status-line", help="Also set the client's status line.")] = False,
    only_print: Annotated[bool, typer.Option("--print", help="Print the hook settings, to place by hand.")] = False,
    no_hooks: Annotated[bool, typer.Option("--no-hooks", help="Leave the client's settings alone.")] = False,
) -> None:
    """Wire the hooks and start the service. Shows the plan first."""
    from supervisor.install.plan import Plan, Wishes
    from supervisor.install.shim import hook_line, prove_the_chain

    places, clients = Places.from_environment(), chosen(client)
    if only_print:
        for settings in filter(None, (each.hook_settings(hook_line(each)) for each in clients)):
            print_json(settings)
        say("With these in place, run `supervisor install --apply --no-hooks`.", "quiet", error=True)
        return
    wishes = Wishes(not no_hooks, not no_service, status_line, facets or bool(source), source and source.resolve())
    plan = Plan.to_install(places, clients, wishes)
    if not apply:
        show(plan, " ".join(sys.argv[1:]))
    tell_what_changed(plan, plan.install())
    for each in clients:
        if not prove_the_chain(places, each):
            raise UserError(f"An event sent through {each.title}'s hook line did not arrive. Run `supervisor doctor`.")
        if obstacle := each.obstacle(""):
            say(obstacle, "doubt")
    runner = f"under {plan.manager.title}" if plan.manager else "and a hook starts it again when needed"
    say(f"The daemon is running, {runner}. An event went through the hook line into the log.", "good")
    say(f"New sessions of {listed(each.title for each in clients)} are supervised. Next: `supervisor replay last`.")
    offer_import(clients)


def offer_import(clients: list["Client"]) -> None:
    from supervisor.cli.past import import_transcripts

    if found := sum(len(client.transcripts_in([])) for client in clients):
        offer = f"Found {counted(found, 'past session')}."
        if sys.stdin.isatty() and sys.stdout.isatty() and typer.confirm(f"{offer} Import them now?", default=True):
            import_transcripts()
        else:
            say(f"{offer} `supervisor import` reads them, so that `supervisor report` has something to say today.")


@app.command()
def uninstall(apply: Apply = False, client: Clients = None) -> None:
    """Remove our hooks and the service, and nothing else."""
    from supervisor.clients import CLIENTS
    from supervisor.install.plan import Plan

    places, clients = Places.from_environment(), chosen(client or list(CLIENTS))
    plan = Plan.to_uninstall(places, clients, wholly=len(clients) == len(CLIENTS))
    if not apply:
        show(plan, "uninstall")
    tell_what_changed(plan, plan.uninstall())
    say(f"Your log stays in {tilde(places.state)}.")


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the whole chain, and say how to mend it."""
    from supervisor.cli.access import project_of
    from supervisor.install.doctor import examine

    findings = examine(Places.from_environment(), project_of(Path.cwd()))
    faults = [finding for finding in findings if not finding.ok]
    if as_json:
        print_json({"ok": not faults, "checks": [finding._asdict() for finding in findings]})
    else:
        say(f"{counted(len(faults), 'thing')} to mend." if faults else "All is well.", "strong")
        for subject, ok, text in findings:
            mark = styled("ok  ", "good") if ok else styled("mend", "bad")
            typer.echo(f"  {mark}  {subject:<6}  {styled(tilde(text), 'plain')}")
    finish(faults)


@app.command()
def demo() -> None:
    """Watch the gates at work in a throwaway home."""
    from supervisor.install.demo import play

    say("A scripted agent, with the real shim, daemon, git and tests. Nothing of yours is touched.\n")
    for action, heard, as_expected in play():
        say(f"The agent {action}")
        for line in heard.refusal.splitlines():
            say(f"    {line}", "bad")
        if not as_expected:
            raise UserError("That step did not go as it should. Please report this, with `supervisor doctor`'s output.")
    say("\nIt stops unhindered: the log shows a pass after its last edit.", "good")
    say("To hold your own agents to this, run `supervisor install`.")

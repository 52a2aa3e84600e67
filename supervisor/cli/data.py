"""Taking sessions out of the log: to a file, to a team, or for good."""

import sys
from typing import Annotated

import typer

from supervisor.cli.history import Name
from supervisor.cli.output import AsJson, Store, print_json, say
from supervisor.files.places import Places, tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

app = typer.Typer()


@app.command()
def export(
    names: Annotated[list[str] | None, typer.Argument(metavar="SESSION", help="By default, all.")] = None,
) -> None:
    """Print sessions as JSON Lines, which `import` reads back."""
    from supervisor.cli.access import settled_log
    from supervisor.store.export import line_of
    from supervisor.store.queries import find_session, list_sessions
    from supervisor.store.removal import archived_rows

    folder = Places.from_environment().old_sessions
    with settled_log() as log:
        for session in [find_session(log, name) for name in names] if names else reversed(list_sessions(log)):
            rows = log.rows(session.id) or archived_rows(folder, session.id)
            sys.stdout.buffer.writelines(map(line_of, rows))


@app.command()
def forget(name: Name, as_json: AsJson = False) -> None:
    """Erase a session for good. If it goes on, it is neither logged nor gated."""
    import json

    from supervisor.cli.access import settled_log
    from supervisor.daemon import control
    from supervisor.store.queries import find_session, tombstone_of

    places = Places.from_environment()
    with settled_log() as log:
        session = name if tombstone_of(log, name) else find_session(log, name).id
    with control.owner(places) as ask:
        left = json.loads(ask("forget", session.encode()))
    beyond = ["the client's own transcript, and any session forked from it", "exports and pages that you saved"]
    beyond += ["a team's store, until the next `supervisor sync`, and its backups"] * places.machine.exists()
    beyond += ["backups of this disk", *map(tilde, left)]
    if as_json:
        print_json({"session": session, "out_of_reach": beyond})
    else:
        say(f"Forgot {session}. Only its id stays, so that no import brings it back.", "strong")
        say("Some of it may still be in:" + "".join(f"\n  {place}" for place in beyond))


@app.command()
def sync(store: Store = None, as_json: AsJson = False) -> None:
    """Ship the log to your team's PostgreSQL."""
    from supervisor.cli.access import settled_log
    from supervisor.observe.policies import read_policy
    from supervisor.store.team import Sync, machine_name, team_log

    places = Places.from_environment()
    settings = read_policy(str(places.policy)).policy.team
    if not (url := store or settings.store):
        raise UserError(f"No store is named. Give --store URL, or set `store` under [team] in {tilde(places.policy)}.")
    with settled_log() as log, team_log(url, may_migrate=True) as team:
        machine = machine_name(places.machine)
        done = Sync(log, team, machine, settings.prompts).run()
    if as_json:
        print_json({"machine": machine} | {key: done[key] for key in ("events", "sessions", "forgotten")})
    else:
        erased = f" Erased {counted(done['forgotten'], 'forgotten session')}." * bool(done["forgotten"])
        say(f"Shipped {counted(done['events'], 'new event')} as {machine}.{erased}")

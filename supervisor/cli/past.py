"""Bringing in past sessions, and trying a policy on them."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import AsJson, finish, print_json, progress, say
from supervisor.errors import UserError
from supervisor.places import Places
from supervisor.wording import counted

app = typer.Typer()
USUALLY_LISTED = 30


@app.command("import")
def import_transcripts(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", help="By default, your own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Read past transcripts into the log. Nothing is read twice."""
    from supervisor.activity import Headway
    from supervisor.cli.access import writing
    from supervisor.clients import CLIENTS
    from supervisor.daemon.importer import Importer
    from supervisor.observe.policies import read_policy

    for path in paths or ():
        if not (path.is_dir() or path.is_file()):
            raise UserError(f"{path} is no file or folder. Name a transcript, or a folder that holds some.")
    policy, headway = read_policy(str(Places.from_environment().policy)).policy, Headway()
    sessions = [(client, files) for client in CLIENTS.values() for files in client.transcripts_in(paths or [])]
    size = sum(file.stat().st_size for _, files in sessions for file in files)
    with writing() as (log, ask), progress("Importing", size) as advance_to:
        importer = Importer(log, ask, policy, str(Path.home()))
        for client, files in sessions:
            importer.take(client, client.passages(files, headway))
            advance_to(headway.bytes)
    if as_json:
        counts = {"sessions": importer.new_sessions, "events": importer.new_events}
        print_json(counts | {"skipped_lines": headway.skipped_lines, "transcripts": len(sessions)})
    elif not sessions:
        say("Found no transcripts. Name a file or a folder: `supervisor import PATH`.")
    else:
        news = f"{counted(importer.new_sessions, 'new session')} and {counted(importer.new_events, 'new event')}"
        skipped = f" Skipped {counted(headway.skipped_lines, 'unreadable line')}." if headway.skipped_lines else ""
        say(f"Imported {news} from {counted(len(sessions), 'transcript')}.{skipped} Next: `supervisor report`.")


@app.command()
def backtest(
    policy: Annotated[Path, typer.Argument(help="A policy file.")],
    on_top: Annotated[bool, typer.Option("--on-top", help="Add it to the policy of the time, not replace it.")] = False,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="By default, 90 days ago.")] = None,
    everything: Annotated[bool, typer.Option("--all", help=f"Not just {USUALLY_LISTED} changes.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the decisions that another policy would have made differently."""
    import datetime

    from supervisor.cli.access import settled_log
    from supervisor.cli.pages import print_page
    from supervisor.observe.policies import read_policy
    from supervisor.reports.backtest import Backtest
    from supervisor.reports.period import Period
    from supervisor.store.queries import list_sessions

    if not policy.exists():
        raise UserError(f"{policy} does not exist. Name a policy file.")
    period = Period.chosen(None, since, datetime.date.today())
    trial = Backtest(read_policy(str(policy)).policy, on_top)
    with settled_log() as log:
        sessions = list_sessions(log, *period.times)
        with progress("Replaying", len(sessions)) as advance_to:
            for session in sessions:
                trial.run(session.id, log.records(session.id))
                advance_to(trial.sessions)
    if as_json:
        print_json(trial.to_json())
    else:
        print_page(trial.page(), most=None if everything else USUALLY_LISTED)
    finish(trial.changes)

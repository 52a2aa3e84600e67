"""Bringing in past sessions, and trying a policy on them."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import AsJson, finish, print_json, progress, say
from supervisor.files.places import Places
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

app = typer.Typer()
USUALLY_LISTED = 30
HELD_DAYS = 7


@app.command("import")
def import_transcripts(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="By default, your own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Read past transcripts, exports or archives into the log. Nothing is read twice."""
    import time

    from supervisor.cli.access import record
    from supervisor.clients import CLIENTS
    from supervisor.daemon.imports import read_back, run_import
    from supervisor.events import Tidied
    from supervisor.install import lifecycle
    from supervisor.observe.policies import read_policy
    from supervisor.store.export import is_export

    for path in paths or ():
        if not (path.is_dir() or path.is_file()):
            raise UserError(f"{path} is no file or folder. Name a transcript, or a folder that holds some.")
    places = Places.from_environment()
    policy = read_policy(str(places.policy)).policy
    exports = [file for path in paths or () for file in (path, *sorted(path.glob("*.jsonl.gz"))) if is_export(file)]
    rest = [path for path in paths or () if path not in exports]
    clients = CLIENTS.values() if rest or not paths else ()
    transcripts = [each for client in clients for each in client.transcripts_in(rest)]
    if not places.stopped.exists():  # No hook is answered while a command stands in for the daemon.
        lifecycle.start(places)
    with progress("Importing", sum(each.size for each in transcripts)) as show:
        counts = run_import(places, transcripts, policy, show) + read_back(places, exports)
    if counts["events"]:
        record(Tidied(how="imported", hold_until=time.time() + HELD_DAYS * 86400))
    if as_json:
        print_json({key: counts[key] for key in ("sessions", "events", "skipped_lines")})
    elif not (transcripts or exports):
        say("Found no transcripts. Name a file or a folder: `supervisor import PATH`.")
    else:
        news = f"{counted(counts['sessions'], 'new session')} and {counted(counts['events'], 'new event')}"
        skipped = f" Skipped {counted(counts['skipped_lines'], 'unreadable line')}." * bool(counts["skipped_lines"])
        files = counted(len(transcripts) + len(exports), "file" if exports else "transcript")
        say(f"Imported {news} from {files}.{skipped} Next: `supervisor report`.")


@app.command()
def backtest(
    policy: Annotated[Path, typer.Argument(help="A policy file.")],
    on_top: Annotated[bool, typer.Option("--on-top", help="Add it to the policy of the time, not replace it.")] = False,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="By default, 90 days ago.")] = None,
    everything: Annotated[bool, typer.Option("--all", help=f"Not just {USUALLY_LISTED} changes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what another policy would have decided."""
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

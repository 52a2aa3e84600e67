"""Looking at recorded sessions."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import AsJson, Store, ago, finish, print_json, print_table, say
from supervisor.files.places import tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

app = typer.Typer()
Name = Annotated[str, typer.Argument(metavar="SESSION", help="An id, the start of one, or `last`.")]
USUALLY_LISTED = 20


@app.command()
def sessions(
    everything: Annotated[bool, typer.Option("--all", help=f"Not just the last {USUALLY_LISTED}.")] = False,
    store: Store = None,
    as_json: AsJson = False,
) -> None:
    """List the recorded sessions, the latest first."""
    from supervisor.cli.access import chosen_log
    from supervisor.store.queries import list_sessions

    with chosen_log(store) as log:
        known = list_sessions(log)
    if as_json:
        print_json({"sessions": [session._asdict() for session in known]})
    elif not known:
        say("No sessions yet. `supervisor install` wires your client.")
    else:
        shown = known if everything else known[:USUALLY_LISTED]
        length = next(n for n in range(8, 300) if len({session.id[:n] for session in known}) == len(known))
        rows = [[s.id[:length], ago(s.last), s.client, f"{s.events:,}", tilde(s.project)] for s in shown]
        table = [["session", "active", "client", "events", "project"], *rows]
        for row, machine in zip(table, ["machine", *(s.id.rpartition("@")[2] for s in shown)], strict=True):
            row.extend([machine] if store else [])
        print_table(table, numeric=(3,))
        more = f"`--all` lists {len(known) - len(shown):,} more. " if len(shown) < len(known) else ""
        say(f"{more}Next: `supervisor replay {known[0].id[:length]}{' --store URL' if store else ''}`.", "quiet")


@app.command()
def replay(
    name: Name,
    check: Annotated[bool, typer.Option("--check", help="Decide again; exit 1 on a difference.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new events.")] = False,
    at: Annotated[int | None, typer.Option(metavar="N", help="Show the state at event N.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as one HTML page.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also the observers' raw events.")] = False,
    store: Store = None,
    as_json: AsJson = False,
) -> None:
    """Show what a session did, and the reason for each decision."""
    from supervisor.cli import timelines
    from supervisor.cli.access import recorded
    from supervisor.reports.replay import Outcome, decisions_json, differences, events_json

    if follow and (check or as_json or html or store or at is not None):
        raise UserError("--follow never ends, so it does not go with --check, --at, --html, --store or --json.")
    session, records = recorded(name, store)
    if at is not None:
        if not records[0].position <= at <= records[-1].position:
            raise UserError(
                f"This session's events run from {records[0].position} to {records[-1].position}, not {at}."
            )
        records = [record for record in records if getattr(record.event, "saw", record.position) <= at]
    found = differences(records) if check else []
    if html:
        timelines.save_timeline(html, session, records, everything)
    if as_json:
        data = {"session": session.id, "events": events_json(records), "decisions": decisions_json(records)}
        changed = [
            {"position": each.position, "was": each.recorded.model_dump(), "now": each.again.model_dump()}
            for each in found
        ]
        print_json(data | Outcome.after(records).to_json() | ({"differences": changed} if check else {}))
    elif check:
        timelines.print_differences(found, records)
    elif at is not None:
        timelines.print_state(Outcome.after(records), at)
    elif not html:
        timelines.print_timeline(session, records, everything, follow)
    finish(found)


@app.command()
def verify(name: Name, as_json: AsJson = False) -> None:
    """For CI: exit 1 on unverified edits or a gap in the log."""
    from supervisor.cli.access import recorded
    from supervisor.cli.timelines import print_outcome
    from supervisor.reports.replay import Outcome

    session, records = recorded(name)
    outcome = Outcome.after(records)
    faults = len(outcome.debt.unverified) + len(outcome.debt.red) + len(outcome.gaps)
    if as_json:
        print_json({"session": session.id, "verified": not faults} | outcome.to_json())
    else:
        say(f"Not verified: {counted(faults, 'finding')}." if faults else "Verified.", "strong")
        print_outcome(outcome)
    finish(faults)

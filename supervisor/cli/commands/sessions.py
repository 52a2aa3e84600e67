"""`supervisor sessions`: what each session is about, whose move it is, and what it owes."""

import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supervisor.cli.options import AsJson, SinceOrEver, TeamStore
from supervisor.cli.output import print_json, say

if TYPE_CHECKING:
    from supervisor.cli.session_list import SessionList
    from supervisor.reports.overviews.overview import Overview
    from supervisor.store.queries import SessionSummary

app = typer.Typer()

_DEFAULT_ROW_LIMIT = 20


@app.command()
def sessions(
    everything: Annotated[
        bool, typer.Option("--all", help=f"List every session, not just {_DEFAULT_ROW_LIMIT}.")
    ] = False,
    since: SinceOrEver = None,
    only_this_project: Annotated[
        bool, typer.Option("--project", help="Only those in the project that holds the current folder.")
    ] = False,
    store: TeamStore = None,
    as_json: AsJson = False,
) -> None:
    """Show what each session is doing and what it owes.

    A session is one conversation with a coding agent, its subagents included. It is working, waiting for your answer,
    idle between turns, or ended. Those that need you come first.

    Other commands take its id as it is shown here.
    """
    from supervisor.cli.project import current_project
    from supervisor.cli.session_list import read_session_list
    from supervisor.reports.period import start_of

    listing = read_session_list(
        store,
        since=start_of(since, datetime.date.today()),
        project=current_project() if only_this_project else None,
        limit=None if everything or as_json else _DEFAULT_ROW_LIMIT,
    )
    if as_json:
        print_json({"sessions": [_as_json(listing.summaries[each.id], each) for each in listing.overviews]})
    elif listing.overviews:
        _print_sessions(listing, from_team=bool(store))
    elif listing.all_ids:
        say("No session fits. `supervisor sessions` lists the others.")
    else:
        say("No sessions yet. `supervisor doctor` checks your client's hooks, and `supervisor import` adds past ones.")


def _as_json(summary: "SessionSummary", overview: "Overview") -> dict[str, Any]:
    return summary._asdict() | overview.to_json()


def _print_sessions(listing: "SessionList", *, from_team: bool) -> None:
    from supervisor.cli.overviews import id_length, print_overviews

    length = id_length([overview.id for overview in listing.overviews], listing.all_ids)
    print_overviews(listing.overviews, length, from_team=from_team)

    next_command = f"supervisor replay {listing.overviews[0].id[:length]}"
    if from_team:
        say("Each state is as of that machine's last sync.", "quiet")
        next_command += " --store URL"
    hint = f"Next: `{next_command}`."
    if left_out := len(listing.summaries) - len(listing.overviews):
        hint = f"`--all` lists {left_out:,} more. {hint}"
    say(hint, "quiet")

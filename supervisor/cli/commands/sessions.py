"""`supervisor sessions`: the list of recorded sessions."""

from typing import TYPE_CHECKING, Annotated

import typer

from supervisor.cli.options import AsJson, TeamStore
from supervisor.cli.output import ago, print_json, print_table, say
from supervisor.files.places import tilde

if TYPE_CHECKING:
    from supervisor.store.queries import SessionSummary

app = typer.Typer()

_DEFAULT_ROW_LIMIT = 20
_ID_LENGTHS = range(8, 300)  # How short an id may be shown, and how long.


@app.command()
def sessions(
    everything: Annotated[
        bool, typer.Option("--all", help=f"List every session, not just the last {_DEFAULT_ROW_LIMIT}.")
    ] = False,
    store: TeamStore = None,
    as_json: AsJson = False,
) -> None:
    """List the recorded sessions, the latest first.

    A session is one conversation with a coding agent, its subagents included. Other commands take its id as it is
    shown here.
    """
    from supervisor.cli.log_access import local_or_team_log
    from supervisor.store.queries import list_sessions

    with local_or_team_log(store) as log:
        summaries = list_sessions(log)
    if as_json:
        print_json({"sessions": [summary._asdict() for summary in summaries]})
    elif summaries:
        _print_sessions(summaries, everything=everything, from_team=bool(store))
    else:
        say("No sessions yet. `supervisor install` wires your client.")


def _print_sessions(summaries: list["SessionSummary"], *, everything: bool, from_team: bool) -> None:
    shown = summaries if everything else summaries[:_DEFAULT_ROW_LIMIT]
    id_length = _unambiguous_id_length(summaries)

    headings = ["session", "active", "client", "events", "project"]
    if from_team:
        headings.append("machine")
    rows = []
    for summary in shown:
        row = [summary.id[:id_length], ago(summary.last), summary.client, f"{summary.events:,}", tilde(summary.project)]
        if from_team:
            _, _, machine = summary.id.rpartition("@")  # A team's store has ids of the form SESSION@MACHINE.
            row.append(machine)
        rows.append(row)
    print_table(headings, rows, right_aligned=["events"])

    next_command = f"supervisor replay {summaries[0].id[:id_length]}"
    if from_team:
        next_command += " --store URL"
    hint = f"Next: `{next_command}`."
    if len(shown) < len(summaries):
        hint = f"`--all` lists {len(summaries) - len(shown):,} more. {hint}"
    say(hint, "quiet")


def _unambiguous_id_length(summaries: list["SessionSummary"]) -> int:
    """Return the least number of characters that tells all the ids apart."""

    def is_unambiguous(length: int) -> bool:
        prefixes = {summary.id[:length] for summary in summaries}
        return len(prefixes) == len(summaries)

    return next(length for length in _ID_LENGTHS if is_unambiguous(length))

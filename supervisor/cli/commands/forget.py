"""`supervisor forget`: erasing a session, and saying where copies may remain."""

import json

import typer

from supervisor.cli.options import AsJson, SessionName
from supervisor.cli.output import print_json, say
from supervisor.files.places import Places, tilde

app = typer.Typer()


@app.command()
def forget(name: SessionName, as_json: AsJson = False) -> None:
    """Erase a session for good.

    It asks no question, and cannot be undone. If the session goes on, it is not logged and no gate acts on it. You are
    told where copies may remain, such as in the client's own transcript.
    """
    from supervisor.cli.log_access import settled_log
    from supervisor.daemon import control
    from supervisor.store.queries import find_session, tombstone_of

    places = Places.from_environment()
    with settled_log() as log:
        # The full id of an archived or forgotten session is taken as it is.
        session_id = name if tombstone_of(log, name) else find_session(log, name).id
    with control.log_writer(places) as ask:
        remaining_files = json.loads(ask("forget", session_id.encode()))

    out_of_reach = _places_out_of_reach(places, remaining_files)
    if as_json:
        print_json({"session": session_id, "out_of_reach": out_of_reach})
        return
    say(f"Forgot {session_id}. Only its id stays, so that no import brings it back.", "strong")
    say("If it goes on, it is not logged and no gate acts on it. `/clear` or a new session brings the gates back.")
    say("Some of it may still be in:")
    for place in out_of_reach:
        say(f"  {place}")


def _places_out_of_reach(places: Places, remaining_files: list[str]) -> list[str]:
    """Describe where a forgotten session may still be, since we cannot erase it there."""
    descriptions = [
        "the client's own transcript, and any session forked from it",
        "exports, pages and receipts that you saved",
    ]
    has_synced = places.machine.exists()
    if has_synced:
        descriptions.append("a team's store, until the next `supervisor sync`, and its backups")
    descriptions.append("backups of this disk")
    descriptions += [tilde(file) for file in remaining_files]
    return descriptions

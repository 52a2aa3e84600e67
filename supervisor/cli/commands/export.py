"""`supervisor export`: sessions as JSON Lines."""

import sys
from typing import Annotated

import typer

from supervisor.files.places import Places

app = typer.Typer()


@app.command()
def export(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SESSION", help="A session's id, the start of one, or `last`. By default, all sessions."
        ),
    ] = None,
) -> None:
    """Print sessions as JSON Lines, which `import` reads back.

    Each line is one event. Secrets are redacted, but the output holds your prompts and commands, so read it before you
    share it.
    """
    from supervisor.cli.log_access import settled_log
    from supervisor.store.export import export_line
    from supervisor.store.outgoing import OutgoingRows
    from supervisor.store.queries import find_session, list_sessions
    from supervisor.store.removal import archived_rows

    archive_folder = Places.from_environment().old_sessions
    outgoing = OutgoingRows()
    with settled_log() as log:
        if names:
            sessions = [find_session(log, name) for name in names]
        else:
            sessions = list_sessions(log, with_checks=True)
            sessions.reverse()  # The oldest first.
        for session in sessions:
            rows = log.rows(session.id) or archived_rows(archive_folder, session.id)
            sys.stdout.buffer.writelines(export_line(outgoing.redacted(row)) for row in rows)

"""`supervisor rooms`: making task rooms, and finding out which are done."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supervisor.cli.groups import CarefulGroup
from supervisor.cli.options import AsJson
from supervisor.cli.output import finish, print_json, say
from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

if TYPE_CHECKING:
    from supervisor.work.rooms import Room

app = typer.Typer(
    name="rooms",
    cls=CarefulGroup,
    help="""Give each task a folder, and see which are really done.

    Such a folder is a room. It has the task in TASK.md, what counts as done in CHECK.md and check.sh, and at the end
    the agent's RESULT.md. Rooms inside it are its subtasks.
    """,
    no_args_is_help=True,
)

_STATUS_TONES = {"done": "good", "open": "plain", "suspect": "bad"}


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")]) -> None:
    """Make a room for a task.

    The folder gets a TASK.md, a CHECK.md and a check.sh for you to fill in.
    """
    from supervisor.cli.project_writes import require_safe_to_write
    from supervisor.work.rooms import scaffold

    require_safe_to_write(folder)
    scaffold(folder)
    say(f"Made {folder}. Write its TASK.md, CHECK.md and check.sh.")


@app.command()
def sweep(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that holds the rooms.")] = Path(),
    timeout: Annotated[float, typer.Option(min=0.01, metavar="SECONDS", help="How long each check may take.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Show which rooms are really done.

    It runs the check.sh of each room that has a result, once you have run `supervisor trust`. A room is open with no
    result, done if its check passes and its subtasks are done, and otherwise suspect. Exits 1 unless all are done.
    """
    from supervisor.work import rooms

    if not folder.is_dir():
        raise UserError(f"{folder} is no folder. Name one that holds rooms.")
    root = str(folder.resolve())
    places = Places.from_environment()
    problems: list[str] = []
    top_rooms = rooms.rooms_in(root, problems)
    with control.log_writer(places) as ask:
        trusted_project = os.fsdecode(ask("trusted", os.fsencode(root)))  # Empty if the user has not trusted it.

    rooms.sweep(top_rooms, trusted_project, timeout)
    all_rooms = [room for top_room in top_rooms for _, room in top_room.walk()]
    if trusted_project:
        _log_sweep(places, all_rooms, project=trusted_project, root=root)

    for problem in problems:
        say(problem, "doubt", to_stderr=True)
    done_rooms = [room for room in all_rooms if room.status == "done"]
    if as_json:
        print_json({"rooms": [_room_json(room) for room in all_rooms], "trusted": bool(trusted_project)})
    else:
        say(f"{len(done_rooms):,} of {counted(len(all_rooms), 'room')} done.", "strong")
        for top_room in top_rooms:
            _print_tree(top_room, root)
    finish(has_findings=len(done_rooms) < len(all_rooms))


def _log_sweep(places: Places, rooms: list["Room"], *, project: str, root: str) -> None:
    """Tell the daemon which rooms are suspect. They show as drift until a later sweep clears them."""
    from supervisor.work.rooms import UNTRUSTED_NOTE

    suspects = {room.path: room.note for room in rooms if room.status == "suspect" and room.note != UNTRUSTED_NOTE}
    with control.log_writer(places) as ask:
        ask("swept", json.dumps({"project": project, "folder": root, "suspects": suspects}).encode())


def _room_json(room: "Room") -> dict[str, Any]:
    return {"path": room.path, "status": room.status, "note": room.note, "on_trust": room.on_trust}


def _print_tree(top_room: "Room", root: str) -> None:
    for depth, room in top_room.walk():
        name = os.path.basename(room.path)
        if depth == 0 and room.path != root:
            name = os.path.relpath(room.path, root)  # It may lie several folders down.
        indent = "  " * depth
        line = f"{room.status:<8} {indent}{name}"
        if room.note:
            line += f"  ({room.note})"
        say(line, _STATUS_TONES[room.status])

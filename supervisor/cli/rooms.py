"""Task rooms."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import AsJson, finish, print_json, say
from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

app = typer.Typer(name="rooms", help="Make task rooms, and see which are really done.", no_args_is_help=True)
TONES = {"done": "good", "open": "plain", "suspect": "bad"}


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The room's folder.")]) -> None:
    """Scaffold a room."""
    from supervisor.work.rooms import scaffold

    scaffold(folder)
    say(f"Made {folder}. Write its TASK.md, CHECK.md and check.sh.")


@app.command()
def sweep(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="By default, this one.")] = Path(),
    timeout: Annotated[float, typer.Option(min=0.01, metavar="SECONDS", help="For each check.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Run each closed room's check. Exits 1 unless all are done."""
    from supervisor.work import rooms

    if not folder.is_dir():
        raise UserError(f"{folder} is no folder. Name one that holds rooms.")
    root, problems, places = str(folder.resolve()), list[str](), Places.from_environment()
    tops = rooms.rooms_in(root, problems)
    with control.owner(places) as ask:
        trusted = os.fsdecode(ask("trusted", os.fsencode(root)))
    rooms.sweep(tops, trusted, timeout)
    found = [each for top in tops for each in top.walk()]
    suspects = {room.path: room.note for _, room in found if room.status == "suspect" and room.note != rooms.UNTRUSTED}
    if trusted:
        with control.owner(places) as ask:
            ask("swept", json.dumps({"project": trusted, "folder": root, "suspects": suspects}).encode())
    for problem in problems:
        say(problem, "doubt", error=True)
    done = sum(room.status == "done" for _, room in found)
    if as_json:
        listed = [{name: getattr(room, name) for name in ("path", "status", "note", "on_trust")} for _, room in found]
        print_json({"rooms": listed, "trusted": bool(trusted)})
    else:
        say(f"{done:,} of {counted(len(found), 'room')} done.", "strong")
        for depth, room in found:
            name = os.path.basename(room.path) if depth or room.path == root else os.path.relpath(room.path, root)
            say(f"{room.status:<8} {'  ' * depth}{name}" + f"  ({room.note})" * bool(room.note), TONES[room.status])
    finish(done < len(found))

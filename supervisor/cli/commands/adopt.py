"""`supervisor adopt`: turning the harness that a client has into sources."""

import os
import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from supervisor.cli.options import Apply, AsJson, clients_named
from supervisor.cli.output import finish, print_json, say
from supervisor.files.places import Places, tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed

if TYPE_CHECKING:
    from supervisor.install.adoption.plan import Adoption

app = typer.Typer()

_MAX_NAMED = 12


@app.command()
def adopt(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the sources go. Nothing in it is overwritten.")],
    apply: Apply = False,
    anyway: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="PATH", help="Also take this, which would be left behind. May be repeated."),
    ] = None,
    client_name: Annotated[
        str | None, typer.Option("--client", metavar="NAME", help="Whose harness. By default, Claude Code's.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Turn the harness that you have into sources, for all clients.

    This copies your instructions, rules, skills, agents, commands, hooks and settings into DIR, and leaves credentials,
    transcripts and caches behind. The client's folder is only read. Installing DIR afterwards changes none of its
    files, and renders them for your other clients and machines.

    Without --apply it only shows the plan. Exits 1 if that has changes, or if DIR has a file with other content.
    """
    from supervisor.cli.plans import print_next_step
    from supervisor.cli.project_writes import require_safe_to_write
    from supervisor.clients import default_client
    from supervisor.harness.manifest import MANIFEST_FILE
    from supervisor.install.adoption.plan import Adoption

    [client] = clients_named([client_name or default_client().name])
    names = [_name_within(client.folder(), path) for path in anyway or []]
    adoption = Adoption.plan(Places.from_environment(), client, Path(os.path.realpath(folder)), anyway=names)
    has_changes = adoption.has_changes
    if apply:
        for path in {folder / MANIFEST_FILE, *((folder / name).parent for name in adoption.new)}:
            require_safe_to_write(path)
        adoption.write()

    if as_json:
        print_json({"applied": apply, **adoption.to_json()})
    else:
        _print_what_is_taken(adoption, done=apply)
        _print_what_is_left(adoption)
        if apply and has_changes:
            _print_way_to_install(adoption)
        else:
            print_next_step(has_changes=has_changes, offers_diff=False)
    finish(has_findings=bool(adoption.conflicts) or (has_changes and not apply))


def _name_within(client_folder: Path, path: str) -> str:
    """A path as the user gives it, in full or from the client's folder, as a path within that."""
    full_path = Path(os.path.normpath(client_folder / os.path.expanduser(path)))
    if client_folder not in full_path.parents or not full_path.exists():
        raise UserError(f"--with {path}: {tilde(client_folder)} has no such file or folder.")
    return full_path.relative_to(client_folder).as_posix()


def _print_what_is_taken(adoption: "Adoption", *, done: bool) -> None:
    destination = tilde(adoption.destination)
    if adoption.new:
        verb = "Copied" if done else "This would copy"
        files = counted(len(adoption.new), "file")
        say(f"{verb} {files} from {tilde(adoption.client.folder())} to {destination}:", "strong")
        counts = Counter(name.partition("/")[0] for name in adoption.new if "/" in name)
        folders = [f"{top}/ ({count})" for top, count in counts.items()]
        say(f"  {', '.join(folders + [name for name in adoption.new if '/' not in name])}")
    if adoption.present:
        say(f"{destination} has {counted(len(adoption.present), 'file')} already.")
    if adoption.links:
        say(f"Links are followed: the sources get their own copy of {listed(adoption.links, 3)}.")
    if tied := adoption.tied_to_this_home:
        say(f"The path of this home folder, which another machine may lack, is in {listed(tied, 3)}.")
    if verbatim := adoption.manifest_additions.get("verbatim"):
        say(f"Marked as verbatim, as an install would rewrite or refuse them: {listed(verbatim, 3)}.")


def _print_what_is_left(adoption: "Adoption") -> None:
    from supervisor.install.adoption.secrets import SECRET

    names_by_reason: dict[str, list[str]] = {}
    for name, reason in adoption.left:
        names_by_reason.setdefault(reason, []).append(name)
    if names_by_reason:
        say("Left behind, where they are:", "strong")
        for reason, names in names_by_reason.items():
            if reason == SECRET:  # The harness lacks these, so each is named.
                say(f"  {reason}: {listed(names, len(names))}", "doubt")
            else:
                say(f"  {reason}: {listed(names, _MAX_NAMED)}")
        say("--with PATH takes a file or a folder all the same. A secret is better moved into a variable.", "quiet")
    if adoption.conflicts:
        conflicts = listed(adoption.conflicts, _MAX_NAMED)
        say(f"Not taken, as {tilde(adoption.destination)} has them with other content: {conflicts}.", "bad")
        say("Merge each by hand, or delete it there and adopt again. For an installed copy, see `supervisor drift`.")


def _print_way_to_install(adoption: "Adoption") -> None:
    source = shlex.quote(str(adoption.destination))
    if source == str(adoption.destination):  # In quotes, a shell would not expand the `~`.
        source = tilde(source)
    say("Once they are installed, you and your agents edit the sources, and an edit of a copy shows as drift.")
    say(f"Next: `supervisor install --source {source} --apply`.", "strong")

"""`supervisor lint`: the faults that show in a harness's files alone."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import finish, print_json, say
from supervisor.files.places import Places, bundled, tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

app = typer.Typer()


@app.command()
def lint(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="DIR",
            help="A project, a plugin or a folder of rules. By default, your clients' folders and their sources.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find faults in the files of your rules, skills, agents and hooks.

    Examples are frontmatter that the client cannot parse, a link to nothing, and a hook whose script is missing. The
    output calls each rule, skill, agent or hook a facet. Exits 1 if there is a fault.
    """
    from supervisor.harness import lint as linter
    from supervisor.harness.inventory import facets_at

    if folder and not folder.is_dir():
        raise UserError(f"{folder} is no folder. Name a harness, a project or a client's folder.")
    layers = _source_layers()
    roots = [str(folder.absolute())] if folder else _users_harness_roots(layers)

    faults = []
    facet_count = 0
    for root in roots:
        facets = facets_at(root)
        facet_count += len(facets)
        if root in layers:
            # The layers are installed together, so a file in one may refer to a file in another.
            faults += linter.lint(facets, layers=list(layers))
        else:
            faults += linter.lint(facets)

    if as_json:
        print_json({"findings": [fault._asdict() for fault in faults]})
    else:
        for fault in faults:
            say(f"{tilde(fault.path)}:{fault.line}: {fault.rule}: {fault.message}")
        findings = counted(len(faults), "finding") if faults else "No findings"
        say(f"{findings} in {counted(facet_count, 'facet')}.", "strong")
    finish(has_findings=bool(faults))


def _source_layers() -> set[str]:
    """Return the folders from which any client's facets are installed."""
    from supervisor.clients import CLIENTS
    from supervisor.install.facets import layers_for

    places = Places.from_environment()
    folders: set[str] = set()
    for client in CLIENTS.values():
        folders.update(str(folder) for folder in layers_for(places, client).folders)
    return folders


def _users_harness_roots(layers: set[str]) -> list[str]:
    """Return the clients' folders and the user's own sources. The starter harness is not the user's to fix."""
    from supervisor.clients import CLIENTS

    users_layers = layers - {str(bundled("facets"))}
    client_folders = {str(client.folder()) for client in CLIENTS.values()}
    return sorted(users_layers | client_folders)

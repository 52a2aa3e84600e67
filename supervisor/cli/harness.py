"""Looking after a harness's files."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import AsJson, finish, print_diff, print_json, say
from supervisor.files.places import Places, bundled, tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import counted

app = typer.Typer()


@app.command()
def init(
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="By default, the project's folder's.")
    ] = None,
    harness: Annotated[Path | None, typer.Option(metavar="DIR", help="Copy the starter harness here instead.")] = None,
) -> None:
    """Give this project a policy and a folder of knowledge."""
    import shutil

    from supervisor.cli.access import project_of
    from supervisor.harness.inventory import main_tree
    from supervisor.harness.knowledge import OWNER, scaffold
    from supervisor.policy.models import PROJECT_POLICY

    if harness:
        if harness.exists() and (not harness.is_dir() or any(harness.iterdir())):
            raise UserError(f"{harness} is not empty. Name a new folder.")
        shutil.copytree(bundled("facets"), harness, dirs_exist_ok=True)
        say(f"Copied the starter harness. Next: `supervisor install --facets --source {tilde(harness)} --apply`.")
        return
    project = project_of(Path.cwd())
    name = name or Path(main_tree(project, str(Path.home()))).name.lstrip(".")
    made = scaffold(Places.from_environment(), project, name, Path(project, PROJECT_POLICY))
    for path in (path for path in made if path.name != OWNER):
        say(f"Made {tilde(path)}")
    say("Each session and subagent here is now told where that knowledge is." if made else "All is there already.")


@app.command()
def lint(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="By default, your sources and clients.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find a harness's static faults."""
    from supervisor.clients import CLIENTS
    from supervisor.harness import lint as linter
    from supervisor.harness.inventory import facets_at
    from supervisor.install.facets import layers_for

    if folder and not folder.is_dir():
        raise UserError(f"{folder} is no folder. Name a harness, a project or a client's folder.")
    places = Places.from_environment()
    layers = {str(layer) for client in CLIENTS.values() for layer in layers_for(places, client, None).folders}
    own = sorted(layers - {str(bundled("facets"))} | {str(client.folder()) for client in CLIENTS.values()})
    harnesses = {root: facets_at(root) for root in ([str(folder.absolute())] if folder else own)}
    findings = [
        each for root, facets in harnesses.items() for each in linter.lint(facets, [*layers] * (root in layers))
    ]
    looked_at = counted(sum(map(len, harnesses.values())), "facet")
    if as_json:
        print_json({"findings": [finding._asdict() for finding in findings]})
    else:
        for path, line, rule, message in findings:
            say(f"{tilde(path)}:{line}: {rule}: {message}")
        say(f"{counted(len(findings), 'finding') if findings else 'No findings'} in {looked_at}.", "strong")
    finish(findings)


@app.command()
def drift(
    take: Annotated[Path | None, typer.Option(metavar="FILE", help="Take a copy's edit into its source.")] = None,
    discard: Annotated[Path | None, typer.Option(metavar="FILE", help="Back an edited copy up, and reset it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show where files, hook lines and facts have drifted."""
    import json
    import os

    from supervisor.cli.access import project_of
    from supervisor.daemon import control

    places = Places.from_environment()
    for named in filter(None, (take, discard)):
        reset_copy(places, named, take_edit=named is take)
    with control.owner(places) as ask:
        found = json.loads(ask("drift", os.fsencode(project_of(Path.cwd()))))
    for item in (item for item in found if item["kind"] == "copy-edited"):
        item["diff"] = edit_of(places, Path(item["subject"]))
    if as_json:
        print_json({"drift": found})
        finish(found)
    for item in found:
        if "diff" in item:
            path = tilde(item["subject"])
            say(f"The installed copy {path} was edited.", "doubt")
            print_diff(item["diff"])
            say(f"`supervisor drift --take {path}` takes this into its source, and `--discard` drops it.")
        else:
            say(item["message"], "doubt")
    if not found:
        say("Nothing has drifted.", "good")
    finish(found)


def edit_of(places: Places, path: Path) -> list[str]:
    from supervisor.install.changes import diff
    from supervisor.install.edited_copies import Copy

    try:
        return diff(Copy.at(places, path).edit)[2:]
    except UserError as error:
        return [f"(no diff: {error})"]


def reset_copy(places: Places, named: Path, take_edit: bool) -> None:
    from supervisor.cli.setup import log_install
    from supervisor.install.changes import Backups
    from supervisor.install.edited_copies import Copy
    from supervisor.install.plan import Plan, Wishes

    copy = Copy.at(places, named)
    backup = Backups(places).copy(copy.path, copy.path.read_bytes())
    if take_edit:
        copy.take_back()
    plan = Plan.to_install(places, [copy.client], Wishes(hooks=False, service=False, facets=True, give_up=copy.path))
    plan.write()
    log_install(plan)
    say(f"The edit is now in {tilde(copy.rendered.origin if take_edit else backup)}.", error=True)


@app.command()
def leaks(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="By default, this folder.")] = None,
    staged: Annotated[bool, typer.Option("--staged", help="What is staged, for a pre-commit hook.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find your profile's private strings before you publish."""
    from supervisor.harness.layers import Layers
    from supervisor.harness.leaks import files_at, leaks_in, private_strings, staged_files

    places = Places.from_environment()
    strings = private_strings(Layers(places, None).profile)
    batches = [(staged_files(), "")] if staged else [(files_at(each), f"{each}/") for each in paths or [Path()]]
    found = [leak for files, root in batches for leak in dict.fromkeys(leaks_in(files, strings, root))]
    if as_json:
        print_json({"leaks": [leak._asdict() for leak in found]})
        finish(found)
    for path, line, key in found:
        say(
            f"{path}:{line}: has your `{key}`. Write {{{{ profile.{key} }}}}."
            if line
            else f"{path}: its name has your `{key}`."
        )
    if not found:
        say(
            f"None of your {counted(len(strings), 'private string')} is there."
            if strings
            else f"{tilde(places.profile)} has no private strings to look for."
        )
    finish(found)

"""`supervisor drift`: where installed files, hook lines and declared facts no longer match."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import finish, print_diff, print_json, say
from supervisor.cli.project import current_project
from supervisor.files.places import Places, tilde
from supervisor.text.errors import UserError
from supervisor.text.wording import listed

app = typer.Typer()

_MAX_NAMED = 5


@app.command()
def drift(
    take: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the edit to this installed copy: merge it into the source."),
    ] = None,
    discard: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Drop the edit to this installed copy. A backup is kept.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what no longer matches what was installed or declared.

    `supervisor install --facets` copies rules, skills and agents from their sources into a client's folder. This shows
    a copy that was edited, a source that has changed since, a hook that is gone, and a fact in your policy that no
    longer holds. Exits 1 if there is any.
    """
    places = Places.from_environment()
    if take:
        _reset_copy(places, take, keep_edit=True)
    if discard:
        _reset_copy(places, discard, keep_edit=False)

    drifts = _find_drifts(places)
    if as_json:
        print_json({"drift": drifts})
    elif drifts:
        for item in drifts:
            _print_drift(item)
    else:
        say("Nothing has drifted.", "good")
    finish(has_findings=bool(drifts))


def _reset_copy(places: Places, path: Path, *, keep_edit: bool) -> None:
    """Install an edited copy afresh from its source. With `keep_edit`, the source takes the edit first."""
    from supervisor.cli.plans import log_applied_plan
    from supervisor.install.backups import Backups
    from supervisor.install.edited_copies import InstalledCopy
    from supervisor.install.plan import InstallOptions, Plan

    copy = InstalledCopy.at(places, path)
    backup = Backups(places).copy(copy.path, copy.path.read_bytes())
    if keep_edit:
        copy.take_back()
    options = InstallOptions(hooks=False, service=False, facets=True, overwrite=copy.path)
    plan = Plan.to_install(places, [copy.client], options)
    plan.write()
    log_applied_plan(plan)
    holder_of_edit = copy.rendered.origin if keep_edit else backup
    say(f"The edit is now in {tilde(holder_of_edit)}.", to_stderr=True)
    if others := [tilde(change.path) for change in plan.facets[copy.client.name].files if change.path != copy.path]:
        say(f"Also brought up to date with the sources: {listed(others, _MAX_NAMED)}.", to_stderr=True)


def _find_drifts(places: Places) -> list[dict[str, Any]]:
    """Return the drift in the form that `--json` prints: the daemon's list, with a diff for each edited copy."""
    from supervisor.daemon import control

    with control.log_writer(places) as ask:
        drifts: list[dict[str, Any]] = json.loads(ask("drift", os.fsencode(current_project())))
    for item in drifts:
        if item["kind"] == "copy-edited":
            item["diff"] = _diff_of_edit(places, Path(item["subject"]))
    return drifts


def _diff_of_edit(places: Places, path: Path) -> list[str]:
    from supervisor.install.changes import diff
    from supervisor.install.edited_copies import InstalledCopy

    header_lines = 2  # `---` and `+++`, which only name the file again.
    try:
        return diff(InstalledCopy.at(places, path).edit)[header_lines:]
    except UserError as error:
        return [f"(no diff: {error})"]


def _print_drift(item: dict[str, Any]) -> None:
    if "diff" not in item:
        say(item["message"], "doubt")
        return
    path = tilde(item["subject"])
    say(f"The installed copy {path} was edited.", "doubt")
    print_diff(item["diff"])
    say(f"`supervisor drift --take {path}` takes this into its source, and `--discard` drops it.")

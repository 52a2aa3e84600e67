"""Showing what an install or an uninstall would change, and what it did change."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from supervisor.cli.output import print_diff, say
from supervisor.clients import CLIENTS
from supervisor.files.places import tilde
from supervisor.harness.manifest import MANIFEST_FILE
from supervisor.install.changes import LinkChange, diff
from supervisor.install.facets import FacetPlan
from supervisor.install.plan import Plan
from supervisor.text.wording import counted, listed

_MAX_NAMED = 3
_MAX_SKIPPED_NAMED = 20


def print_plan(plan: Plan, *, show_diff: bool) -> None:
    """Sum a plan up in a line for each thing that it does. With `show_diff`, every changed line comes first."""
    if plan.changes:
        _print_changes(plan, show_diff=show_diff)
    _print_notes(plan, in_full=show_diff)


def _print_changes(plan: Plan, *, show_diff: bool) -> None:
    if show_diff:
        _print_diffs(plan)
    say("This would:")
    for line in _summary_of(plan):
        say(f"  {line}")
    if any(change.before is not None for change in plan.settings):
        say("Your other settings stay, and each file is backed up first.", "quiet")


def _print_notes(plan: Plan, *, in_full: bool) -> None:
    """Give the clients' caveats, and say what of the sources is left out, or installed otherwise than written."""
    for client in CLIENTS.values():
        if client.caveat and plan.hook_lines.get(client.name):
            say(client.caveat, "doubt")
    limit = sys.maxsize if in_full else _MAX_NAMED
    for folder, names in plan.no_sources.items():
        say(f"Not installed from {tilde(folder)}: {listed(names, max(limit, _MAX_SKIPPED_NAMED))}.", "doubt")
        say(f"  To install one, list it under `include` in {MANIFEST_FILE} there; `exclude` ends this notice.", "quiet")
    for client_name, facet_plan in plan.facets.items():
        subjects_by_reason: dict[str, dict[str, None]] = {}
        for note in facet_plan.notes:
            subjects_by_reason.setdefault(note.reason, {})[note.subject] = None
        if subjects_by_reason:
            say(f"In {CLIENTS[client_name].title}:", "doubt")
        for reason, subjects in subjects_by_reason.items():
            say(f"  {listed(subjects, limit)}: {reason}.")


def print_next_step(*, has_changes: bool, offers_diff: bool) -> None:
    """End a plan with the command that carries it out."""
    if not has_changes:
        say("Nothing to change.")
        return
    command = shlex.join(argument for argument in sys.argv[1:] if argument != "--diff")
    line = f"Nothing is changed yet. `supervisor {command} --apply` does it."
    if offers_diff:
        line += " --diff shows every line."
    say(line, "strong")


def _summary_of(plan: Plan) -> Iterator[str]:
    for change in plan.settings:
        contents = listed(plan.contents[change.path])
        file = f"{tilde(change.path)} ({plan.titles[change.path]})"
        if not plan.is_removal:
            yield f"put our {contents} into {file}"
        elif change.after is None:
            yield f"delete {file}, which has only our {contents}"
        else:
            yield f"take our {contents} out of {file}"
    for facet_plan in plan.facets.values():
        yield from _summary_of_copies(facet_plan)
    for link in plan.link:
        if isinstance(link, LinkChange) and link.target:
            yield f"link {tilde(link.path)} to {tilde(link.target)}, where hooks find the program"
        else:
            yield f"delete the link {tilde(link.path)}, and stop the daemon"
    if plan.manager and plan.units:
        units = f"{counted(len(plan.units), 'file')} in {tilde(plan.units[0].path.parent)}"
        if plan.is_removal:
            yield f"take the daemon out of {plan.manager.title} ({units})"
        else:
            yield f"have {plan.manager.title} run the daemon from each login on ({units})"


def _summary_of_copies(plan: FacetPlan) -> Iterator[str]:
    counts = {
        "add": sum(copy.before is None for copy in plan.files),
        "update": sum(copy.before is not None and copy.after is not None for copy in plan.files),
        "delete": sum(copy.after is None for copy in plan.files),
    }
    if plan.files:
        doings = listed(f"{verb} {counted(count, 'file')}" for verb, count in counts.items() if count)
        yield f"{doings} of the harness in {tilde(plan.folder)}"
    elif plan.stamp_changes():
        yield f"update the list of installed files, {tilde(plan.stamp_path)}"
    if plan.kept:
        yield f"leave {listed(tilde(path) for path in plan.kept)}, which you have edited"
    if plan.newly_adopted:
        yield f"take {counted(plan.newly_adopted, 'file')} of yours in {tilde(plan.folder)} as copies, and change none"
    for change in plan.updates_of_adopted:
        if (real_path := os.path.realpath(change.path)) != str(change.path):
            yield f"change {tilde(real_path)}, to which {tilde(change.path)} leads"
    if plan.released:
        yield f"leave {_named_as_adopted(plan.released)}"


def _named_as_adopted(paths: list[Path]) -> str:
    return f"{listed((tilde(path) for path in paths), _MAX_NAMED)}: what was yours before it was adopted stays"


def _print_diffs(plan: Plan) -> None:
    for change in (*plan.link, *plan.units, *plan.settings):
        print_diff(diff(change))
        say()
    # A harness has many files, so only an update to a Markdown file is shown in full.
    for copy in plan.copies:
        if copy.before and copy.after and copy.path.suffix == ".md":
            print_diff(diff(copy))
        elif copy.after is None:
            print_diff([f"--- {copy.path}"])
        else:
            print_diff([f"+++ {copy.path}"])


def report_applied_plan(plan: Plan, backups: list[Path]) -> None:
    """Tell the user and the log what a plan has changed."""
    print_changed_files(plan)
    log_applied_plan(plan)
    _print_notes(plan, in_full=False)
    for backup in backups:
        say(f"Kept a backup at {tilde(backup)}", "quiet")
    if not plan.changes:
        say("Nothing to change.")


def print_changed_files(plan: Plan) -> None:
    for change in (*plan.link, *plan.units, *plan.settings):
        say(f"Changed {tilde(change.path)}")
    for facet_plan in plan.facets.values():
        if facet_plan.files:
            say(f"Changed {counted(len(facet_plan.files), 'file')} of the harness in {tilde(facet_plan.folder)}")
        for path in facet_plan.kept:
            say(f"Left {tilde(path)}, which you have edited.", "doubt")
        if facet_plan.newly_adopted:
            files = counted(facet_plan.newly_adopted, "file")
            say(f"Took {files} of yours in {tilde(facet_plan.folder)} as copies, and changed none of them")
        if facet_plan.released:
            say(f"Left {_named_as_adopted(facet_plan.released)}.")


def log_applied_plan(plan: Plan) -> None:
    """Record what is installed, so that the daemon can tell when it drifts."""
    from supervisor.cli.log_access import read_only_policies, record_event, settled_log

    with settled_log() as log:
        installed_before = read_only_policies(log).global_state.installed
    for event in plan.events(installed_before):
        record_event(event)

"""Showing what an install or an uninstall would change, and what it did change."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from supervisor.cli.output import print_diff, say
from supervisor.files.places import tilde
from supervisor.install.changes import LinkChange, diff
from supervisor.install.facets import FacetPlan
from supervisor.install.plan import Plan
from supervisor.text.wording import counted, listed


def print_plan(plan: Plan, *, show_diff: bool) -> None:
    """Sum a plan up in a line for each thing that it does. With `show_diff`, every changed line comes first."""
    if not plan.changes:
        return
    if show_diff:
        _print_diffs(plan)
    say("This would:")
    for line in _summary_of(plan):
        say(f"  {line}")
    if any(change.before is not None for change in plan.settings):
        say("Your other settings stay, and each file is backed up first.", "quiet")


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


def log_applied_plan(plan: Plan) -> None:
    """Record what is installed, so that the daemon can tell when it drifts."""
    from supervisor.cli.log_access import read_only_policies, record_event, settled_log

    with settled_log() as log:
        installed_before = read_only_policies(log).global_state.installed
    for event in plan.events(installed_before):
        record_event(event)

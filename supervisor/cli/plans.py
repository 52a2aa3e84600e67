"""Showing what an install or an uninstall would change, and what it did change."""

from pathlib import Path

from supervisor.cli.output import print_diff, say
from supervisor.files.places import tilde
from supervisor.install.changes import diff
from supervisor.install.plan import Plan
from supervisor.text.wording import counted


def print_plan(plan: Plan, *, command: str) -> None:
    """Print the changes as diffs. `command` is what the user must run again with `--apply`."""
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
    if plan.changes:
        say(f"{counted(len(plan.changes), 'change')} planned, none made. `supervisor {command} --apply` makes them.")
    else:
        say("Nothing to change.")


def report_applied_plan(plan: Plan, backups: list[Path]) -> None:
    """Tell the user and the log what a plan has changed."""
    for change in (*plan.link, *plan.units, *plan.settings):
        say(f"Changed {tilde(change.path)}")
    for facet_plan in plan.facets.values():
        if facet_plan.files:
            say(f"Changed {counted(len(facet_plan.files), 'file')} of the harness in {tilde(facet_plan.folder)}")
        for path in facet_plan.kept:
            say(f"Left {tilde(path)}, which you have edited.", "doubt")
    log_applied_plan(plan)
    for backup in backups:
        say(f"Kept a backup at {tilde(backup)}", "quiet")
    if not plan.changes:
        say("Nothing to change.")


def log_applied_plan(plan: Plan) -> None:
    """Record what is installed, so that the daemon can tell when it drifts."""
    from supervisor.cli.log_access import read_only_policies, record_event, settled_log

    with settled_log() as log:
        installed_before = read_only_policies(log).global_state.installed
    for event in plan.events(installed_before):
        record_event(event)

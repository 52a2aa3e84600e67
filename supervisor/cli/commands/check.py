"""`supervisor check`: run the checks that the work tree's changes owe."""

import os
import time
from functools import partial
from pathlib import Path

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import finish, print_json, say

app = typer.Typer()


@app.command()
def check(as_json: AsJson = False) -> None:
    """Run the checks that the work tree's changes owe, whoever made them."""
    from supervisor.checking.changes import look_at_tree
    from supervisor.checking.plan import owed_commands
    from supervisor.checking.running import Conditions, run_plan
    from supervisor.checking.session import Background, CheckSession
    from supervisor.cli.log_access import read_only_policies, settled_log
    from supervisor.cli.project import current_project
    from supervisor.store.queries import checks_that_passed

    tree = current_project()
    with settled_log() as log:
        policy = read_only_policies(log).in_force(tree, time.time())
        background = Background(str(Path.home().resolve()), policy, partial(checks_that_passed, log))
        session = CheckSession(look_at_tree(tree), background)
        outcomes = run_plan(session, owed_commands, Conditions(environment=os.environ))
    if as_json:
        print_json({"checks": [{"command": each.planned.command, "verdict": each.verdict} for each in outcomes]})
    else:
        for outcome in outcomes:
            say(f"{outcome.verdict}: {outcome.planned.command} ({outcome.output_file})")
    finish(has_findings=any(outcome.verdict != "pass" for outcome in outcomes))

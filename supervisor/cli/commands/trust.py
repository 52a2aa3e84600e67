"""`supervisor trust`: the user's consent to a project's policy and commands."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import say
from supervisor.cli.project import project_of
from supervisor.files.places import tilde

app = typer.Typer()


@app.command()
def trust(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder in the project.")] = Path(),
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the trust back.")] = False,
) -> None:
    """Let a project's policy apply in full, and its commands run.

    A project's .supervisor.toml may come from anyone. Until you trust it, it can only have agents read the project's
    files, and supervisor runs none of its commands. Read it first. If it changes, you must trust it again.
    """
    from supervisor.cli.log_access import record_event
    from supervisor.events import Trusted
    from supervisor.observe.git import repository_of
    from supervisor.observe.policies import NO_FILE, policy_file_of, read_policy
    from supervisor.observe.trust import grant_trust
    from supervisor.policy.models import PROJECT_POLICY

    project = project_of(folder)
    if revoke:
        record_event(Trusted(repository=repository_of(project), digest=""))
        say("No longer trusted.")
        return
    policy_file = read_policy(policy_file_of(project))
    record_event(grant_trust(project, digest=policy_file.digest or NO_FILE))
    say(f"{tilde(project)} is trusted. If its {PROJECT_POLICY} changes, run this again.")

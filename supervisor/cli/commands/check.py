"""`supervisor check`: run the checks that the work tree's changes owe."""

import os
from typing import Annotated

import typer

from supervisor.cli.options import AsJson

app = typer.Typer()


@app.command()
def check(
    wants_all: Annotated[bool, typer.Option("--all", help="Run every known check, whatever has changed.")] = False,
    wants_coverage: Annotated[
        bool, typer.Option("--cover", help="Also name the changed lines that no test ran.")
    ] = False,
    since: Annotated[
        str | None,
        typer.Option("--since", metavar="REV", help="Also what was committed since the branch left REV, such as main."),
    ] = None,
    is_dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the commands, and run none.")] = False,
    timeout: Annotated[
        float | None,
        typer.Option(
            "--timeout",
            metavar="SECONDS",
            min=0.1,
            help="End a command after this long. By default, five times `max_check_seconds`.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run the checks that the work tree's changes owe, whoever made them.

    They run in your own environment, and their result counts for every session in the tree. As a pre-commit hook, it
    checks what is staged. Exits 1 if a check fails, and 2 if one gives no verdict or none is known.
    """
    from supervisor.checking.messages import CheckRequest
    from supervisor.checking.tree_lock import UNDER_WAY
    from supervisor.cli.check_run import carry_out

    request = CheckRequest(
        folder=os.getcwd(),
        wants_all=wants_all,
        wants_coverage=wants_coverage,
        since=since,
        is_dry_run=is_dry_run,
        timeout=timeout,
        as_json=as_json,
        index_file=os.environ.get("GIT_INDEX_FILE", ""),
        under_way=os.environ.get(UNDER_WAY, ""),
    )
    raise typer.Exit(carry_out(request))

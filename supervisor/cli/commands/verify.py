"""`supervisor verify`: a session's outcome as an exit status."""

import typer

from supervisor.cli.options import AsJson, SessionName
from supervisor.cli.output import finish, print_json, say
from supervisor.text.wording import counted

app = typer.Typer()


@app.command()
def verify(name: SessionName, as_json: AsJson = False) -> None:
    """Say whether a session's edits passed their checks, as for CI.

    A check is a run of tests, a type checker, a linter or a build. This runs none: it reads from the log what the agent
    ran. Exits 1 if an edit is unverified or waived, a check has failed, or something went unseen.
    """
    from supervisor.cli.log_access import read_session
    from supervisor.cli.timelines import print_outcome
    from supervisor.reports.replay import SessionOutcome

    session = read_session(name)
    outcome = SessionOutcome.after(session.records)
    if as_json:
        print_json({"session": session.summary.id, "verified": outcome.is_verified, **outcome.to_json()})
    else:
        if outcome.is_verified:
            say("Verified.", "strong")
        else:
            say(f"Not verified: {counted(outcome.finding_count, 'finding')}.", "strong")
        print_outcome(outcome)
    finish(has_findings=not outcome.is_verified)

"""`supervisor prune`: moving facets to the archive, and back."""

import datetime
from typing import Annotated

import typer

from supervisor.cli.options import Apply, AsJson, TeamStore
from supervisor.cli.output import finish, print_json, say
from supervisor.files.places import Places

app = typer.Typer()


@app.command()
def prune(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="FACET", help="Names or paths. By default, all that `report` advises to prune."),
    ] = None,
    apply: Apply = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring back the named ones, or all. This needs no --apply.")
    ] = False,
    store: TeamStore = None,
    as_json: AsJson = False,
) -> None:
    """Move unused rules, skills and agents to an archive, or bring them back.

    A facet is one such rule, skill, agent or command. Nothing is deleted, and you are told which files still refer to
    what is moved.

    Without --apply it only shows the moves, and exits 1 if there are any.
    """
    from supervisor.cli.survey import survey_harness
    from supervisor.install import pruning
    from supervisor.reports.audit import Audit
    from supervisor.reports.period import Period

    places = Places.from_environment()
    names = names or []
    if restore:
        plan = pruning.restore(places, names)
    else:
        default_period = Period.chosen(month=None, since=None, today=datetime.date.today())
        with survey_harness(default_period, store=store) as survey:
            audit = Audit(survey.facets, survey.usage, survey.policy.report)
            plan = pruning.prune(places, audit, names, apply=apply)

    if as_json:
        print_json(plan.to_json())
    else:
        for line, tone in plan.lines():
            say(line, tone)
    finish(has_findings=bool(plan.moves) and not plan.done)

"""`supervisor prune`: moving facets to the archive or demoting them, and undoing that."""

import datetime
from typing import Annotated

import typer

from supervisor.cli.options import Apply, AsJson, Month, OneClient, OneProject, Since, TeamStore, checked_client_name
from supervisor.cli.output import finish, print_json, say
from supervisor.files.places import Places
from supervisor.text.errors import UserError

app = typer.Typer()


@app.command()
def prune(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="FACET", help="Names or paths. By default, all that `report` advises to prune."),
    ] = None,
    apply: Apply = False,
    mentioned: Annotated[
        bool, typer.Option("--mentioned", help="Also move the unused ones that your rules or hooks still mention.")
    ] = False,
    demote: Annotated[
        bool, typer.Option("--demote", help="Have rules load only when their subject comes up. Prunes nothing.")
    ] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Undo it for the named ones, or all. This needs no --apply.")
    ] = False,
    month: Month = None,
    since: Since = None,
    client: OneClient = None,
    project: OneProject = None,
    store: TeamStore = None,
    as_json: AsJson = False,
) -> None:
    """Move unused rules, skills and agents to an archive, or bring them back.

    A facet is one such rule, skill, agent or command. Nothing is deleted, and you are told which files still refer to
    what is moved. With --demote, a rule gets `paths:` or becomes a skill, where `report` advises that.

    Without --apply it only shows the moves, and exits 1 if there are any.
    """
    from supervisor.cli.survey import survey_harness
    from supervisor.install import pruning
    from supervisor.reports.audit import Audit
    from supervisor.reports.period import Period

    places = Places.from_environment()
    names = names or []
    if restore and demote:
        raise UserError("Give --restore or --demote, not both. --restore undoes demotions too.")
    if restore:
        plan = pruning.restore(places, names)
    else:
        period = Period.chosen(month=month, since=since, today=datetime.date.today())
        client_name = checked_client_name(client)
        with survey_harness(period, client=client_name, project=project or "", store=store) as survey:
            audit = Audit(survey.facets, survey.usage, survey.policy.report, survey.left_out)
            if demote:
                plan = pruning.demote(places, audit, names, apply=apply)
            else:
                plan = pruning.prune(places, audit, names, apply=apply, mentioned=mentioned)

    if as_json:
        print_json(plan.to_json())
    else:
        for line, tone in plan.lines():
            say(line, tone)
    finish(has_findings=bool(plan.moves) and not plan.done)

"""The report on the harness, and acting on it."""

from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.output import Apply, AsJson, Store, finish, print_json, say
from supervisor.files.places import Places

app = typer.Typer()
USUALLY_LISTED = 12


@app.command()
def report(
    month: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="One calendar month.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="By default, 90 days ago.")] = None,
    client: Annotated[str | None, typer.Option(metavar="NAME", help="Only this client's sessions and facets.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as one HTML page.")] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as Markdown.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every row, and every facet.")] = False,
    store: Store = None,
    as_json: AsJson = False,
) -> None:
    """Say what to prune from your harness, and why."""
    import datetime

    from supervisor.cli import pages
    from supervisor.cli.setup import chosen
    from supervisor.cli.survey import surveyed
    from supervisor.reports import page
    from supervisor.reports.period import Period
    from supervisor.reports.report import Report

    period = Period.chosen(month, since, datetime.date.today())
    with surveyed(period, chosen([client])[0].name if client else "", store) as survey:
        found = Report(*survey)
        if html:
            pages.save_html(html, found.page(with_stories=True))
        if markdown:
            pages.save(markdown, page.markdown(found.page()))
        if as_json:
            print_json(found.to_json())
        elif not (html or markdown):
            pages.print_page(found.page(), most=None if everything else USUALLY_LISTED)
    finish(found.actions)


@app.command()
def prune(
    names: Annotated[list[str] | None, typer.Argument(metavar="FACET", help="Names or paths.")] = None,
    apply: Apply = False,
    restore: Annotated[bool, typer.Option("--restore", help="Bring archived facets back.")] = False,
    store: Store = None,
    as_json: AsJson = False,
) -> None:
    """Move facets to an archive. By default, those that the report advises to."""
    import datetime

    from supervisor.cli.survey import surveyed
    from supervisor.install import pruning
    from supervisor.reports.audit import Audit
    from supervisor.reports.period import Period

    places = Places.from_environment()
    if restore:
        plan = pruning.restore(places, names or [])
    else:
        with surveyed(Period.chosen(None, None, datetime.date.today()), store=store) as (facets, evidence, policy):
            plan = pruning.prune(places, Audit(facets, evidence, policy.report), names or [], apply)
    if as_json:
        print_json(plan.to_json())
    else:
        for line, tone in plan.lines():
            say(line, tone)
    finish(plan.moves and not plan.done)

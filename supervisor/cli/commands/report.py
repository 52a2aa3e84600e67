"""`supervisor report`: which parts of a harness earn their place."""

import datetime
from pathlib import Path
from typing import Annotated

import typer

from supervisor.cli.options import AsJson, Month, OneClient, OneProject, Since, TeamStore, checked_client_name
from supervisor.cli.output import finish, print_json, say
from supervisor.files.places import Places

app = typer.Typer()

_DEFAULT_ROW_LIMIT = 12


@app.command()
def report(
    month: Month = None,
    since: Since = None,
    client: OneClient = None,
    project: OneProject = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the report as one HTML page.")] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the report as Markdown.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Show every row and section.")] = False,
    store: TeamStore = None,
    as_json: AsJson = False,
) -> None:
    """Show which of your rules, skills and agents earn their place.

    Each rule, skill, agent, command, hook or MCP server is a facet, and together they are your harness. The report sets
    what each facet costs against how often your sessions used it. It opens with one list of things to do, ranked by
    what each saves, and exits 1 if that has any.

    For sessions from before you installed supervisor, run `supervisor import` first.
    """
    from supervisor.cli import pages
    from supervisor.cli.survey import survey_harness
    from supervisor.reports.period import Period
    from supervisor.reports.report import Report
    from supervisor.reports.report_page import report_page

    period = Period.chosen(month=month, since=since, today=datetime.date.today())
    client_name = checked_client_name(client)

    with survey_harness(period, client=client_name, project=project or "", store=store) as survey:
        harness_report = Report(survey, Places.from_environment())
        if html:
            pages.save_html(html, report_page(harness_report, with_timelines=True))
        if markdown:
            pages.save_markdown(markdown, report_page(harness_report))
        if as_json:
            print_json(harness_report.to_json())
        elif html or markdown:
            say(harness_report.headline)
        else:
            pages.print_page(report_page(harness_report), row_limit=None if everything else _DEFAULT_ROW_LIMIT)
    finish(has_findings=bool(harness_report.actions))

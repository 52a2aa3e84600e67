"""Which of the report's numbers are drawn, and how."""

import datetime
from collections.abc import Sequence

from supervisor.reports.charts import Chart, Series
from supervisor.reports.gate_audit import GateEntry
from supervisor.reports.page import Table
from supervisor.reports.trends import Week

_WEEK = datetime.timedelta(weeks=1)
_WEEKS_IN_A_YEAR = 52


def cost_chart(costs: Table) -> Chart:
    """Draw a table of facets and their tokens."""
    return Chart(
        form="bars",
        title="The costliest facets",
        unit="tokens in each request",
        categories=[str(facet) for facet, _tokens in costs.rows],
        series=[Series("tokens", [int(tokens or 0) for _facet, tokens in costs.rows])],
    )


def gates_chart(gates: Sequence[GateEntry]) -> Chart:
    heard = sorted((gate for gate in gates if gate.objections or gate.overrides), key=lambda gate: -gate.objections)
    series = [Series("objections", [gate.objections for gate in heard])]
    if any(gate.overrides for gate in heard):
        series.append(Series("overrides", [gate.overrides for gate in heard], colour="doubt"))
    if any(gate.dismissals for gate in heard):
        series.append(Series("dismissals", [gate.dismissals for gate in heard], colour="bad"))
    return Chart(
        form="bars",
        title="How often each gate objected",
        unit="times in this period",
        categories=[gate.gate for gate in heard],
        series=series,
    )


def week_charts(active_weeks: Sequence[Week]) -> list[Chart]:
    weeks = _without_holes(active_weeks)
    date_format = "%b %Y" if len(weeks) > _WEEKS_IN_A_YEAR else "%b"
    mondays = [datetime.date.fromisoformat(week.week) for week in weeks]
    labels = [f"{monday.day} {monday:{date_format}}" for monday in mondays]
    stops = [
        Series("stops", [week.stops for week in weeks]),
        Series("unverified stops", [week.unverified_stops for week in weeks], colour="doubt"),
    ]
    failures = [
        Series("failed checks", [week.failed_checks for week in weeks]),
        Series("hidden failures", [week.hidden_failures for week in weeks], colour="bad"),
    ]
    return [
        Chart("columns", "Stops", unit="stops", categories=labels, series=stops, category_title="week of"),
        Chart("columns", "Failed checks", unit="runs", categories=labels, series=failures, category_title="week of"),
    ]


def _without_holes(weeks: Sequence[Week]) -> list[Week]:
    """Put in the weeks in which nothing happened, or the axis would not be one of time."""
    filled: list[Week] = []
    for week in weeks:
        while filled and (following := _monday_after(filled[-1])) < week.week:
            filled.append(Week(following, stops=0, unverified_stops=0, failed_checks=0, hidden_failures=0))
        filled.append(week)
    return filled


def _monday_after(week: Week) -> str:
    return (datetime.date.fromisoformat(week.week) + _WEEK).isoformat()

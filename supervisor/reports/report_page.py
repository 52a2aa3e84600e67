"""Laying the report out for people: the answer first, then one section for each kind of result."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from supervisor.clients import default_client
from supervisor.clients.facet import Facet
from supervisor.files.places import tilde
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.overhead import OwnCost
from supervisor.reports.page import SHORT_ID_LENGTH, Page, Section, Table, Timeline
from supervisor.reports.report import Report
from supervisor.reports.report_charts import cost_chart, gates_chart, week_charts
from supervisor.reports.timeline import timeline
from supervisor.reports.usage import Usage
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import counted, listed, one_line

_MAX_CHARTED_FACETS = 10
_MAX_TIMELINES = 20
_MAX_EVENTS_PER_TIMELINE = 1000
_MAX_NAME_LENGTH = 60
_MAX_CORRECTION_LENGTH = 200


def report_page(report: Report, *, with_timelines: bool = False) -> Page:
    """Lay out a report. Only HTML shows timelines, and they are slow to make, so they are left out by default."""
    costs = _cost_table(report.entries)
    sections = [
        Section("", lines=list(_headlines(report))),
        Section("What to do", table=_actions_table(report.actions)),
        Section("Too early to tell", table=_waiting_table(report.entries)),
        Section("In use", table=_used_table(report.entries)),
        Section("Where the tokens went", table=costs, is_detail=True, charts=[cost_chart(costs)]),
        Section("Gates", table=_gates_table(report), charts=[gates_chart(report.gates)]),
        Section("Faults in the harness", table=_lint_table(report)),
        Section("Facts to write back", lines=report.outdated_facts),
        Section("Slow or failing hooks", table=_hooks_table(report)),
        Section("Corrections that could be rules", table=_corrections_table(report)),
        Section("Week by week", table=_weeks_table(report), charts=week_charts(report.weeks)),
        Section("Every facet", table=_all_facets_table(report.entries), is_detail=True),
        Section("What supervisor cost", lines=[_describe_own_cost(report.own_cost)]),
        Section("What this does not cover", lines=report.caveats()),
    ]
    timelines = []
    if with_timelines:
        timelines = _notable_timelines(report.usage)
    return Page(f"Harness report, {report.usage.period}", sections, timelines)


def _headlines(report: Report) -> Iterator[str]:
    yield _describe_actions(report)

    sessions = counted(len(report.usage.sessions), "session")
    standing_tokens = sum(entry.facet.standing_tokens for entry in report.entries)
    yield f"Judged by {sessions}: {counted(len(report.entries), 'facet')}, {standing_tokens:,} tokens always loaded."

    if len(report.sessions_by_client) > 1:
        shares = listed(f"{client} {number:,}" for client, number in report.sessions_by_client.items())
        yield f"Sessions by client: {shares}. `--client` shows one."

    if growth := report.growth:
        facets = f"{growth.added:,} added, {growth.removed:,} removed"
        yield f"Since {growth.since}: {facets}, {growth.tokens:+,} tokens a session."

    if any(entry.advice == "prune" for entry in report.actions):
        yield "Next: `supervisor prune` shows what would move to the archive."
    elif not any(session.imported for session in report.usage.sessions.values()):
        yield "Next: `supervisor import` adds your past sessions."


def _describe_actions(report: Report) -> str:
    if not report.actions:
        return "Nothing to prune or mend so far."
    by_advice = Counter(entry.advice for entry in report.actions)
    to_do = listed(f"{advice} {number}" for advice, number in by_advice.items())
    if report.saving:
        return f"To do: {to_do}. That saves up to {counted(report.saving, 'token')} in each session."
    return f"To do: {to_do}."


def _describe_own_cost(cost: OwnCost) -> str:
    if not cost.answers:
        return "Nothing: it watched no session in this period."
    mean_milliseconds = cost.seconds / cost.answers * 1000
    waited = f"{cost.seconds:.1f} s for {counted(cost.answers, 'answer')}, {mean_milliseconds:.1f} ms each"
    return f"{waited}; about {cost.tokens:,} tokens; {counted(cost.interruptions, 'interruption')}."


def _actions_table(actions: Sequence[AuditEntry]) -> Table:
    return Table(
        columns=("advice", "facet", "saves a session", "evidence"),
        rows=[(entry.advice, _label(entry.facet), entry.saving, entry.reason) for entry in actions],
    )


def _waiting_table(entries: Sequence[AuditEntry]) -> Table:
    return Table(
        columns=("facet", "tokens so far", "evidence"),
        rows=[(_label(entry.facet), entry.cost, entry.reason) for entry in entries if entry.advice == "wait"],
    )


def _used_table(entries: Sequence[AuditEntry]) -> Table:
    used = [entry for entry in entries if entry.status == "used"]
    used.sort(key=lambda entry: -entry.uses)
    return Table(
        columns=("facet", "uses", "evidence"),
        rows=[(_label(entry.facet), entry.uses, entry.reason) for entry in used],
    )


def _cost_table(entries: Sequence[AuditEntry]) -> Table:
    costliest = sorted(entries, key=lambda entry: -entry.cost)[:_MAX_CHARTED_FACETS]
    return Table(
        columns=("facet", "tokens"),
        rows=[(_label(entry.facet), entry.cost) for entry in costliest if entry.cost],
    )


def _gates_table(report: Report) -> Table:
    return Table(
        columns=("gate", "mode", "objections", "sessions", "overrides", "dismissals", "advice", "evidence"),
        rows=report.gates,
    )


def _lint_table(report: Report) -> Table:
    return Table(
        columns=("where", "rule", "what"),
        rows=[(f"{tilde(fault.path)}:{fault.line}", fault.rule, fault.message) for fault in report.lint_faults],
    )


def _hooks_table(report: Report) -> Table:
    return Table(columns=("hook", "runs", "failures", "mean seconds"), rows=report.hooks)


def _corrections_table(report: Report) -> Table:
    return Table(
        columns=("you typed", "sessions"),
        rows=[
            (one_line(correction.text, _MAX_CORRECTION_LENGTH), len(correction.sessions))
            for correction in report.corrections
        ],
    )


def _weeks_table(report: Report) -> Table:
    return Table(
        columns=("week of", "stops", "unverified stops", "failed checks", "hidden failures"),
        rows=list(reversed(report.weeks)),
    )


def _all_facets_table(entries: Sequence[AuditEntry]) -> Table:
    return Table(
        columns=("facet", "delivery", "tokens", "cost", "uses", "sessions", "last use", "status", "advice", "path"),
        rows=[
            (
                _label(entry.facet),
                entry.facet.delivery,
                entry.facet.tokens,
                entry.cost,
                entry.uses,
                len(entry.using_sessions),
                entry.last_use,
                entry.status,
                entry.advice,
                tilde(entry.facet.path),
            )
            for entry in entries
        ],
    )


def _label(facet: Facet) -> str:
    """Name a facet in a table, as in `skill release`, or with its owner `skill release (shop)`."""
    label = f"{facet.kind} {one_line(facet.name, _MAX_NAME_LENGTH)}"
    if owner := _owner(facet):
        return f"{label} ({owner})"
    return label


def _owner(facet: Facet) -> str:
    """Return the plugin, project or client that a facet belongs to. The default client goes without saying."""
    if facet.plugin:
        return facet.plugin
    if project_name := facet.project.rpartition("/")[2]:
        return project_name
    if facet.client != default_client().name:
        return facet.client
    return ""


def _notable_timelines(usage: Usage) -> list[Timeline]:
    """Return the timelines of the sessions with the most objections, and among equals of the latest."""
    objections = Counter(count.session for count in usage.counts("objection"))
    ranked = sorted(usage.sessions.values(), key=lambda session: -objections[session.id])
    return [_timeline_of(session, usage.log) for session in ranked[:_MAX_TIMELINES]]


def _timeline_of(session: SessionSummary, log: LogReader) -> Timeline:
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(session.first))
    records = log.records(session.id, limit=_MAX_EVENTS_PER_TIMELINE)
    return Timeline(
        title=f"{session.id[:SHORT_ID_LENGTH]}  {started}  {tilde(session.project)}",
        entries=list(timeline(records)),
        left_out=max(session.events - _MAX_EVENTS_PER_TIMELINE, 0),
    )

"""Laying the report out for people: the things to do first, then in brief what needs nothing, and then the tables."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from supervisor.files.places import tilde
from supervisor.reports import report_tables as tables
from supervisor.reports.actions.action import Action, Subject
from supervisor.reports.actions.benefit import RANKING_EXPLAINED
from supervisor.reports.actions.tokens import most_in_one_request
from supervisor.reports.figures import percentage, token_count
from supervisor.reports.overhead import OwnCost
from supervisor.reports.page import SHORT_ID_LENGTH, Card, CardItem, CardStep, Page, Section, Table, Timeline
from supervisor.reports.report import Report
from supervisor.reports.report_charts import cost_chart, gates_chart, week_charts
from supervisor.reports.report_rest import describe_the_rest
from supervisor.reports.timeline import timeline
from supervisor.reports.usage import Usage
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import counted, listed

_MAX_TIMELINES = 20
_MAX_EVENTS_PER_TIMELINE = 1000
_SENTENCE_BREAK = re.compile(r"(?<=\.) (?=[A-Z])")


def report_page(report: Report, *, with_timelines: bool = False) -> Page:
    """Lay out a report. Only HTML shows timelines, and they are slow to make, so they are left out by default."""
    cards = [_card(action) for action in report.actions]
    costs = tables.costliest_facets(report)
    sections = [
        Section("", lines=list(_opening_lines(report))),
        Section("What to do", cards=cards, footnote=RANKING_EXPLAINED if len(cards) > 1 else ""),
        Section("What your changes saved", table=tables.payoffs(report)),
        Section("The rest", lines=list(describe_the_rest(report))),
        Section("Where the tokens went", table=costs, is_detail=True, charts=[cost_chart(costs)]),
        Section("Gates", table=tables.gates(report), is_detail=True, charts=[gates_chart(report.gates)]),
        Section("Week by week", table=tables.weeks(report), is_detail=True, charts=week_charts(report.weeks)),
        _folded("Projects", tables.projects(report)),
        _folded("Hooks", tables.hooks(report)),
        _folded("Plugins and MCP servers", tables.switches(report)),
        _folded("In use", tables.used_facets(report)),
        _folded("Unused, but not to prune", tables.unused_facets(report)),
        _folded("Used or offered, but not on disk", tables.absent_facets(report)),
        _folded("Corrections and bans", tables.corrections(report)),
        _folded("Notes from lint", tables.notes(report)),
        _folded("Every facet", tables.all_facets(report)),
        Section(
            "What supervisor cost", lines=[_describe_own_cost(report.own_cost)], is_detail=not report.own_cost.answers
        ),
        Section("What this does not cover", lines=report.caveats()),
    ]
    timelines = []
    if with_timelines:
        timelines = _notable_timelines(report.usage)
    return Page(f"Harness report, {report.usage.period}", sections, timelines)


def _folded(title: str, table: Table) -> Section:
    return Section(title, table=table, is_detail=True, is_folded=True)


def _card(action: Action) -> Card:
    shared: list[str] = []
    items: list[CardItem] = []
    if action.lists_subjects:
        shared, items = _without_repetition(action.subjects)
    steps = [CardStep(paste.instruction, paste.text) for paste in action.pastes]
    if action.command:
        steps.append(CardStep(action.about_command, action.command))
    text = " ".join([*shared, action.evidence]).strip()
    return Card(action.title, figure=str(action.benefit), text=text, items=items, steps=steps)


def _without_repetition(subjects: Sequence[Subject]) -> tuple[list[str], list[CardItem]]:
    """Take out the sentences that hold for all of several subjects, so that they are said once."""
    sentences = [_SENTENCE_BREAK.split(subject.evidence) for subject in subjects]
    shared = []
    if len(subjects) > 1:
        shared = [sentence for sentence in sentences[0] if all(sentence in others for others in sentences)]
    items = [
        CardItem(subject.name, " ".join(sentence for sentence in own if sentence not in shared))
        for subject, own in zip(subjects, sentences, strict=True)
    ]
    return shared, items


def _opening_lines(report: Report) -> Iterator[str]:
    yield report.headline
    if summary := report.payoffs.summary:
        yield summary
    yield _describe_costs(report)

    if len(report.sessions_by_client) > 1:
        shares = listed(f"{client} {number:,}" for client, number in report.sessions_by_client.items())
        yield f"Sessions by client: {shares}. `--client` shows one."

    if growth := report.growth:
        facets = f"{counted(growth.added, 'facet')} added, {growth.removed:,} removed"
        yield f"Since {growth.since}: {facets}, {growth.tokens:+,} tokens a request."

    if not report.imported_sessions:
        yield "Next: `supervisor import` adds your past sessions."


def _describe_costs(report: Report) -> str:
    """Say what the harness takes of one session of the busiest project."""
    sessions = counted(len(report.usage.sessions), "session")
    if report.usage.project:
        sessions += f" in {tilde(report.usage.project)}"
    judged = f"Judged by {sessions} and {counted(len(report.entries), 'facet')}."
    if not report.costs.projects:
        tokens = most_in_one_request([(entry.facet, entry.facet.standing_tokens) for entry in report.entries])
        return f"{judged} Your harness puts {token_count(tokens)} into each request."
    project = report.costs.projects[0]
    where = ""
    if len(report.costs.projects) > 1 and project.path:
        where = f" in {os.path.basename(project.path)}, your busiest project"
    standing = f"{judged} Your harness puts {token_count(project.harness_tokens)} into each request{where}"
    if project.absent_tokens:
        standing += f" ({project.absent_tokens:,} from what is not on disk)"
    share = project.harness_share
    if share is None:
        return f"{standing}."
    session = share.whole.average_session
    return (
        f"{standing}: {percentage(share.of_sent)} of the {token_count(session.total)} that a session sends in "
        f"{counted(session.requests, 'request')}, and {percentage(share.of_fresh)} of those that are not cached."
    )


def _describe_own_cost(cost: OwnCost) -> str:
    if not cost.answers:
        return "Nothing: it watched no session in this period."
    mean_milliseconds = cost.seconds / cost.answers * 1000
    waited = f"{cost.seconds:.1f} s for {counted(cost.answers, 'answer')}, {mean_milliseconds:.1f} ms each"
    return f"{waited}; about {cost.tokens:,} tokens; {counted(cost.interruptions, 'interruption')}."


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

"""The report's tables, for looking up what lies behind the list of actions."""

from supervisor.files.places import tilde
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.figures import facet_label
from supervisor.reports.page import Cell, Table
from supervisor.reports.report import Report
from supervisor.reports.traffic import Share
from supervisor.text.wording import listed, one_line

_MAX_CHARTED_FACETS = 10
_MAX_NAMED = 3
_MAX_TEXT_LENGTH = 100


def payoffs(report: Report) -> Table:
    return Table(
        columns=("on", "you", "saved"),
        rows=[
            (payoff.day, f"{payoff.deed} {listed(payoff.names, _MAX_NAMED)}", payoff.evidence)
            for payoff in report.payoffs.all
        ],
    )


def costliest_facets(report: Report) -> Table:
    sizes = [(facet_label(entry.facet), report.costs.tokens_of(entry.facet) or 0) for entry in report.entries]
    largest = sorted(sizes, key=lambda size: -size[1])[:_MAX_CHARTED_FACETS]
    return Table(columns=("facet", "tokens a request"), rows=[(label, tokens) for label, tokens in largest if tokens])


def weeks(report: Report) -> Table:
    return Table(
        columns=("week of", "stops", "unverified stops", "failed checks", "hidden failures"),
        rows=list(reversed(report.weeks)),
    )


def gates(report: Report) -> Table:
    return Table(
        columns=("gate", "mode", "objections", "overrides", "advice", "evidence"),
        rows=[
            (gate.gate, gate.mode, gate.objections, gate.overrides, gate.advice, gate.reason) for gate in report.gates
        ],
    )


def projects(report: Report) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for project in report.costs.projects:
        requests = cached = fresh = None
        if project.sent:
            _, requests, cached, fresh = project.sent.average_session
        harness = project.harness_tokens, _per_cent(project.harness_share)
        name = f"{tilde(project.path)} ({project.client})"
        rows.append((name, len(project.sessions), requests, cached, fresh, *harness))
    columns = ("project", "sessions", "requests each", "cached each", "fresh each", "harness tokens", "% of sent")
    return Table(columns, rows)


def hooks(report: Report) -> Table:
    return Table(
        columns=("hook", "runs", "timed", "failed", "mean seconds", "total seconds", "waited for"),
        rows=[
            (
                one_line(hook.command, _MAX_TEXT_LENGTH),
                hook.runs or None,
                hook.timed_runs,
                hook.failures,
                hook.mean_seconds,
                hook.seconds,
                hook.seconds_alone,
            )
            for hook in report.hook_times
        ],
    )


def switches(report: Report) -> Table:
    return Table(
        columns=("name", "uses", "tokens", "% of sent", "evidence"),
        rows=[
            (f"{switch.kind} {switch.name}", switch.uses, switch.tokens, _per_cent(switch.share), switch.evidence)
            for switch in report.switches
        ],
    )


def used_facets(report: Report) -> Table:
    used = sorted((entry for entry in report.entries if entry.status == "used"), key=lambda entry: -entry.uses)
    return Table(
        columns=("facet", "uses", "evidence"),
        rows=[(facet_label(entry.facet), entry.uses, entry.reason) for entry in used],
    )


def unused_facets(report: Report) -> Table:
    return Table(
        columns=("facet", "tokens", "evidence"),
        rows=[
            (facet_label(entry.facet), report.costs.tokens_of(entry.facet), _why_it_stays(entry))
            for entry in report.idle_entries
        ],
    )


def _why_it_stays(entry: AuditEntry) -> str:
    if entry.facet.plugin and entry.advice != "keep":
        return f"{entry.reason} It can go only with its whole plugin."
    return entry.reason


def absent_facets(report: Report) -> Table:
    return Table(
        columns=("facet", "uses", "last use", "offered in", "tokens", "% of sent"),
        rows=[
            (
                f"{absent.kind} {tilde(absent.name)}",
                absent.uses,
                absent.last_use,
                absent.offered_sessions,
                absent.tokens,
                _per_cent(absent.share),
            )
            for absent in report.absent
        ],
    )


def corrections(report: Report) -> Table:
    rows = []
    for lesson in report.corrections:
        rule = f"{tilde(lesson.rule.path)}:{lesson.rule.line}" if lesson.rule else ""
        rows.append((one_line(lesson.text, _MAX_TEXT_LENGTH), rule, lesson.evidence))
    return Table(columns=("what was said", "in the rule", "evidence"), rows=rows)


def notes(report: Report) -> Table:
    return Table(
        columns=("where", "rule", "what"),
        rows=[(f"{tilde(note.path)}:{note.line}", note.rule, f"{note.message} {note.mend}") for note in report.notes],
    )


def all_facets(report: Report) -> Table:
    return Table(
        columns=("facet", "delivery", "tokens", "% of sent", "uses", "last use", "advice", "path"),
        rows=[
            (
                facet_label(entry.facet),
                entry.facet.delivery,
                report.costs.tokens_of(entry.facet),
                _per_cent(report.costs.share_of(entry.facet)),
                entry.uses,
                entry.last_use,
                entry.advice,
                tilde(entry.facet.path),
            )
            for entry in report.entries
        ],
    )


def _per_cent(share: Share | None) -> float | None:
    if share is None:
        return None
    return share.of_sent * 100

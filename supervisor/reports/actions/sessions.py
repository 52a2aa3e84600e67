"""Finding a session that shows why an action is worth taking."""

from collections.abc import Iterator

from supervisor.reports.actions.action import Action
from supervisor.reports.offers import sessions_offered
from supervisor.reports.report import Report
from supervisor.store.queries import SessionSummary


def latest_session_behind(action: Action, report: Report) -> SessionSummary | None:
    """The latest in which the hook ran, the correction was made or the facet was there. None if only files tell."""
    ids = set(_sessions_behind(action, report))
    return next((session for session in report.usage.sessions.values() if session.id in ids), None)


def _sessions_behind(action: Action, report: Report) -> Iterator[str]:
    names = {subject.name for subject in action.subjects}
    paths = {subject.path for subject in action.subjects}
    match action.kind:
        case "rule" | "unheeded-rule" | "guard":
            for lesson in report.corrections:
                if lesson.text in names:
                    yield from lesson.sessions
                    if lesson.breaches:
                        yield from (breach.session for breach in lesson.breaches.found)
        case "slow-hook" | "failing-hook":
            for hook in report.hook_times:
                if hook.facet and hook.command in names:
                    names.update(hook.facet.aliases)
            for count in (*report.usage.counts("hook"), *report.usage.counts("hook sum")):
                if count.name in names:
                    yield count.session
        case _:
            for entry in report.entries:
                if entry.facet.path in paths or entry.facet.plugin in names:
                    yield from (session.id for session in entry.exposed_sessions)
            for absent in report.absent:
                if absent.name in names or absent.plugin in names:
                    yield from sessions_offered(absent.kind, report.usage)[absent.name]

"""The action on unused MCP servers that no file here names, such as the connectors of the user's account."""

from collections.abc import Iterator, Sequence

from supervisor.policy.models import ReportSettings
from supervisor.reports.absent_facets import AbsentFacet, sessions_offered
from supervisor.reports.actions.action import Action, Paste, Subject
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.actions.tokens import describe_sent
from supervisor.reports.costs import Costs
from supervisor.reports.period import SECONDS_PER_DAY
from supervisor.reports.traffic import Traffic
from supervisor.reports.usage import Usage
from supervisor.text.wording import counted


def absent_server_actions(
    absent: Sequence[AbsentFacet], costs: Costs, usage: Usage, settings: ReportSettings
) -> Iterator[Action]:
    """Yield one action for all that are still offered, and were so for as long as it takes to judge a facet."""
    offers = sessions_offered("mcp", usage)
    servers = [
        server
        for server in absent
        if server.kind == "mcp"
        and server.is_current
        and not server.uses
        and _is_long_enough(offers[server.name], usage, settings)
    ]
    if not servers:
        return
    shares = [Traffic(usage, offers[server.name]).share({"servers": server.tokens or 0}) for server in servers]
    benefit = Benefit(
        tokens=max(sum(project.tokens_of_server([each.name]) or 0 for each in servers) for project in costs.projects),
        fresh_tokens=sum(share.own.fresh for share in shares if share),
        cached_tokens=sum(share.own.cached for share in shares if share),
    )
    evidence = "No file here names them, so they may come from your account."
    if sent := describe_sent(benefit):
        evidence += f" Sent in this period: {sent}."
    yield Action(
        kind="server",
        title=f"Turn off {counted(len(servers), 'unused MCP server')} from elsewhere",
        benefit=benefit,
        evidence=evidence,
        subjects=[Subject(each.name, f"Unused in {counted(each.offered_sessions, 'session')}.") for each in servers],
        lists_subjects=True,
        pastes=[Paste("Type this in a session of each project, and disable them there. That deletes nothing:", "/mcp")],
    )


def _is_long_enough(session_ids: set[str], usage: Usage, settings: ReportSettings) -> bool:
    sessions = [usage.sessions[each] for each in session_ids if each in usage.sessions]
    if not sessions or len(sessions) < settings.min_sessions:
        return False
    span = max(session.last for session in sessions) - min(session.first for session in sessions)
    return span // SECONDS_PER_DAY + 1 >= settings.min_days

"""Actions on what goes unused though no file here names it: the connectors of the user's account, and plugins."""

from collections.abc import Iterator, Sequence

from supervisor.policy.models import ReportSettings
from supervisor.reports.absent_facets import AbsentFacet, by_absent_plugin, tokens_in_project
from supervisor.reports.actions.action import Action, Paste, Subject
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.actions.tokens import with_sent
from supervisor.reports.costs import PART_BY_TOPIC, Costs
from supervisor.reports.offers import sessions_offered
from supervisor.reports.period import SECONDS_PER_DAY
from supervisor.reports.traffic import Traffic
from supervisor.reports.usage import Usage
from supervisor.text.wording import counted


class AbsentActions:
    """One action for such MCP servers, and one for such plugins."""

    def __init__(self, absent: Sequence[AbsentFacet], costs: Costs, usage: Usage, settings: ReportSettings) -> None:
        self._absent = absent
        self._costs = costs
        self._usage = usage
        self._settings = settings
        self._offers = {topic: sessions_offered(topic, usage) for topic in {each.kind for each in absent}}

    def __iter__(self) -> Iterator[Action]:
        plugins = by_absent_plugin(self._absent, self._costs)
        unused_plugins = {name: parts for name, parts in plugins.items() if self._is_unused(parts)}
        if unused_plugins:
            yield self._turn_off_plugins(unused_plugins)
        servers = [each for each in self._absent if each.kind == "mcp" and each.plugin not in unused_plugins]
        if unused_servers := [server for server in servers if self._is_unused([server])]:
            yield self._turn_off_servers(unused_servers)

    def _turn_off_plugins(self, plugins: dict[str, list[AbsentFacet]]) -> Action:
        benefit = self._benefit([part for parts in plugins.values() for part in parts])
        origin = "Their files are not here, so we cannot tell whether they have hooks that you rely on."
        return Action(
            kind="plugin",
            title=f"Turn off {counted(len(plugins), 'unused plugin')} from elsewhere",
            benefit=benefit,
            evidence=with_sent(origin, benefit),
            subjects=[self._subject(name, parts) for name, parts in plugins.items()],
            lists_subjects=True,
            pastes=[Paste("Type this in a session, and disable them there. That deletes nothing:", "/plugin")],
        )

    def _turn_off_servers(self, servers: Sequence[AbsentFacet]) -> Action:
        benefit = self._benefit(servers)
        instruction = "Type this in a session of each project, and disable them there. That deletes nothing:"
        return Action(
            kind="server",
            title=f"Turn off {counted(len(servers), 'unused MCP server')} from elsewhere",
            benefit=benefit,
            evidence=with_sent("No file here names them, so they may come from your account.", benefit),
            subjects=[self._subject(server.name, [server]) for server in servers],
            lists_subjects=True,
            pastes=[Paste(instruction, "/mcp")],
        )

    def _subject(self, name: str, parts: Sequence[AbsentFacet]) -> Subject:
        return Subject(name, f"Unused in {counted(len(self._offering_sessions(parts)), 'session')}.")

    def _is_unused(self, parts: Sequence[AbsentFacet]) -> bool:
        """Whether these are still offered, and have gone unused for as long as it takes to judge a facet."""
        if any(part.uses for part in parts) or not any(part.is_current for part in parts):
            return False
        sessions = [
            self._usage.sessions[each] for each in self._offering_sessions(parts) if each in self._usage.sessions
        ]
        if not sessions or len(sessions) < self._settings.min_sessions:
            return False
        span = max(session.last for session in sessions) - min(session.first for session in sessions)
        return span // SECONDS_PER_DAY + 1 >= self._settings.min_days

    def _offering_sessions(self, parts: Sequence[AbsentFacet]) -> set[str]:
        return {session for part in parts for session in self._offers[part.kind][part.name]}

    def _benefit(self, parts: Sequence[AbsentFacet]) -> Benefit:
        current = [part for part in parts if part.is_current]
        fresh_tokens = cached_tokens = 0
        for part in current:
            traffic = Traffic(self._usage, self._offering_sessions([part]))
            if share := traffic.share({PART_BY_TOPIC[part.kind]: part.tokens or 0}):
                fresh_tokens += share.own.fresh
                cached_tokens += share.own.cached
        tokens = max(
            sum(tokens_in_project(project, part.kind, part.name) for part in current)
            for project in self._costs.projects
        )
        return Benefit(tokens=tokens, fresh_tokens=fresh_tokens, cached_tokens=cached_tokens)

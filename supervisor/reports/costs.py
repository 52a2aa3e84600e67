"""What a harness costs in one session of one project.

No session loads two projects' files, so projects are never added together. A facet that all of them get is weighed in
the one that sent the most.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from supervisor.clients import CLIENTS
from supervisor.clients.facet import ALWAYS_LOADED, Facet
from supervisor.events.costs import StandingPart
from supervisor.files.places import SHIM_NAME
from supervisor.reports.listings import ListedSize, listed_sizes
from supervisor.reports.traffic import Share, Traffic
from supervisor.reports.usage import TOPIC_BY_FACET_KIND, Usage
from supervisor.store.queries import SessionSummary

PART_BY_TOPIC: dict[str, StandingPart] = {
    "rule": "instructions",
    "skill": "skills",
    "agent": "agents",
    "mcp": "servers",
    "hook": "hook-output",
}


class ProjectCost:
    """One project's sessions in one client, and what the harness costs each of them."""

    def __init__(
        self,
        path: str,
        sessions: Sequence[SessionSummary],
        facets: Sequence[Facet],
        usage: Usage,
        is_absent: Callable[[str, str], bool],
    ) -> None:
        self.path = path
        self.client = sessions[0].client
        self.sessions = sessions  # The latest first.
        self.traffic = Traffic(usage, [session.id for session in sessions], path)
        self.sent = self.traffic.sent  # None if no request is on record.
        self._all_facets = facets
        self._is_absent = is_absent
        self._usage = usage

    @cached_property
    def facets(self) -> list[Facet]:
        """Those that its sessions get."""
        return [facet for facet in self._all_facets if self.gets(facet)]

    @cached_property
    def sizes(self) -> dict[tuple[str, str], ListedSize]:
        return listed_sizes(self._usage, self.sessions)

    @property
    def harness_tokens(self) -> int:
        """What the whole harness is known to add to each request here, on disk or not."""
        return self._harness_by_part.total()

    @property
    def absent_tokens(self) -> int:
        """The part of that which the latest listings show, and no file."""
        return self.harness_tokens - self.standing_tokens(self.facets)

    @property
    def harness_share(self) -> Share | None:
        return self.traffic.share(self._harness_by_part)

    def gets(self, facet: Facet) -> bool:
        return self._usage.reaches(facet, self.sessions[0])

    def tokens_of(self, facet: Facet) -> int | None:
        """Return what a facet adds to each request here. Of an MCP server, only a transcript can tell."""
        if facet.kind == "mcp":
            return self.tokens_of_server([facet.name, *facet.aliases])
        if facet.delivery in ALWAYS_LOADED or facet.unreachable:
            return facet.standing_tokens
        topic = TOPIC_BY_FACET_KIND.get(facet.kind, "")
        names = [name for name in (facet.name, *facet.aliases) if (topic, name) in self.sizes]
        if not names:
            was_passed_over = facet.date < self._last_listings.get(topic, 0) and not self._usage.offers(facet)
            return 0 if was_passed_over else facet.standing_tokens
        listed = self.sizes[topic, names[0]]
        if facet.kind == "hook":
            return listed.tokens
        if facet.date > listed.time:  # It may have been shortened since.
            return min(listed.tokens, facet.standing_tokens)
        return listed.tokens

    def tokens_of_server(self, names: Iterable[str]) -> int | None:
        for name in names:
            if tools := self.sizes.get(("mcp", name)):
                instructions = self.sizes.get(("mcp-instructions", name))
                return tools.tokens + (instructions.tokens if instructions else 0)
        return None

    def standing_tokens(self, facets: Iterable[Facet]) -> int:
        """Return what these facets are known to add to each request here. Another project's add nothing."""
        return sum(self._tokens_by_part(facets).values())

    def share(self, facets: Iterable[Facet]) -> Share | None:
        """Return these facets' share of what was sent here, or None if no request is on record."""
        return self.traffic.share(self._tokens_by_part(facets))

    def to_json(self) -> dict[str, Any]:
        share = self.harness_share
        return {
            "project": self.path,
            "client": self.client,
            "sessions": len(self.sessions),
            "standing_tokens": self.harness_tokens,
            "absent_tokens": self.absent_tokens,
            "sent": self.sent._asdict() if self.sent else None,
            "share": share.to_json() if share else None,
        }

    @cached_property
    def _last_listings(self) -> dict[str, float]:
        """By topic, the start of the latest session that has a listing of it."""
        times: dict[str, float] = {}
        for (topic, _), size in self.sizes.items():
            times[topic] = max(size.time, times.get(topic, 0))
        return times

    @cached_property
    def _harness_by_part(self) -> Counter[StandingPart]:
        tokens = self._tokens_by_part(self.facets)
        for (sized, name), size in self.sizes.items():
            topic = sized.removesuffix("-instructions")
            if size.is_current and self._is_absent(topic, name):
                tokens[PART_BY_TOPIC[topic]] += size.tokens
        return tokens

    def _tokens_by_part(self, facets: Iterable[Facet]) -> Counter[StandingPart]:
        tokens: Counter[StandingPart] = Counter()
        for facet in facets:
            if self.gets(facet):
                tokens[part_of(facet)] += self.tokens_of(facet) or 0
        return tokens


class Costs:
    """The costs in each project that had a session. `projects` begins with the one that sent the most."""

    def __init__(self, facets: Sequence[Facet], usage: Usage) -> None:
        by_project: dict[tuple[str, str], list[SessionSummary]] = defaultdict(list)
        for session in usage.sessions.values():
            by_project[usage.project_of(session), session.client].append(session)
        projects = [
            ProjectCost(path, sessions, facets, usage, self.is_absent) for (path, _), sessions in by_project.items()
        ]
        self.projects = sorted(projects, key=_busyness, reverse=True)
        self._usage = usage
        self._known = _known_names(facets)

    def is_absent(self, topic: str, name: str) -> bool:
        """Whether a name in a transcript is neither a facet on disk, nor the client's own, nor one of ours."""
        if topic == "rule":
            return not os.path.exists(name)
        return bool(name) and (topic, name) not in self._known and SHIM_NAME not in name

    def project_for(self, facet: Facet) -> ProjectCost | None:
        """Return the project in which a facet is weighed: the busiest that gets it."""
        return next((project for project in self.projects if project.gets(facet)), None)

    def tokens_of(self, facet: Facet) -> int | None:
        """Return what a facet adds to each request, or None if that is unknown."""
        if project := self.project_for(facet):
            return project.tokens_of(facet)
        if facet.kind == "mcp":
            return None
        return facet.standing_tokens

    def share_of(self, facet: Facet) -> Share | None:
        """Return a facet's share of what was sent, or None if it is unknown."""
        project = self.project_for(facet)
        tokens = self.tokens_of(facet)
        if project is None or tokens is None:
            return None
        return project.traffic.share({part_of(facet): tokens})

    @property
    def unmeasured_sessions(self) -> int:
        """How many sessions had a turn, and have no request on record."""
        return sum(session.id not in self._usage.sent_by_session for session in self._usage.sessions_with_turns)


def _known_names(facets: Sequence[Facet]) -> set[tuple[str, str]]:
    """Return the topic and each name of every facet, and of all that a client brings along itself."""
    known = set()
    for client in CLIENTS.values():
        for topic, names in client.built_in.items():
            known |= {(topic, name) for name in names}
    for facet in facets:
        known |= {(TOPIC_BY_FACET_KIND.get(facet.kind, ""), name) for name in (facet.name, *facet.aliases)}
    return known


def _busyness(project: ProjectCost) -> tuple[int, int]:
    sent = project.sent.total if project.sent else 0
    return sent, len(project.sessions)


def part_of(facet: Facet) -> StandingPart:
    """Return where in a request a facet's standing text is."""
    return PART_BY_TOPIC[TOPIC_BY_FACET_KIND.get(facet.kind, "rule")]

"""What sessions used or were offered, though the inventory has no file for it.

It may be deleted, or come from the user's account, an organisation's settings or another machine. What the client
brings along itself is left out, since the user cannot prune it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from supervisor.reports.costs import PART_BY_TOPIC, Costs, ProjectCost
from supervisor.reports.offers import sessions_offered
from supervisor.reports.traffic import Share
from supervisor.reports.usage import Usage, sessions_among, total_times
from supervisor.store.queries import Count

_TOPICS = ("skill", "agent", "mcp", "rule")


class AbsentFacet(NamedTuple):
    """One such skill, agent, MCP server or rule."""

    kind: str
    name: str  # A rule's is its path.
    uses: int
    sessions: int  # In which it was used.
    last_use: str  # The day as YYYY-MM-DD, or empty.
    offered_sessions: int  # In which a listing had it.
    is_current: bool  # The latest listing of some project still has it, so it is still paid for.
    tokens: int | None  # In each request. None unless a transcript shows it.
    share: Share | None

    @property
    def plugin(self) -> str:
        """The `tools` of the skill `tools:saw`, or of the server `plugin_tools_saw`. Empty if it has no such part."""
        if self.kind in ("skill", "agent") and ":" in self.name:
            return self.name.partition(":")[0]
        if self.kind == "mcp" and self.name.startswith("plugin_"):
            return self.name.split("_")[1]
        return ""

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"plugin": self.plugin, "share": self.share.to_json() if self.share else None}


def absent_facets(usage: Usage, costs: Costs) -> list[AbsentFacet]:
    """Return them, those that are still paid for first, and of these the largest."""
    found = [absent for topic in _TOPICS for absent in _absent_in(topic, usage, costs)]
    return sorted(found, key=lambda absent: (not absent.is_current, -(absent.tokens or 0), -absent.uses, absent.name))


def by_absent_plugin(absent: Sequence[AbsentFacet], costs: Costs) -> dict[str, list[AbsentFacet]]:
    """Group those that belong to a plugin of which nothing is on disk."""
    names_on_disk = [facet.name for project in costs.projects for facet in project.facets]
    on_disk = {name.partition(":")[0] for name in names_on_disk if ":" in name}  # Plugins, and folders of commands.
    plugins: dict[str, list[AbsentFacet]] = {}
    for each in absent:
        if each.plugin and each.plugin not in on_disk:
            plugins.setdefault(each.plugin, []).append(each)
    return plugins


def _absent_in(topic: str, usage: Usage, costs: Costs) -> Iterator[AbsentFacet]:
    uses: dict[str, list[Count]] = defaultdict(list)
    for count in usage.counts(topic):
        uses[count.name].append(count)
    offers = sessions_offered(topic, usage)
    for name in {*uses, *offers}:
        if not costs.is_absent(topic, name):
            continue
        listing = [project for project in costs.projects if (topic, name) in project.sizes]
        current = [project for project in listing if project.sizes[topic, name].is_current]
        tokens = share = None
        if project := next(iter(current or listing), None):
            tokens = tokens_in_project(project, topic, name)
            share = project.traffic.share({PART_BY_TOPIC[topic]: tokens})
        yield AbsentFacet(
            kind=topic,
            name=name,
            uses=total_times(uses[name]),
            sessions=len(sessions_among(uses[name])),
            last_use=max((count.day for count in uses[name]), default=""),
            offered_sessions=len(offers[name]),
            is_current=bool(current),
            tokens=tokens,
            share=share,
        )


def tokens_in_project(project: ProjectCost, topic: str, name: str) -> int:
    """Return what the listing of this name adds to each request of a project."""
    if (topic, name) not in project.sizes:
        return 0
    if topic == "mcp":
        return project.tokens_of_server([name]) or 0
    return project.sizes[topic, name].tokens

"""Which sessions were offered a skill or an agent. An agent cannot use what its client has not told it of."""

from collections import defaultdict

from supervisor.clients.facet import Facet
from supervisor.reports.usage import Usage

# An MCP server is left out: the client lists its tools only where it puts off loading them.
_LISTING_BY_FACET_KIND = {"skill": "skill", "command": "skill", "agent": "agent"}


class Offers:
    """The client's listings in a period's sessions. Only transcripts have them, and only those of later clients."""

    def __init__(self, usage: Usage) -> None:
        sessions_by_listing = defaultdict(set)
        for count in usage.counts("offered"):
            sessions_by_listing[count.name, count.detail].add(count.session)
        self._with_a_listing: dict[str, set[str]] = defaultdict(set)
        self._offered: dict[tuple[str, str], set[str]] = defaultdict(set)
        for (topic, names), sessions in sessions_by_listing.items():
            self._with_a_listing[topic] |= sessions
            for name in names.split("\n"):
                self._offered[topic, name] |= sessions

    def sessions_with(self, facet: Facet) -> set[str]:
        """The sessions whose listing has a facet."""
        topic = _LISTING_BY_FACET_KIND.get(facet.kind, "")
        return set().union(*(self._offered.get((topic, name), ()) for name in (facet.name, *facet.aliases)))

    def sessions_without(self, facet: Facet) -> set[str]:
        """The sessions whose listing lacks a facet that is meant to be in it."""
        if facet.delivery != "listed" or facet.kind not in _LISTING_BY_FACET_KIND:
            return set()
        return self._with_a_listing[_LISTING_BY_FACET_KIND[facet.kind]] - self.sessions_with(facet)

"""Which sessions were offered a skill or an agent. An agent cannot use what its client has not told it of."""

from collections import defaultdict

from supervisor.clients.facet import Facet
from supervisor.reports.usage import Usage, sessions_among

# An MCP server is left out: the client lists its tools only where it puts off loading them.
_LISTING_BY_FACET_KIND = {"skill": "skill", "command": "skill", "agent": "agent"}


class Offers:
    """The client's listings in a period's sessions. Only transcripts have them, and only those of later clients."""

    def __init__(self, usage: Usage) -> None:
        self._offered = {topic: sessions_offered(topic, usage) for topic in set(_LISTING_BY_FACET_KIND.values())}
        self._with_a_listing = {topic: sessions_among(usage.counts_of("offered", topic)) for topic in self._offered}

    def sessions_with(self, facet: Facet) -> set[str]:
        """The sessions whose listing has a facet."""
        if facet.kind not in _LISTING_BY_FACET_KIND:
            return set()
        by_name = self._offered[_LISTING_BY_FACET_KIND[facet.kind]]
        return {session for name in (facet.name, *facet.aliases) for session in by_name.get(name, ())}

    def sessions_without(self, facet: Facet) -> set[str]:
        """The sessions whose listing lacks a facet that is meant to be in it."""
        if facet.delivery != "listed" or facet.kind not in _LISTING_BY_FACET_KIND:
            return set()
        return self._with_a_listing[_LISTING_BY_FACET_KIND[facet.kind]] - self.sessions_with(facet)


def sessions_offered(topic: str, usage: Usage) -> dict[str, set[str]]:
    """Map each name to the sessions whose listing has it. Most have the same listing, which is taken apart once."""
    by_listing: dict[str, set[str]] = defaultdict(set)
    for count in usage.counts_of("offered", topic):
        by_listing[count.detail].add(count.session)
    by_name: dict[str, set[str]] = defaultdict(set)
    for listing, sessions in by_listing.items():
        for name in listing.split("\n"):
            by_name[name] |= sessions
    return by_name

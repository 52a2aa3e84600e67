"""The sizes that one project's transcripts show: what the client really gave an agent for each facet."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from supervisor.reports.usage import Usage
from supervisor.store.queries import SessionSummary


class ListedSize(NamedTuple):
    """A facet's size in the latest session that had it."""

    tokens: int
    time: float  # When that session began.
    is_current: bool  # That is the latest session that shows any size.


def listed_sizes(usage: Usage, latest_first: Sequence[SessionSummary]) -> dict[tuple[str, str], ListedSize]:
    """Return the sizes that these sessions show, by topic and name."""
    sizes: dict[tuple[str, str], ListedSize] = {}
    listings_seen: set[tuple[str, str]] = set()  # Most sessions have the very same, and one look at it is enough.
    for session in latest_first:
        listings = {(count.name, count.detail) for count in usage.sizes_by_session.get(session.id, ())}
        in_session: dict[tuple[str, str], int] = {}
        for topic, listing in listings - listings_seen:
            for name, tokens in _parse(listing).items():
                in_session[topic, name] = max(tokens, in_session.get((topic, name), 0))
        for (topic, name), tokens in in_session.items():
            sizes.setdefault((topic, name), ListedSize(tokens, session.first, is_current=not listings_seen))
        listings_seen.update(listings)
    return sizes


@lru_cache(maxsize=64)
def _parse(listing: str) -> dict[str, int]:
    tokens_by_name: dict[str, int] = json.loads(listing)
    return tokens_by_name

"""What some sessions really sent to the model, and the share of that which a standing text has.

A model keeps nothing between requests, so an instruction file or a skill's line in a list is sent again with each. It
stands at the head of the request, where it is nearly always read from the provider's cache, at a fraction of the
price. It is fresh in an agent's first request, and whenever the cache has lapsed.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from supervisor.events.costs import StandingPart
from supervisor.reports.usage import Usage


class Sent(NamedTuple):
    """Tokens that were sent to the model, in all of so many sessions, their subagents included."""

    sessions: int
    requests: int
    cached: int
    fresh: int

    @property
    def total(self) -> int:
        return self.cached + self.fresh

    @property
    def average_session(self) -> "Sent":
        return Sent(
            sessions=1,
            requests=round(self.requests / self.sessions),
            cached=round(self.cached / self.sessions),
            fresh=round(self.fresh / self.sessions),
        )


class Share(NamedTuple):
    """What a standing text of so many tokens takes of all that one project's sessions sent."""

    project: str
    tokens: int  # In each request that has it.
    own: Sent  # Those requests, and its tokens in them.
    whole: Sent

    @property
    def of_sent(self) -> float:
        return self.own.total / max(self.whole.total, 1)

    @property
    def of_cached(self) -> float:
        return self.own.cached / max(self.whole.cached, 1)

    @property
    def of_fresh(self) -> float:
        return self.own.fresh / max(self.whole.fresh, 1)

    def to_json(self) -> dict[str, Any]:
        session = self.own.average_session
        return {
            "project": self.project,
            "tokens": self.tokens,
            "requests_a_session": session.requests,
            "cached_a_session": session.cached,
            "fresh_a_session": session.fresh,
            "of_sent": round(self.of_sent, 6),
            "of_cached": round(self.of_cached, 6),
            "of_fresh": round(self.of_fresh, 6),
        }


class Traffic:
    """The requests of some sessions of one project. One with no request on record is left out, not taken as 0."""

    def __init__(self, usage: Usage, sessions: Collection[str], project: str = "") -> None:
        self._project = project
        # Each measure's sum, by the parts that the requests went without.
        self._sums: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        measured = [session for session in sessions if session in usage.sent_by_session]
        for session in measured:
            for count in usage.sent_by_session[session]:
                self._sums[tuple(count.detail.split())][count.name] += round(count.amount)
        whole = sum(self._sums.values(), Counter[str]())
        self.sent: Sent | None = None
        if measured:
            self.sent = Sent(len(measured), whole["requests"], cached=whole["cached"], fresh=whole["fresh"])

    def share(self, tokens_by_part: dict[StandingPart, int]) -> Share | None:
        """Return the share of so many standing tokens, or None if no request is on record."""
        if self.sent is None:
            return None
        requests = cached = fresh = 0
        for without, sums in self._sums.items():
            tokens = sum(tokens for part, tokens in tokens_by_part.items() if part not in without)
            if not tokens:
                continue
            # A text is weighed at today's size, and may have grown beyond what was sent then.
            own_fresh = min(tokens * sums["cold"], sums["fresh"])
            requests += sums["requests"]
            fresh += own_fresh
            cached += min(tokens * sums["requests"] - own_fresh, sums["cached"])
        own = Sent(self.sent.sessions, requests, cached=cached, fresh=fresh)
        return Share(self._project, sum(tokens_by_part.values()), own, self.sent)

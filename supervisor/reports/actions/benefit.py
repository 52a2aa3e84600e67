"""What an action is good for, and how unlike goods are weighed against each other.

Waiting, tokens and faults have no common unit, so the ranking turns each into seconds of the user's time, at the fixed
rates below. Those are a judgement, and only decide the order: the report shows each benefit in its own unit.
"""

from dataclasses import dataclass

from supervisor.reports.figures import time_span, token_count
from supervisor.text.wording import counted

_MINUTE = 60
# At 5 dollars a million and 60 dollars an hour, these cost as much as a minute.
_FRESH_TOKENS_PER_MINUTE = 200_000
_CACHED_TOKENS_PER_FRESH = 10  # The ratio of their prices.
# The log cannot tell what a fault costs, so a heap of them must not bury what was measured.
_MAX_WEIGHED_FAULTS = 10

RANKING_EXPLAINED = (
    "Ranked by what each would have saved in this period. These weigh the same: a minute of waiting, "
    f"{_FRESH_TOKENS_PER_MINUTE:,} fresh tokens, {token_count(_FRESH_TOKENS_PER_MINUTE * _CACHED_TOKENS_PER_FRESH)} "
    f"from the cache, a session that went wrong, a gate to switch on, and a fault (up to {_MAX_WEIGHED_FAULTS})."
)


@dataclass(frozen=True)
class Benefit:
    """What an action would have saved at most, had it been taken before the period. The fields are keys of JSON."""

    seconds: float = 0  # Of waiting.
    tokens: int = 0  # In each request of one session, of the project that gains most.
    fresh_tokens: int = 0  # In all requests of the period,
    cached_tokens: int = 0  # as are these.
    sessions: int = 0  # In which something went wrong that the action is against.
    faults: int = 0
    objections: int = 0  # Of a gate that only watches. They may be wrong, so all of them weigh as one fault.

    @property
    def weight(self) -> float:
        """All of it in seconds."""
        fresh_tokens = self.fresh_tokens + self.cached_tokens / _CACHED_TOKENS_PER_FRESH
        faults = min(self.faults, _MAX_WEIGHED_FAULTS) + min(self.objections, 1)
        minutes = fresh_tokens / _FRESH_TOKENS_PER_MINUTE + self.sessions + faults
        return self.seconds + minutes * _MINUTE

    def __str__(self) -> str:
        parts = []
        if self.seconds:
            parts.append(time_span(self.seconds))
        if self.tokens:
            parts.append(f"{counted(self.tokens, 'token')} a request")
        if self.sessions:
            parts.append(counted(self.sessions, "session"))
        if self.faults:
            parts.append(counted(self.faults, "fault"))
        if self.objections:
            parts.append(counted(self.objections, "objection"))
        return ", ".join(parts) or "saving unknown"

"""One facet's line in the audit: what it cost, how it was used, and what to do with it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from supervisor.clients.facet import ALWAYS_LOADED, Facet
from supervisor.reports.period import SECONDS_PER_DAY
from supervisor.store.queries import SessionSummary

FacetStatus = Literal["used", "unused", "always-loaded", "broken", "unknown"]
Advice = Literal[
    "keep",
    "prune",  # Move it to the archive.
    "demote",  # Load it only where its subject comes up.
    "promote",  # Require it in every session.
    "merge",  # Another facet says nearly the same.
    "fix",
    "wait",  # It is too early to tell.
]


class MentioningFile(NamedTuple):
    """A file that names a facet."""

    path: str  # Another facet's, or that of a hook's script or data.
    is_live: bool  # It is in effect: always loaded, used, run as a hook, or needed by one of these.


@dataclass(eq=False)
class AuditEntry:
    """What was measured of one facet in the report's period. The advice is filled in once all are measured."""

    facet: Facet
    exposed_sessions: list[SessionSummary]  # Those that could have used it: none whose listing lacks it.
    uses: int
    using_sessions: set[str]
    last_use: str  # The day as YYYY-MM-DD, also outside the period. Empty if it was never used.
    problem: str  # Why it cannot work. Empty if it can.
    reading_sessions: frozenset[str] = frozenset()  # Those that read a skill's or agent's file, and did not edit it.
    advice: Advice = "keep"
    reason: str = ""  # For the advice.
    command: str = ""  # It carries out the advice, from any folder. Empty if that takes the user's own hand.
    remaining_tokens: int = 0  # What each session would still pay after a `demote`.
    mentions: tuple[MentioningFile, ...] = ()  # The live ones first.
    # The file that would be left naming it, and is in effect or is itself named by one that is. Only `prune NAME` and
    # `prune --mentioned` move such a facet.
    held_by: str = ""

    @property
    def status(self) -> FacetStatus:
        if self.problem:
            return "broken"
        if self.facet.delivery in ALWAYS_LOADED:
            return "always-loaded"
        if self.uses or self.reading_sessions:
            return "used"
        # Few runs of a hook are on record, a scoped rule may have loaded unseen, and some clients show no use at all.
        if self.facet.delivery in ("run", "scoped") or self.facet.unseen_in:
            return "unknown"
        return "unused"

    @property
    def cost(self) -> int:
        """The tokens that it took in the period: its standing part in each session, and its body for each use."""
        standing_cost = self.facet.standing_tokens * len(self.exposed_sessions)
        if self.facet.delivery in ALWAYS_LOADED:  # Its standing part is all of it.
            return standing_cost
        return standing_cost + self.facet.tokens * self.uses

    @property
    def saving(self) -> int:
        """The tokens that each session would save if the advice were followed."""
        if self.advice in ("prune", "demote", "merge"):
            return self.facet.standing_tokens - self.remaining_tokens
        return 0

    @property
    def exposed_days(self) -> int:
        """The number of days that the sessions span that could have used it."""
        if not self.exposed_sessions:
            return 0
        start = min(session.first for session in self.exposed_sessions)
        end = max(session.last for session in self.exposed_sessions)
        return int((end - start) // SECONDS_PER_DAY) + 1

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.facet.path,
            "kind": self.facet.kind,
            "name": self.facet.name,
            "client": self.facet.client,
            "clients": list(self.facet.clients),
            "project": self.facet.project,
            "plugin": self.facet.plugin,
            "delivery": self.facet.delivery,
            "tokens": self.facet.tokens,
            "standing_tokens": self.facet.standing_tokens,
            "uses": self.uses,
            "last_use": self.last_use,
            "cost": self.cost,
            "status": self.status,
            "advice": self.advice,
            "evidence": self.reason,
            "command": self.command,
            "mentioned_by": [mention.path for mention in self.mentions],
            "sessions": len(self.using_sessions),
            "exposed_sessions": len(self.exposed_sessions),
            "exposed_days": self.exposed_days,
        }

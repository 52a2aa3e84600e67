"""The conditions by which the board counts and filters sessions. A count links to the filter of the same name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from supervisor.reports.overviews.overview import Overview


@dataclass(frozen=True)
class SessionCondition:
    """One thing that a session may be, and how it looks."""

    label: str
    icon: str
    tone: str
    holds: Callable[[Overview], bool]

    def count(self, overviews: Iterable[Overview]) -> int:
        return sum(map(self.holds, overviews))


# By the names that they have in an address.
STATES = {
    "needs-you": SessionCondition("needs you", "waiting", "doubt", lambda session: session.needs_user),
    "live": SessionCondition("live", "working", "accent", lambda session: session.is_live),
    "working": SessionCondition("working", "working", "accent", lambda session: session.state == "working"),
    "waiting": SessionCondition("waiting", "waiting", "doubt", lambda session: session.state == "waiting"),
    "idle": SessionCondition("idle", "idle", "quiet", lambda session: session.state == "idle"),
    "ended": SessionCondition("ended", "ended", "quiet", lambda session: session.state == "ended"),
}
FINDINGS = {
    "failing": SessionCondition("failing", "failing", "bad", lambda session: bool(session.failing)),
    "unverified": SessionCondition("unverified", "unverified", "doubt", lambda session: bool(session.unverified)),
    "waived": SessionCondition("waived", "unverified", "doubt", lambda session: bool(session.waived)),
    "unknown": SessionCondition(
        "unknown", "unknown", "quiet", lambda session: bool(session.blind_spots or session.is_archived)
    ),
    "verified": SessionCondition("verified", "passed", "good", lambda session: session.has_verified_work),
}

"""What it is worth to take standing text out of requests."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.events.costs import StandingPart
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.costs import part_of
from supervisor.reports.figures import token_count
from supervisor.reports.traffic import Traffic
from supervisor.reports.usage import Usage
from supervisor.store.queries import SessionSummary


class TokenCut(NamedTuple):
    """So many of a facet's tokens, taken out of each request of these sessions."""

    facet: Facet
    tokens: int
    sessions: Sequence[SessionSummary]


def token_benefit(cuts: Sequence[TokenCut], usage: Usage) -> Benefit:
    """Add cuts up. A session with no request on record counts as one request, which is the least it made."""
    by_sessions: dict[tuple[str, ...], Counter[StandingPart]] = defaultdict(Counter)
    for facet, tokens, sessions in cuts:
        by_sessions[tuple(session.id for session in sessions)][part_of(facet)] += tokens
    fresh = cached = 0
    for session_ids, tokens_by_part in by_sessions.items():
        if share := Traffic(usage, session_ids).share(tokens_by_part):
            fresh += share.own.fresh
            cached += share.own.cached
        unmeasured = sum(session_id not in usage.sent_by_session for session_id in session_ids)
        fresh += unmeasured * tokens_by_part.total()
    return Benefit(
        tokens=most_in_one_request([(facet, tokens) for facet, tokens, _ in cuts]),
        fresh_tokens=fresh,
        cached_tokens=cached,
    )


def most_in_one_request(sizes: Sequence[tuple[Facet, int]]) -> int:
    """Add up tokens of facets. No session gets those of two projects or of two clients, so those stay apart."""
    by_reach: Counter[tuple[str, str]] = Counter()
    for facet, tokens in sizes:
        for client in facet.clients or ("",):
            by_reach[client, facet.project] += tokens
    sums = []
    for client in {client for client, _ in by_reach}:
        for project in {project for _, project in by_reach}:
            reaches = {(client, project), (client, ""), ("", project), ("", "")}
            sums.append(sum(by_reach[reach] for reach in reaches))
    return max(sums, default=0)


def describe_sent(benefit: Benefit) -> str:
    """Say how much was sent in all, such as `4.2 million tokens (91% cached)`. Empty if nothing was."""
    total = benefit.fresh_tokens + benefit.cached_tokens
    if benefit.cached_tokens:
        return f"{token_count(total)} ({benefit.cached_tokens / total:.0%} cached)"
    if total:
        return f"at least {token_count(total)}"
    return ""


def with_sent(evidence: str, benefit: Benefit) -> str:
    """Add to an action's evidence a sentence on how much was sent, if anything was."""
    if sent := describe_sent(benefit):
        return f"{evidence} Sent in this period: {sent}.".lstrip()
    return evidence

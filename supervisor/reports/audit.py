"""The audit of a harness: for each facet, what it cost, what it did, and what to do with it."""

from collections.abc import Sequence

from supervisor.clients.facet import Facet
from supervisor.harness.references import referrers
from supervisor.policy.models import ReportSettings
from supervisor.reports.advice import Advisor
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.usage import Usage, sessions_among, total_times


class Audit:
    """Measures every facet, and then advises on each. `entries` has the results, the greatest saving first."""

    def __init__(self, facets: Sequence[Facet], usage: Usage, settings: ReportSettings) -> None:
        self.referrers = referrers(facets)  # For each facet, the others that name it.
        entries = {facet: _measure(facet, usage) for facet in facets}
        advisor = Advisor(entries=entries, referrers=self.referrers, usage=usage, settings=settings)
        for entry in entries.values():
            entry.advice, entry.reason = advisor.recommend(entry)
        self.entries = sorted(entries.values(), key=lambda entry: (-entry.saving, -entry.cost, entry.facet.key))


def _measure(facet: Facet, usage: Usage) -> AuditEntry:
    all_uses = usage.uses(facet)
    first_day = usage.period.first.isoformat()
    last_day = usage.period.last.isoformat()
    period_uses = [count for count in all_uses if first_day <= count.day <= last_day]
    problem = facet.problem
    # That a client cannot find it is only our reading of its rules, which a use or an offer proves wrong.
    if not (problem or all_uses or usage.offers(facet)):
        problem = facet.unreachable
    return AuditEntry(
        facet=facet,
        exposed_sessions=usage.exposed_sessions(facet, all_uses),
        uses=total_times(period_uses),
        using_sessions=sessions_among(period_uses),
        last_use=max((count.day for count in all_uses), default=""),
        problem=problem,
    )

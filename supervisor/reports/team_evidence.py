"""A team's log, where the same project and the same facet have another path on each machine."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from supervisor.clients.facet import Facet
from supervisor.reports.evidence import Evidence
from supervisor.store import queries
from supervisor.store.queries import Count, SessionSummary


def tail(path: str) -> tuple[str, ...]:
    return PurePosixPath(path).parts[-2:]


class TeamEvidence(Evidence):
    """In doubt a facet counts as used, so that nothing that someone needs is advised away."""

    def reaches(self, facet: Facet, session: SessionSummary) -> bool:
        is_same_project = tail(session.project)[-1:] == tail(facet.project)[-1:]
        return super().reaches(facet, session) or (is_same_project and facet.client in ("", session.client))

    def may_mean(self, facet: Facet, count: Count) -> bool:
        return True

    def named(self, topic: str, names: Iterable[str]) -> list[Count]:
        if topic not in self.by_tail:
            return super().named(topic, names)
        names = set(names)
        others = super().named(topic, exact) if (exact := [n for n in names if not n.endswith(".md")]) else []
        return others + [count for end in set(map(tail, names)) for count in self.by_tail[topic].get(end, ())]

    @cached_property
    def by_tail(self) -> dict[str, dict[tuple[str, ...], list[Count]]]:
        found: dict[str, dict[tuple[str, ...], list[Count]]] = {"read": defaultdict(list), "rule": defaultdict(list)}
        for topic, by_tail in found.items():
            for count in queries.markdown_counts(self.log, topic):
                by_tail[tail(count.name)].append(count)
        return found

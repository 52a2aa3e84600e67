"""Usage in a team's store, where the same project and the same facet have another path on each machine."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from pathlib import PurePosixPath

from supervisor.clients.facet import Facet
from supervisor.reports.usage import Usage
from supervisor.store import queries
from supervisor.store.queries import Count, SessionSummary

_PATH_TOPICS = ("read", "rule")  # The topics whose names are paths.
_PathEnding = tuple[str, ...]


class TeamUsage(Usage):
    """Matches a project by its folder's name, and a Markdown file by the last two parts of its path.

    In doubt a facet counts as used, so that nothing that someone needs is advised away.
    """

    def reaches(self, facet: Facet, session: SessionSummary) -> bool:
        if super().reaches(facet, session):
            return True
        is_in_a_namesake = _ending(session.project, parts=1) == _ending(facet.project, parts=1)
        return is_in_a_namesake and facet.is_for(session.client)

    def project_of(self, session: SessionSummary) -> str:
        return PurePosixPath(session.project).name

    def _is_in(self, session: SessionSummary, project: str) -> bool:
        return self.project_of(session) == PurePosixPath(project).name

    def _may_be_about(self, count: Count, facet: Facet) -> bool:
        return True

    def _counts_named(self, topic: str, names: Collection[str]) -> list[Count]:
        if topic not in _PATH_TOPICS:
            return super()._counts_named(topic, names)
        counts: list[Count] = []
        if other_files := [path for path in names if not path.endswith(".md")]:
            counts += super()._counts_named(topic, other_files)
        for ending in {_ending(path, parts=2) for path in names}:
            counts += self._markdown_counts[topic].get(ending, ())
        return counts

    @cached_property
    def _markdown_counts(self) -> dict[str, dict[_PathEnding, list[Count]]]:
        """The counts of Markdown files, by topic and then by the ending of their path."""
        by_topic: dict[str, dict[_PathEnding, list[Count]]] = {}
        for topic in _PATH_TOPICS:
            by_topic[topic] = defaultdict(list)
            for count in queries.markdown_counts(self.log, topic):
                by_topic[topic][_ending(count.name, parts=2)].append(count)
        return by_topic


def _ending(path: str, parts: int) -> _PathEnding:
    return PurePosixPath(path).parts[-parts:]

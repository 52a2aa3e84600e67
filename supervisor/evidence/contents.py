"""What changed: how far a file's content is from each of those that it had before."""

from typing import NamedTuple, get_args

from supervisor.state.edits import Change, Version
from supervisor.state.point import NEVER, Point
from supervisor.syntax.depth import Depth, depth_of_change

_DEPTHS: tuple[Depth, ...] = get_args(Depth)
# No new debt comes of these. What others write is not the agent's, and the rest keep behaviour.
_FREE_CAUSES = ("format", "comment", "move", "outside")


class Span(NamedTuple):
    """The stretch of a session in which a file had one content."""

    start: Point
    end: Point

    def holds(self, point: Point) -> bool:
        return self.start < point <= self.end


class Likeness(NamedTuple):
    """When a file was as good as it is now. What a run showed then still holds."""

    depth: Depth  # Of the whole change, from the original content.
    same: list[Span]  # When its syntax was the same, the latest first,
    alike: list[Span]  # when it differed only on the surface,
    but_for_suppressions: list[Span]  # and when in what it had silenced as well.

    @property
    def since(self) -> Point:
        """When the file first behaved as it does now."""
        return min(span.start for span in self.same + self.alike)


def likeness_of(change: Change) -> Likeness:
    return likeness_at(change, NEVER)


def likeness_at(change: Change, point: Point) -> Likeness:
    """The likeness of the content that a run at this point saw."""
    versions = [change.original, *(version for version in change.versions[1:] if version.since < point)]
    depths = _depths_from_last(change, versions)
    likeness = Likeness(depth=depths[0], same=[], alike=[], but_for_suppressions=[])
    end = point
    for version, depth in zip(reversed(versions), reversed(depths), strict=True):
        if depth == "none":
            likeness.same.append(Span(version.since, end))
        elif depth == "surface":
            likeness.alike.append(Span(version.since, end))
        elif depth == "suppression":
            likeness.but_for_suppressions.append(Span(version.since, end))
        end = version.since
    return likeness


def depth_between(change: Change, old: Version, new: Version) -> Depth:
    """How deep the change from one version to another goes. Without their fingerprints, it is one of behaviour."""
    if old.digest == new.digest:
        return "none"
    return depth_of_change(change.fingerprints.get(old.digest), change.fingerprints.get(new.digest))


def _depths_from_last(change: Change, versions: list[Version]) -> list[Depth]:
    """For each version, how deep the change from it to the last one goes: directly, or by way of those between."""
    last = versions[-1]
    by_digest: dict[str, Depth] = {last.digest: "none"}
    later = last
    for version in reversed(versions[:-1]):
        by_way_of_later = by_digest[later.digest]
        if by_way_of_later != "behaviour" and later.cause not in _FREE_CAUSES:
            by_way_of_later = max(by_way_of_later, depth_between(change, version, later), key=_DEPTHS.index)
        direct = by_digest.get(version.digest) or depth_between(change, version, last)
        by_digest[version.digest] = min(direct, by_way_of_later, key=_DEPTHS.index)
        later = version
    return [by_digest[version.digest] for version in versions]

"""Where a run of `supervisor check` belongs among a session's edits.

The session learns of it later, and perhaps after more edits. So it goes where the session's files held just what it
saw. Its time only picks among several such places.
"""

from collections.abc import Iterable, Mapping

from supervisor.events import ABSENT
from supervisor.runners.file_kinds import kind_of
from supervisor.state.calls import Calls
from supervisor.state.edits import Change
from supervisor.state.point import NEVER, SESSION_START, Point

_BEHIND_ALL_STEPS = 1_000_000  # No command line has that many.

_Stretch = tuple[Point, Point]  # A run is within it if it comes after the first, and not after the second.


def point_by_time(calls: Calls, began: float, *, logged_at: int, number: int) -> Point:
    """Just before the first call that came after a check. `number` keeps checks with no call between them in order."""
    later = [call.position for call in (*calls.recent.values(), *calls.open.values()) if call.began > began]
    return Point(min(later, default=logged_at + 1) - 1, step=_BEHIND_ALL_STEPS + number)


def point_by_content(changes: Iterable[Change], seen: Mapping[str, str], *, near: Point) -> Point | None:
    """The point at which the files held what was `seen` of them: `near`, or else the next one, or else the last before.

    None if they never did, all at once.
    """
    stretches = [(SESSION_START, NEVER)]
    for change in changes:
        if change.path not in seen or kind_of(change.path) == "prose" or change.ignored:
            continue
        digest = seen[change.path]
        if change.moved_from and digest == ABSENT:  # Its earlier versions are those of its old path.
            digest = seen.get(change.moved_from, ABSENT)
        stretches = _common_to(stretches, _stretches_with(change, digest))
    for start, end in stretches:
        if near <= end:
            return max(near, min(Point(start.position, max(start.step + 1, near.step)), end))
    if stretches:
        return stretches[-1][1]
    return None


def _stretches_with(change: Change, digest: str) -> list[_Stretch]:
    ends = [*(version.since for version in change.versions[1:]), NEVER]
    versions = zip(change.versions, ends, strict=True)
    return [(version.since, end) for version, end in versions if version.digest == digest]


def _common_to(first: list[_Stretch], second: list[_Stretch]) -> list[_Stretch]:
    overlaps = ((max(one[0], other[0]), min(one[1], other[1])) for one in first for other in second)
    return [(start, end) for start, end in overlaps if start < end]

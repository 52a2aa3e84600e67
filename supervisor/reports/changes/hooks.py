"""Finding the hooks that used to keep agents waiting, by the times that transcripts give for each day."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supervisor.files.places import SHIM_NAME
from supervisor.reports.overhead import TimedRuns
from supervisor.store.queries import Count

# A hook that runs checks is slow only on the days with edits. So it takes this much to call one changed.
_MIN_SESSIONS = 3  # Before, and again after.
_MIN_SLOW_SHARE_OF_DAYS = 0.8


class SpeedUp(NamedTuple):
    """A hook that was slow until some day, and has been quick on every day since."""

    command: str
    day: str  # The first quick one, as YYYY-MM-DD.
    before: TimedRuns
    after: Sequence[Count]


def speed_ups(counts: Sequence[Count], slow_seconds: float) -> Iterator[SpeedUp]:
    """`counts` are those of the topics `hook` and `hook sum`."""
    by_command: dict[str, dict[str, list[Count]]] = defaultdict(lambda: defaultdict(list))
    for count in counts:
        if SHIM_NAME not in count.name:
            by_command[count.name][count.day].append(count)
    for command, by_day in by_command.items():
        if speed_up := _speed_up_of(command, by_day, slow_seconds):
            yield speed_up


def _speed_up_of(command: str, by_day: dict[str, list[Count]], slow_seconds: float) -> SpeedUp | None:
    timed_days = {day: timed for day, counts in by_day.items() if (timed := TimedRuns.among(counts)).runs}
    slow_days = [day for day, timed in timed_days.items() if timed.mean_seconds >= slow_seconds]
    if not slow_days:
        return None
    earlier_days = [day for day in timed_days if day <= max(slow_days)]
    later_days = [day for day in timed_days if day > max(slow_days)]
    before = TimedRuns.among([count for day in earlier_days for count in by_day[day]])
    later_counts = [count for day in later_days for count in by_day[day]]
    after = TimedRuns.among(later_counts)
    was_steadily_slow = len(slow_days) >= _MIN_SLOW_SHARE_OF_DAYS * len(earlier_days)
    has_enough_sessions = min(len(before.sessions), len(after.sessions)) >= _MIN_SESSIONS
    has_halved = after.mean_seconds <= before.mean_seconds / 2
    if was_steadily_slow and has_enough_sessions and has_halved:
        return SpeedUp(command, min(later_days), before, later_counts)
    return None

"""How busy each live session has been lately, which tells at a glance an agent that works from one that is stuck."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from supervisor.events import CallStarted
from supervisor.reports.overviews.overview import Overview
from supervisor.store.guest import GuestReader

PULSE_MINUTES = 20

_MAX_ROWS = 5000  # Of one session. Its agents do not log more within those minutes.
_CALLS_OF_A_FULL_BAR = 16  # The scale is fixed, so that sessions can be compared.


class Pulse(NamedTuple):
    """A session's tool calls in each of the last minutes, the oldest first."""

    calls: tuple[int, ...]

    @classmethod
    def of(cls, times: Sequence[float], now: float) -> "Pulse":
        calls = [0] * PULSE_MINUTES
        for time in times:
            minutes_ago = max(int(now // 60 - time // 60), 0)
            if minutes_ago < PULSE_MINUTES:
                calls[-1 - minutes_ago] += 1
        return cls(tuple(calls))

    @property
    def heights(self) -> list[float]:
        """Each bar's share of the full height. By the root, a single call still shows."""
        return [math.sqrt(min(calls / _CALLS_OF_A_FULL_BAR, 1)) for calls in self.calls]


class _Calls(NamedTuple):
    position: int = 0  # Up to which the session has been read.
    times: tuple[float, ...] = ()


class PulseTaker:
    """Remembers the times of recent calls, so that it reads each row once."""

    def __init__(self, log: GuestReader) -> None:
        self._log = log
        self._calls: dict[str, _Calls] = {}

    def take(self, live: Sequence[Overview], now: float) -> dict[str, Pulse]:
        self._calls = {overview.id: self._recent_calls(overview, now) for overview in live}
        return {session: Pulse.of(calls.times, now) for session, calls in self._calls.items()}

    def _recent_calls(self, overview: Overview, now: float) -> _Calls:
        since = now - PULSE_MINUTES * 60
        known = self._calls.get(overview.id, _Calls())
        times = list(known.times)
        if overview.position > known.position and overview.active >= since:
            times += self._log.latest_times(
                overview.id, CallStarted.kind, after=known.position, up_to=overview.position, limit=_MAX_ROWS
            )
        return _Calls(overview.position, tuple(time for time in times if time >= since))

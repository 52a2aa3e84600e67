"""The time that one hook has for git, searches and scans. A shim that hears nothing in time lets a call go unasked."""

import time

# In seconds. The first two are how long a shim waits.
USUAL_WAIT = 3.0
LONG_WAIT = 8.0  # At a session's start, or where it had to wait for the daemon's.
KEPT_FOR_THE_ANSWER = 0.5
MOST_FOR_LOOKS = 2.5
LEAST_FOR_A_LOOK = 0.1  # Even when the time is up, since most need no more.


class Deadline:
    """When a hook must go on to the gates with whatever it has found out."""

    __slots__ = ("_ends",)

    def __init__(self, seconds_from_now: float) -> None:
        self._ends = time.monotonic() + seconds_from_now

    def seconds_left(self) -> float:
        """How long the next wait may take."""
        return max(self._ends - time.monotonic(), LEAST_FOR_A_LOOK)


def deadline_of_hook(seconds_spent: float = 0, *, waits_long: bool = False) -> Deadline:
    """`seconds_spent` is how long ago its shim was started, by the time of day."""
    shims_wait = LONG_WAIT if waits_long else USUAL_WAIT
    if seconds_spent > shims_wait:  # If that shim is still waiting, the clock has jumped.
        seconds_spent = 0
    return Deadline(min(shims_wait - KEPT_FOR_THE_ANSWER - seconds_spent, MOST_FOR_LOOKS))

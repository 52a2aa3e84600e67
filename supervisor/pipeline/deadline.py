"""The time that one hook has for all of its waits. A shim that gets no answer in time lets the call go unasked."""

import time

SHIM_SECONDS = 3.0  # How long a shim usually waits.
SECONDS = 2.5  # The rest is for the gates and the reply.
LEAST_SECONDS = 0.1  # Each wait gets these even when the time is up, since most looks need no more.


class Deadline:
    """When a hook must go on to the gates with whatever it has found out."""

    __slots__ = ("_ends",)

    def __init__(self, seconds_from_now: float) -> None:
        self._ends = time.monotonic() + seconds_from_now

    def seconds_left(self) -> float:
        """How long the next wait may take."""
        return max(self._ends - time.monotonic(), LEAST_SECONDS)


def deadline_of_hook(seconds_spent: float = 0) -> Deadline:
    """`seconds_spent` is how long ago its shim was started, by the time of day."""
    if seconds_spent > SHIM_SECONDS:  # A shim that still waits has more time than usual, or the clock has jumped.
        return Deadline(SECONDS)
    return Deadline(SECONDS - seconds_spent)

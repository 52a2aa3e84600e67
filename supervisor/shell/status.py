"""What an exit status proves about the commands behind it.

A fact is a command's number: positive if it ran and passed, negative if it ran and failed. Each point of a command
line has the facts that hold on every path to it, or None if no path leads there.
"""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

Facts = frozenset[int] | None
NOTHING_KNOWN: Facts = frozenset()

# Holds inside a loop or a `case`: all that we know there is that we might not have got there.
PERHAPS = 0


def either(left: Facts, right: Facts) -> Facts:
    return right if left is None else left if right is None else left & right


def both(left: Facts, right: Facts) -> Facts:
    return None if left is None or right is None else left | right


def unsure(facts: Facts) -> Facts:
    """For a point that some path passes by, though the paths to it have no fact in common."""
    return facts if facts or facts is None else frozenset([PERHAPS])


class Status(NamedTuple):
    """The facts that hold if a status is zero, and if it is not."""

    zero: Facts
    nonzero: Facts

    @property
    def regardless(self) -> Facts:
        return either(self.zero, self.nonzero)

    def negated(self) -> "Status":
        return Status(self.nonzero, self.zero)

    def given(self, facts: Facts) -> "Status":
        return Status(both(self.zero, facts), both(self.nonzero, facts))


UNREACHED = Status(None, None)
ANY_STATUS = Status(NOTHING_KNOWN, NOTHING_KNOWN)


def merged(statuses: Iterable[Status]) -> Status:
    """The status where several paths meet."""
    return reduce(lambda a, b: Status(either(a.zero, b.zero), either(a.nonzero, b.nonzero)), statuses, UNREACHED)


def with_pipefail(statuses: list[Status]) -> Status:
    return Status(reduce(both, (status.zero for status in statuses)), merged(statuses).nonzero)

"""What an exit status proves about the commands behind it.

A fact says that one command ran and passed, or that it ran and failed. Each point of a command line has the facts that
hold on every path to it, or None if no path leads there. In `a && b`, "a passed" holds when `b` starts. At the end, a
status of zero proves "a passed" and "b passed". Any other status proves nothing, since either may have failed.
"""

from collections.abc import Iterable
from typing import NamedTuple

# A fact is a number, since sets of them are joined at every node: a command's index plus one, negative if it failed.
Facts = frozenset[int] | None
NOTHING_KNOWN: Facts = frozenset()

# The fact that holds inside a loop or a `case`: all that we know there is that we might not have got there.
PERHAPS = 0


def passed_fact(index: int) -> int:
    return index + 1


def failed_fact(index: int) -> int:
    return -(index + 1)


def passed_commands(facts: Facts) -> list[int]:
    """The indexes of the commands that are known to have passed, from the first to the last."""
    return [fact - 1 for fact in sorted(facts or ()) if fact > 0]


def failed_commands(facts: Facts) -> list[int]:
    """The indexes of the commands that are known to have failed, from the last to the first."""
    return [-fact - 1 for fact in sorted(facts or ()) if fact < 0]


def reversed_for(facts: Facts, indexes: list[int]) -> Facts:
    """The facts, with "passed" and "failed" exchanged for the commands at these indexes."""
    if not facts or not indexes:
        return facts
    kept = {fact for fact in facts if abs(fact) - 1 not in indexes}
    return frozenset(kept | {-fact for fact in facts - kept})


def either(left: Facts, right: Facts) -> Facts:
    """The facts where two paths meet, which are those that hold on each."""
    if left is None:
        return right
    if right is None:
        return left
    return left & right


def both(left: Facts, right: Facts) -> Facts:
    """The facts where two conditions hold at once."""
    if left is None or right is None:
        return None
    return left | right


def with_fact(facts: Facts, fact: int) -> Facts:
    if facts is None:
        return None
    return facts | {fact}


def unsure(facts: Facts) -> Facts:
    """The facts for a point that some path passes by. They are never empty, which would mean "always reached"."""
    if facts == NOTHING_KNOWN:
        return frozenset([PERHAPS])
    return facts


class ExitStatus(NamedTuple):
    """An exit status that is not known yet: the facts that hold if it is zero, and those that hold if it is not."""

    zero: Facts
    nonzero: Facts

    @property
    def regardless(self) -> Facts:
        """The facts that hold whatever the status is."""
        return either(self.zero, self.nonzero)

    def negated(self) -> "ExitStatus":
        return ExitStatus(zero=self.nonzero, nonzero=self.zero)

    def given(self, facts: Facts) -> "ExitStatus":
        """This status at a point where `facts` hold as well."""
        return ExitStatus(zero=both(self.zero, facts), nonzero=both(self.nonzero, facts))


def success(facts: Facts) -> ExitStatus:
    """A status that is sure to be zero, at a point where `facts` hold."""
    return ExitStatus(facts, None)


def failure(facts: Facts) -> ExitStatus:
    """A status that is sure not to be zero, at a point where `facts` hold."""
    return ExitStatus(None, facts)


def any_status(facts: Facts) -> ExitStatus:
    """A status that proves nothing more than `facts`, whatever it is."""
    return ExitStatus(facts, facts)


UNREACHED = any_status(None)
UNKNOWN_STATUS = any_status(NOTHING_KNOWN)


def merged(statuses: Iterable[ExitStatus]) -> ExitStatus:
    """The status where several paths meet."""
    zero: Facts = None
    nonzero: Facts = None
    for status in statuses:
        zero = either(zero, status.zero)
        nonzero = either(nonzero, status.nonzero)
    return ExitStatus(zero, nonzero)


def with_pipefail(statuses: list[ExitStatus]) -> ExitStatus:
    """The status of a pipe under `set -o pipefail`, which is zero only if that of each command is."""
    all_passed = NOTHING_KNOWN
    for status in statuses:
        all_passed = both(all_passed, status.zero)
    return ExitStatus(zero=all_passed, nonzero=merged(statuses).nonzero)

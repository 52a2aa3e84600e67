"""Showing a long list a few items at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
Shown = TypeVar("Shown")


@dataclass(frozen=True)
class Excerpt(Generic[Item]):
    """Some neighbours in a list whose items are numbered from 1."""

    items: Sequence[Item]
    first: int  # The numbers of the first item that is shown,
    last: int  # and of the last. In a list that is shown backwards, that is the lower one.
    total: int
    previous: int | None  # Where the excerpts before and after it begin, if there are any.
    following: int | None

    def map(self, show: Callable[[Item], Shown]) -> "Excerpt[Shown]":
        items = [show(item) for item in self.items]
        return Excerpt(items, self.first, self.last, self.total, self.previous, self.following)


def forwards(items: Sequence[Item], start: int | None, size: int) -> Excerpt[Item]:
    """Take items from the number `start` on, by default from the first. A number out of range means the nearest."""
    first = _within(start or 1, len(items))
    last = min(first + size - 1, len(items))
    previous = max(first - size, 1) if first > 1 else None
    following = last + 1 if last < len(items) else None
    return Excerpt(items[first - 1 : last], first, last, len(items), previous, following)


def backwards(items: Sequence[Item], start: int | None, size: int) -> Excerpt[Item]:
    """Take items from the number `start` down, by default from the last. So they keep their place as the list grows."""
    first = _within(start or len(items), len(items))
    last = max(first - size + 1, 1)
    previous = min(first + size, len(items)) if first < len(items) else None
    following = last - 1 if last > 1 else None
    return Excerpt(items[last - 1 : first][::-1], first, last, len(items), previous, following)


def _within(number: int, count: int) -> int:
    return max(min(number, count), 1)

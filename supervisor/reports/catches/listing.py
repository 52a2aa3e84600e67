"""The catches of many sessions, kept in order and counted as they come, so that a page of them costs little."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from supervisor.reports.catches.outcomes import Catch, CatchOutcome, Worth
from supervisor.reports.excerpts import Excerpt, backwards
from supervisor.reports.period import local_day

CATCHES_SHOWN = 25


class SessionCatches(NamedTuple):
    project: str = ""
    title: str = ""
    catches: Sequence[Catch] = ()


class _Traits(NamedTuple):
    """All that catches are counted and filtered by."""

    day: str
    gates: tuple[str, ...]
    project: str
    outcome: CatchOutcome


class ListedCatch(NamedTuple):
    session: str
    title: str
    catch: Catch
    traits: _Traits


class CatchFilter(NamedTuple):
    """An empty field lets all through. Objections that refused nothing are listed only when they are asked for."""

    first_day: str = ""  # As YYYY-MM-DD.
    gate: str = ""
    project: str = ""
    worth: Worth | None = None

    def counts(self, traits: _Traits) -> bool:
        """Whether the summary counts such a catch, which it does whatever that is worth."""
        if self.gate and self.gate not in traits.gates:
            return False
        return traits.day >= self.first_day and self.project in ("", traits.project)

    def lists(self, worth: Worth) -> bool:
        if self.worth is None:
            return worth is not Worth.UNREFUSED
        return worth is self.worth


@dataclass(frozen=True)
class CatchSelection:
    """What a filter lets through."""

    totals: Counter[Worth]
    catches: Excerpt[ListedCatch]  # The latest first.
    gates: Sequence[str]  # These two are of all catches, as choices for the filter.
    projects: Sequence[str]

    @property
    def refusal_count(self) -> int:
        return self.totals.total() - self.totals[Worth.UNREFUSED]


class CatchListing:
    def __init__(self) -> None:
        self._in_order: list[ListedCatch] = []
        self._by_session: dict[str, set[ListedCatch]] = {}
        self._counts: Counter[_Traits] = Counter()

    def put(self, session: str, found: SessionCatches) -> None:
        """Replace all that is known of a session."""
        before = self._by_session.pop(session, set())
        now = {ListedCatch(session, found.title, catch, _traits_of(catch, found.project)) for catch in found.catches}
        for listed in before - now:
            del self._in_order[bisect_left(self._in_order, _order(listed), key=_order)]
            self._counts[listed.traits] -= 1
            if not self._counts[listed.traits]:
                del self._counts[listed.traits]
        for listed in now - before:
            insort(self._in_order, listed, key=_order)
            self._counts[listed.traits] += 1
        if now:
            self._by_session[session] = now

    def select(self, wanted: CatchFilter, start: int | None = None) -> CatchSelection:
        totals: Counter[Worth] = Counter()
        for traits, count in self._counts.items():
            if wanted.counts(traits):
                totals[traits.outcome.worth] += count
        total = sum(count for worth, count in totals.items() if wanted.lists(worth))
        numbers = backwards(range(total), start, CATCHES_SHOWN)
        matching = (
            listed
            for listed in reversed(self._in_order)
            if wanted.lists(listed.catch.outcome.worth) and wanted.counts(listed.traits)
        )
        skipped = max(total - numbers.first, 0)
        shown = list(islice(matching, skipped, skipped + len(numbers.items)))
        return CatchSelection(
            totals=totals,
            catches=Excerpt(shown, numbers.first, numbers.last, total, numbers.previous, numbers.following),
            gates=sorted({gate for traits in self._counts for gate in traits.gates}),
            projects=sorted({traits.project for traits in self._counts} - {""}),
        )


def _traits_of(catch: Catch, project: str) -> _Traits:
    return _Traits(local_day(catch.time), catch.gates, project, catch.outcome)


def _order(listed: ListedCatch) -> tuple[float, str, int]:
    return listed.catch.time, listed.session, listed.catch.numbers[0]

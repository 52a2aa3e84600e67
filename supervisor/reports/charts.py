"""Charts: the numbers to draw, and where each mark goes. `templates/charts.html` turns that into SVG.

Places are given in per cent of the plot. So a chart takes the width of its window, while its text keeps its size.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from supervisor.text.wording import listed

_MAX_STEPS = 4  # On the axis of values.
_MAX_CATEGORY_LABELS = 5  # Under columns. No more fit side by side in a narrow window.
_FILLED_SHARE = 0.72  # Of a category's room, which its columns take.
_WIDEST_COLUMN = 8.0  # Per cent.
_UNITS = ((10**9, "B"), (10**6, "M"), (10**3, "k"))


class Series(NamedTuple):
    """One value for each category, drawn in one colour."""

    name: str
    values: Sequence[int]
    colour: Literal["neutral", "doubt", "bad"] = "neutral"


class Tick(NamedTuple):
    """A label on an axis."""

    label: str
    place: float


class Mark(NamedTuple):
    """One bar or column."""

    series: Series
    category: str
    value: int
    length: float
    start: float  # Along the axis of categories,
    breadth: float  # and how far it reaches there.


@dataclass(frozen=True)
class Chart:
    """Counts by category: `columns` for a course over time, and `bars` for a ranking."""

    form: Literal["columns", "bars"]
    title: str
    unit: str  # What the values count, as the title of their axis.
    categories: Sequence[str]
    series: Sequence[Series]
    category_title: str = ""

    @property
    def is_empty(self) -> bool:
        return not any(any(series.values) for series in self.series)

    @property
    def description(self) -> str:
        """The gist, for those who cannot see the chart. The table beside it has every number."""
        sentences = []
        for series in self.series:
            highest = max(series.values, default=0)
            if highest:
                where = self.categories[series.values.index(highest)]
                sentences.append(f"{series.name}: {sum(series.values):,} in all, and most at {where}, {highest:,}")
            else:
                sentences.append(f"{series.name}: none")
        return f"{self.title}. {listed(sentences)}."

    @property
    def value_ticks(self) -> list[Tick]:
        step, top = self._scale()
        return [Tick(_abbreviated(value), 100 * value / top) for value in range(0, top + 1, step)]

    @property
    def category_ticks(self) -> list[Tick]:
        """Evenly spaced labels, counted back from the last category, which is the one that people look for."""
        count = len(self.categories)
        stride = math.ceil(count / _MAX_CATEGORY_LABELS)
        labelled = range((count - 1) % stride, count, stride)
        return [Tick(self.categories[index], 100 * (index + 0.5) / count) for index in labelled]

    @property
    def marks(self) -> list[list[Mark]]:
        """For each category, the mark of each series."""
        _step, top = self._scale()
        room = 100 / len(self.categories)
        breadth = min(room * _FILLED_SHARE / len(self.series), _WIDEST_COLUMN)
        groups = []
        for index, category in enumerate(self.categories):
            start = room * (index + 0.5) - breadth * len(self.series) / 2
            group = []
            for number, series in enumerate(self.series):
                value = series.values[index]
                length = 100 * value / top
                group.append(Mark(series, category, value, length, start=start + number * breadth, breadth=breadth))
            groups.append(group)
        return groups

    def _scale(self) -> tuple[int, int]:
        """Return a round step between ticks, and the last tick, which no value exceeds."""
        highest = max(1, *(value for series in self.series for value in series.values))
        magnitude = 1
        while True:
            for step in (magnitude, 2 * magnitude, 5 * magnitude):
                if step * _MAX_STEPS >= highest:
                    return step, step * math.ceil(highest / step)
            magnitude *= 10


def _abbreviated(value: int) -> str:
    """Write a tick's value briefly, as `1.5k` or `20M`."""
    for size, suffix in _UNITS:
        if value >= size:
            return f"{value / size:g}{suffix}"
    return str(value)

"""What a report shows, before it takes a form. The terminal, Markdown and HTML all show a `Page`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from supervisor.reports.charts import Chart
from supervisor.reports.timeline import TimelineEntry
from supervisor.text.wording import printable

Cell = str | int | float | None  # None is a number that is not known.

SHORT_ID_LENGTH = 8  # How many characters of a session's id a page shows.

# Text between single backticks, with which our messages mark commands and keys. Each form shows it as code.
CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")


@dataclass(frozen=True)
class Table:
    """Rows of cells under named columns. A column holds either text or numbers."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def is_numeric(self, column: int) -> bool:
        """Whether the column at this index holds numbers, and so is aligned to the right."""
        return bool(self.rows) and not isinstance(self.rows[0][column], str)


class CardItem(NamedTuple):
    """One of the things that a card is about."""

    name: str
    detail: str


class CardStep(NamedTuple):
    """Something to do, with the text to paste for it. That text is never wrapped or cut."""

    instruction: str
    code: str = ""


@dataclass(frozen=True)
class Card:
    """One entry of a numbered list of things to do."""

    title: str
    figure: str  # What it is worth, such as `54 minutes`.
    text: str
    items: Sequence[CardItem] = ()
    steps: Sequence[CardStep] = ()


@dataclass(frozen=True)
class Section:
    """A heading with paragraphs, cards or a table. One that is empty is not shown."""

    title: str  # Empty for a page's opening lines.
    lines: Sequence[str] = ()
    table: Table | None = None
    is_detail: bool = False  # The terminal shows it only on request.
    charts: Sequence[Chart] = ()  # Of the table's numbers. Only HTML draws them.
    cards: Sequence[Card] = ()
    footnote: str = ""
    is_folded: bool = False  # HTML shows only its title, until that is clicked.

    @property
    def is_empty(self) -> bool:
        has_rows = self.table is not None and len(self.table.rows) > 0
        return not (self.lines or self.cards or has_rows)


@dataclass(frozen=True)
class Timeline:
    """What happened in one session. Only HTML shows these."""

    title: str
    entries: Sequence[TimelineEntry]
    left_out: int = 0  # How many later events it does not show.


@dataclass(frozen=True)
class Page:
    """A whole report, backtest or session, ready to be shown."""

    title: str
    sections: Sequence[Section]
    timelines: Sequence[Timeline] = ()


def format_cell(cell: Cell) -> str:
    """Write a cell for people: numbers with separators, and text with nothing that could steer a terminal."""
    if cell is None:
        return "unknown"
    if isinstance(cell, str):
        return printable(cell)
    if isinstance(cell, int):
        return f"{cell:,}"
    return f"{cell:,.2f}"

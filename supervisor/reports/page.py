"""A report before it takes a form. The terminal, Markdown and HTML all show these."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from supervisor.reports.timeline import Line
from supervisor.text.wording import printable

Cell = str | int | float


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    charted: Sequence[str] = ()  # The columns to draw as bars.

    @property
    def peak(self) -> float:
        """The longest bar."""
        drawn = [at for at, name in enumerate(self.columns) if name in self.charted]
        return max([1, *(float(row[at]) for row in self.rows for at in drawn)])

    def is_numeric(self, column: int) -> bool:
        return bool(self.rows) and not isinstance(self.rows[0][column], str)


@dataclass(frozen=True)
class Section:
    title: str
    lines: Sequence[str] = ()
    table: Table | None = None
    detail: bool = False  # The terminal shows it only on request.

    @property
    def is_empty(self) -> bool:
        return not (self.lines or (self.table and self.table.rows))


@dataclass(frozen=True)
class Story:
    title: str
    lines: Sequence[Line]
    left_out: int = 0


@dataclass(frozen=True)
class Page:
    title: str
    sections: Sequence[Section]
    stories: Sequence[Story] = field(default_factory=list)


def shown(cell: Cell) -> str:
    return printable(cell) if isinstance(cell, str) else f"{cell:,}" if isinstance(cell, int) else f"{cell:,.2f}"


def markdown(page: Page) -> str:
    def literal(cell: Cell) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~#]", r"\\\g<0>", " ".join(shown(cell).split()))

    def row(cells: Sequence[Cell]) -> str:
        return f"| {' | '.join(map(literal, cells))} |"

    blocks = [f"# {literal(page.title)}"]
    for section in (section for section in page.sections if not section.is_empty):
        blocks += [f"## {literal(section.title)}"] * bool(section.title) + list(map(literal, section.lines))
        if (table := section.table) and table.rows:
            rule = row(["--:" if table.is_numeric(at) else "---" for at in range(len(table.columns))])
            blocks.append("\n".join([row(table.columns), rule, *map(row, table.rows)]))
    return "\n\n".join(blocks) + "\n"

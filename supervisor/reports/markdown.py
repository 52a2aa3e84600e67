"""Showing a page as Markdown."""

import re
from collections.abc import Iterator, Sequence

from supervisor.reports.page import Cell, Page, Section, Table, format_cell

# The characters that Markdown, or the HTML inside it, would act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#]")


def render_markdown(page: Page) -> str:
    blocks = [f"# {_escape(page.title)}"]
    for section in page.sections:
        if not section.is_empty:
            blocks.extend(_section_blocks(section))
    return "\n\n".join(blocks) + "\n"


def _section_blocks(section: Section) -> Iterator[str]:
    if section.title:
        yield f"## {_escape(section.title)}"
    for line in section.lines:
        yield _escape(line)
    if section.table and section.table.rows:
        yield _render_table(section.table)


def _render_table(table: Table) -> str:
    alignments = []
    for column in range(len(table.columns)):
        if table.is_numeric(column):
            alignments.append("--:")
        else:
            alignments.append("---")
    return "\n".join(_render_row(row) for row in (table.columns, alignments, *table.rows))


def _render_row(cells: Sequence[Cell]) -> str:
    return "| " + " | ".join(_escape(cell) for cell in cells) + " |"


def _escape(cell: Cell) -> str:
    """Write a cell on one line, with a backslash before all markup, since names and prompts may hold anything."""
    text = " ".join(format_cell(cell).split())
    return _MARKUP.sub(r"\\\g<0>", text)

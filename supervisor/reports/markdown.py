"""Showing a page as Markdown."""

import re
from collections.abc import Iterator, Sequence

from supervisor.reports.page import CODE_SPAN, Card, Cell, Page, Section, Table, format_cell
from supervisor.text.wording import printable

# The characters that Markdown, or the HTML inside it, would act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#]")
_BACKTICKS = re.compile("`+")
_SHORTEST_FENCE = 3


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
        yield _inline(line)
    for rank, card in enumerate(section.cards, 1):
        yield from _card_blocks(card, rank)
    if section.table and section.table.rows:
        yield _render_table(section.table)
    if section.footnote:
        yield _inline(section.footnote)


def _card_blocks(card: Card, rank: int) -> Iterator[str]:
    yield f"### {rank}. {_inline(card.title)}"
    yield f"**{_escape(card.figure)}.** {_inline(card.text)}".rstrip()
    if card.items:
        yield "\n".join(f"- {_escape(item.name)}: {_inline(item.detail)}".removesuffix(": ") for item in card.items)
    for step in card.steps:
        if step.instruction:
            yield _inline(step.instruction)
        if step.code:
            yield _fenced(step.code)


def _fenced(code: str) -> str:
    """Put code in a fence that nothing in it can close."""
    longest_run = max((len(run) for run in _BACKTICKS.findall(code)), default=0)
    fence = "`" * max(longest_run + 1, _SHORTEST_FENCE)
    return f"{fence}\n{printable(code)}\n{fence}"


def _render_table(table: Table) -> str:
    alignments = []
    for column in range(len(table.columns)):
        if table.is_numeric(column):
            alignments.append("--:")
        else:
            alignments.append("---")
    return "\n".join(_render_row(row) for row in (table.columns, alignments, *table.rows))


def _render_row(cells: Sequence[Cell]) -> str:
    return "| " + " | ".join(_inline(cell) for cell in cells) + " |"


def _inline(cell: Cell) -> str:
    """Write a cell on one line, where its spans between backticks are code and all else is plain text."""
    text = _on_one_line(cell)
    parts = []
    position = 0
    for span in CODE_SPAN.finditer(text):
        parts.append(_with_backslashes(text[position : span.start()]))
        if "|" in span[1]:  # It would end a table's cell, and the span with it.
            parts.append(_with_backslashes(span[1]))
        else:
            parts.append(span[0])
        position = span.end()
    return "".join(parts) + _with_backslashes(text[position:])


def _escape(cell: Cell) -> str:
    """Write a cell on one line as plain text, since names and prompts may hold anything."""
    return _with_backslashes(_on_one_line(cell))


def _on_one_line(cell: Cell) -> str:
    return " ".join(format_cell(cell).split())


def _with_backslashes(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)

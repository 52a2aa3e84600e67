"""Showing a report's page on the terminal, and saving it to a file."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import rich.table
import typer
from rich.console import Console
from rich.text import Text

from supervisor.cli.output import say, styled
from supervisor.cli.project_writes import require_safe_to_write
from supervisor.files.atomic import write_atomically
from supervisor.files.places import tilde
from supervisor.reports.page import CODE_SPAN, Card, CardItem, Page, Table, format_cell
from supervisor.text.wording import printable

_WIDTH_IN_A_PIPE = 160
_LONGEST_UNWRAPPED_CELL = 22  # A column with no longer cell stays on one line, and the wider columns wrap.
_CARD_INDENT = " " * 4  # The room for a card's number.
_ITEM_INDENT = " " * 6
_GAP = "  "
# What the short form shows in full. Of a later card it shows the first line.
_FULL_CARDS = 10
_ITEMS_PER_CARD = 4
_GLUE = "\0"  # Stands for a space at which no line may end. Printable text has none.


def print_page(page: Page, *, row_limit: int | None) -> None:
    """Print a page. With a `row_limit` it is the short form: long tables are cut, and sections of detail left out."""
    console = Console(width=_page_width())
    say(page.title, "strong")
    for section in page.sections:
        if section.is_empty or (section.is_detail and row_limit):
            continue
        if section.title:
            say(f"\n{section.title}", "strong")
        for line in section.lines:
            _say_wrapped(line, "plain")
        for rank, card in enumerate(section.cards, 1):
            _print_card(card, rank, is_short=bool(row_limit))
        if section.table and section.table.rows:
            _print_table(console, section.table, row_limit)
        if section.footnote:
            if section.cards:
                say()
            _say_wrapped(section.footnote, "quiet")
    if row_limit and any(section.is_detail and not section.is_empty for section in page.sections):
        say("\n`--all` adds the tables behind this.", "quiet")


def _say_wrapped(text: str, tone: str, indent: str = "") -> None:
    """Print a paragraph. In a pipe it stays one line, for `grep`."""
    if not sys.stdout.isatty():
        say(indent + text, tone)
        return
    for line in _wrapped(text, _page_width() - len(indent)):
        say(indent + line, tone)


def _wrapped(text: str, width: int) -> list[str]:
    """Break a text into lines, but never within a path or a command."""
    glued = CODE_SPAN.sub(lambda span: span[0].replace(" ", _GLUE), printable(text))
    lines = textwrap.wrap(glued, max(width, 1), break_long_words=False, break_on_hyphens=False)
    return [line.replace(_GLUE, " ") for line in lines]


def _print_card(card: Card, rank: int, *, is_short: bool) -> None:
    is_one_line = is_short and rank > _FULL_CARDS
    if rank > 1 and (not is_one_line or rank == _FULL_CARDS + 1):
        say()
    _print_card_title(card, rank)
    if is_one_line:
        return
    if card.text:
        _say_wrapped(card.text, "plain", _CARD_INDENT)
    shown_items = card.items
    if is_short and len(card.items) > _ITEMS_PER_CARD + 1:
        shown_items = card.items[:_ITEMS_PER_CARD]
    _print_items(shown_items)
    if left_out := len(card.items) - len(shown_items):
        say(f"{_ITEM_INDENT}`--all` lists {left_out:,} more.", "quiet")
    for step in card.steps:
        if step.instruction:
            _say_wrapped(step.instruction, "plain", _CARD_INDENT)
        for line in step.code.splitlines():
            say(f"{_ITEM_INDENT}{line}".rstrip(), "good")


def _print_card_title(card: Card, rank: int) -> None:
    """Print the number, the title and the figure, which goes below them if the line has no room for it."""
    number = f"{rank}. ".rjust(len(_CARD_INDENT))
    width = _page_width() - len(number)
    title_lines = _wrapped(card.title, width)
    lines = [styled(line, "strong") for line in title_lines]
    figure = styled(f"({card.figure})", "doubt")
    if len(f"{title_lines[-1]} ({card.figure})") <= width:
        lines[-1] += f" {figure}"
    else:
        lines.append(figure)
    typer.echo(number + f"\n{_CARD_INDENT}".join(lines))


def _print_items(items: Sequence[CardItem]) -> None:
    """Print names with their details beside them, or below them where the names take half of the line."""
    names = [" ".join(printable(item.name).split()) for item in items]
    name_width = max((len(name) for name in names), default=0)
    detail_indent = _ITEM_INDENT + " " * name_width + _GAP
    for name, item in zip(names, items, strict=True):
        if not item.detail:
            say(_ITEM_INDENT + name)
        elif len(detail_indent) > _page_width() // 2:
            say(_ITEM_INDENT + name)
            _say_wrapped(item.detail, "quiet", _ITEM_INDENT + _GAP)
        else:
            details = [styled(line, "quiet") for line in _wrapped(item.detail, _page_width() - len(detail_indent))]
            typer.echo(_ITEM_INDENT + name.ljust(name_width) + _GAP + f"\n{detail_indent}".join(details))


def _page_width() -> int:
    if sys.stdout.isatty():
        return shutil.get_terminal_size().columns
    return _WIDTH_IN_A_PIPE


def _print_table(console: Console, table: Table, row_limit: int | None) -> None:
    # Rich pads each line with spaces, so its output is captured and trimmed.
    with console.capture() as captured:
        console.print(_to_rich_table(table, row_limit))
    lines = [line.rstrip() for line in captured.get().splitlines()]
    print("\n".join(lines), flush=True)
    if row_limit and len(table.rows) > row_limit:
        say(f"`--all` lists {len(table.rows) - row_limit:,} more.", "quiet")


def _to_rich_table(table: Table, row_limit: int | None) -> rich.table.Table:
    rich_table = rich.table.Table(box=None, header_style="dim", pad_edge=False)
    widths = [max(len(format_cell(row[column])) for row in table.rows) for column in range(len(table.columns))]
    full_width = sum(max(width, len(heading)) + len(_GAP) for width, heading in zip(widths, table.columns, strict=True))
    for column, heading in enumerate(table.columns):
        is_narrow = widths[column] <= _LONGEST_UNWRAPPED_CELL
        if full_width > _page_width():  # A heading must not take the room that cells need.
            heading = textwrap.fill(heading, max(widths[column], 1), break_long_words=False)
        rich_table.add_column(
            heading,
            justify="right" if table.is_numeric(column) else "left",
            no_wrap=is_narrow,
            overflow="fold",
        )
    for row in table.rows[:row_limit]:
        cells = [Text(format_cell(cell)) for cell in row]  # As `Text`, a cell's brackets are not taken for markup.
        rich_table.add_row(*cells)
    return rich_table


def save_markdown(path: Path, page: Page) -> None:
    from supervisor.reports.markdown import render_markdown

    _save(path, render_markdown(page))


def save_html(path: Path, page: Page) -> None:
    from supervisor.reports.html import render_html

    _save(path, render_html(page))


def _save(path: Path, text: str) -> None:
    require_safe_to_write(path)
    write_atomically(path, text.encode())
    say(f"Wrote {tilde(path)}", to_stderr=True)

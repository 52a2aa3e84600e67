"""Showing a report's page on the terminal, and saving it to a file."""

import shutil
import sys
from pathlib import Path

import rich.table
from rich.console import Console
from rich.text import Text

from supervisor.cli.output import say
from supervisor.cli.project_writes import require_safe_to_write
from supervisor.files.atomic import write_atomically
from supervisor.files.places import tilde
from supervisor.reports.page import Page, Table, format_cell

_WIDTH_IN_A_PIPE = 160
_LONGEST_UNWRAPPED_CELL = 22  # A column with no longer cell stays on one line, and the wider columns wrap.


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
            say(line)
        if section.table and section.table.rows:
            _print_table(console, section.table, row_limit)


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
    for column, heading in enumerate(table.columns):
        is_narrow = all(len(format_cell(row[column])) <= _LONGEST_UNWRAPPED_CELL for row in table.rows)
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

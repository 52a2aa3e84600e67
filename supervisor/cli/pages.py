"""Showing a page on the terminal, and saving it."""

import shutil
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from supervisor.cli.output import say
from supervisor.files.atomic import write_atomically
from supervisor.files.places import tilde
from supervisor.reports.page import Page, Table, shown

PIPE_WIDTH = 160


def print_page(page: Page, most: int | None) -> None:
    """With `most`, long tables are cut and details left out."""
    console = Console(width=shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPE_WIDTH)
    say(page.title, "strong")
    for section in page.sections:
        if section.is_empty or (section.detail and most):
            continue
        if section.title:
            say(f"\n{section.title}", "strong")
        for line in section.lines:
            say(line)
        if section.table and section.table.rows:
            with console.capture() as captured:
                console.print(grid(section.table, most))
            print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)
            if most and len(section.table.rows) > most:
                say(f"`--all` lists {len(section.table.rows) - most:,} more.", "quiet")


def grid(table: Table, most: int | None) -> Grid:
    drawn = Grid(box=None, header_style="dim", pad_edge=False)
    for at, name in enumerate(table.columns):
        is_short = all(len(shown(row[at])) <= 22 for row in table.rows)
        drawn.add_column(name, justify="right" if table.is_numeric(at) else "left", no_wrap=is_short, overflow="fold")
    for row in table.rows[:most]:
        drawn.add_row(*(Text(shown(cell)) for cell in row))
    return drawn


def save(path: Path, text: str) -> None:
    write_atomically(path, text.encode())
    say(f"Wrote {tilde(path)}", error=True)


def save_html(path: Path, page: Page) -> None:
    from supervisor.reports.html import html

    save(path, html(page))

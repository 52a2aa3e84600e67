"""Printing for people and for programs."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer

from supervisor.files.places import tilde
from supervisor.text.wording import counted, printable

Store = Annotated[str | None, typer.Option(metavar="URL", help="A team's PostgreSQL.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Apply = Annotated[bool, typer.Option("--apply", help="Make the changes, not just show them.")]
STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "quiet": {"dim": True},
    "strong": {"bold": True},
    "good": {"fg": "green"},
    "doubt": {"fg": "yellow"},
    "bad": {"fg": "red"},
}


def styled(text: str, tone: str) -> str:
    text = printable(text)
    return typer.style(text, **STYLES[tone]) if STYLES[tone] and not os.environ.get("NO_COLOR") else text


def say(text: str = "", tone: str = "plain", error: bool = False) -> None:
    typer.echo(styled(text, tone), err=error)


def print_diff(lines: list[str]) -> None:
    tones = {"+": "good", "-": "bad", "@": "quiet"}
    for line in lines:
        say(tilde(line), "strong" if line.startswith(("+++", "---")) else tones.get(line[:1], "plain"))


def print_json(data: dict[str, Any]) -> None:
    typer.echo(json.dumps(data, indent=2, default=str))


def finish(findings: object) -> NoReturn:
    raise typer.Exit(1 if findings else 0)


def ago(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def print_table(rows: list[list[str]], numeric: tuple[int, ...] = ()) -> None:
    """The first row is the heading."""
    cells = [[printable(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        padded = (cell.rjust(widths[at]) if at in numeric else cell.ljust(widths[at]) for at, cell in enumerate(row))
        say("  ".join(padded).rstrip(), "plain" if number else "quiet")


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and nothing elsewhere. Yields a function that takes how much is done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:  # No thread: we may fork.
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)

"""What a command gives back: lines and tables for people, JSON for programs, and an exit status."""

import json
import os
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

from supervisor.files.places import tilde
from supervisor.text.wording import counted, printable

EXIT_FINE = 0
EXIT_FINDINGS = 1
EXIT_ERROR = 2

SECONDS_IN = {"day": 86400, "hour": 3600, "minute": 60}  # The longest unit first.

# A tone says what a line means to its reader. This is how each looks on a terminal.
_TONE_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "quiet": {"dim": True},
    "strong": {"bold": True},
    "good": {"fg": "green"},
    "doubt": {"fg": "yellow"},
    "bad": {"fg": "red"},
}
_DIFF_TONES = {"+": "good", "-": "bad", "@": "quiet"}  # By a line's first character.


def styled(text: str, tone: str) -> str:
    """Make text safe for a terminal, and give it the colour of a tone. `typer.echo` drops the colour in a pipe."""
    text = printable(text)
    style = _TONE_STYLES[tone]
    if not style or os.environ.get("NO_COLOR"):
        return text
    return typer.style(text, **style)


def say(text: str = "", tone: str = "plain", *, to_stderr: bool = False) -> None:
    """Print a line for a person."""
    typer.echo(styled(text, tone), err=to_stderr)


@contextmanager
def for_whoever_still_reads(*, to_stderr: bool = False) -> Iterator[None]:
    """Print for a reader that may have gone, as `head` or `grep -q` does. That is no error."""
    try:
        yield
    except BrokenPipeError:
        stream = sys.stderr if to_stderr else sys.stdout
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())  # Python flushes it once more as it ends.


def print_json(data: dict[str, Any]) -> None:
    typer.echo(json.dumps(data, indent=2, default=str))


def print_diff(lines: list[str]) -> None:
    for line in lines:
        if line.startswith(("+++", "---")):
            say(tilde(line), "strong")
        else:
            say(tilde(line), _DIFF_TONES.get(line[:1], "plain"))


def print_table(headings: list[str], rows: list[list[str]], *, right_aligned: Collection[str] = ()) -> None:
    """Print rows in aligned columns. `right_aligned` has the headings of the columns that hold numbers."""
    one_line_rows = [[printable(cell).replace("\n", " ") for cell in row] for row in rows]
    columns = zip(headings, *one_line_rows, strict=True)
    widths = [max(len(cell) for cell in column) for column in columns]

    def aligned(row: list[str]) -> str:
        cells = []
        for heading, width, cell in zip(headings, widths, row, strict=True):
            if heading in right_aligned:
                cells.append(cell.rjust(width))
            else:
                cells.append(cell.ljust(width))
        return "  ".join(cells).rstrip()

    say(aligned(headings), "quiet")
    for row in one_line_rows:
        say(aligned(row))


def ago(timestamp: float) -> str:
    """Say how long ago something was, such as "3 hours ago"."""
    seconds = time.time() - timestamp
    for unit, unit_seconds in SECONDS_IN.items():
        if seconds >= unit_seconds:
            return f"{counted(int(seconds // unit_seconds), unit)} ago"
    return "just now"


def weekday_and_time(timestamp: float) -> str:
    """Name a time within the coming week, such as "Fri 14:30". A later one has its date too."""
    if timestamp - time.time() > 6 * SECONDS_IN["day"]:
        return time.strftime("%a %Y-%m-%d %H:%M", time.localtime(timestamp))
    return time.strftime("%a %H:%M", time.localtime(timestamp))


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a bar on a terminal, and nothing elsewhere. Yields a function that takes how much of `total` is done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Refreshing by itself would take a thread, and the work may fork.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)


def finish(*, has_findings: bool) -> NoReturn:
    """End the command. Findings, which include changes that wait for `--apply`, make its exit status 1."""
    if has_findings:
        raise typer.Exit(EXIT_FINDINGS)
    raise typer.Exit(EXIT_FINE)

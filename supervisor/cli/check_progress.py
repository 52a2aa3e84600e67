"""Showing on a terminal which check runs, and the last lines that it has printed. They vanish when it ends."""

import shutil
import sys
import time

from supervisor.checking.failure_messages import last_lines
from supervisor.checking.plan import PlannedCommand
from supervisor.checking.running import Outcome, Progress
from supervisor.cli.output import styled
from supervisor.files.text import decode_as_printed
from supervisor.text.wording import clipped, one_line

_MAX_LINES = 8
_KEPT_BYTES = 4096

# With wrapping off, each line takes one row however wide its characters are, so the rows can be erased by count.
_WRAP_OFF = "\x1b[?7l"
_WRAP_ON = "\x1b[?7h"
_ROW_UP = "\x1b[A"
_ERASE_BELOW = "\r\x1b[J"


class TerminalProgress(Progress):
    """Draws on stderr at each tick, however fast a command prints."""

    def __init__(self) -> None:
        self._command = ""
        self._began = 0.0
        self._printed = b""
        self._shown: list[str] = []

    def starts(self, planned: PlannedCommand) -> None:
        self._command = one_line(planned.command)
        self._began = time.monotonic()
        self._printed = b""
        self.ticks()

    def prints(self, chunk: bytes) -> None:
        self._printed = (self._printed + chunk)[-_KEPT_BYTES:]

    def ticks(self) -> None:
        columns, rows = shutil.get_terminal_size()
        heading = f"Running `{self._command}`, {time.monotonic() - self._began:.0f} s"
        lines = last_lines(decode_as_printed(self._printed), max(min(_MAX_LINES, rows - 2), 1))
        quoted = [styled(clipped(f"  {line.expandtabs()}", columns), "quiet") for line in lines]
        self._draw([styled(clipped(heading, columns), "strong"), *quoted])

    def ends(self, outcome: Outcome) -> None:
        self.erase()

    def erase(self) -> None:
        self._draw([])

    def _draw(self, lines: list[str]) -> None:
        if lines == self._shown:
            return
        text = "".join(f"{line}\n" for line in lines)
        sys.stderr.write(f"{_ROW_UP * len(self._shown)}{_ERASE_BELOW}{_WRAP_OFF}{text}{_WRAP_ON}")
        sys.stderr.flush()
        self._shown = lines

"""Showing on a terminal which check runs, and the last lines that it has printed. They vanish when it ends."""

import re
import shutil
import sys
import time

from supervisor.checking.execution import Progress
from supervisor.cli.output import styled
from supervisor.text.wording import clipped, one_line

_MAX_LINES = 8
_KEPT_BYTES = 4096
_COLOUR_OR_MOVE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")  # Any other escape is spelled out.

# With wrapping off, each line takes one row however wide its characters are, so the rows can be erased by count.
_WRAP_OFF = "\x1b[?7l"
_WRAP_ON = "\x1b[?7h"
_ROW_UP = "\x1b[A"
_ERASE_BELOW = "\r\x1b[J"


class TerminalProgress(Progress):
    """Draws on stderr at each tick, however fast a command prints."""

    def __init__(self, command: str) -> None:
        self._command = one_line(command)
        self._began = time.monotonic()
        self._printed = b""
        self._shown: list[str] = []
        self.ticks()

    def prints(self, chunk: bytes) -> None:
        self._printed = (self._printed + chunk)[-_KEPT_BYTES:]

    def ticks(self) -> None:
        columns, rows = shutil.get_terminal_size()
        heading = f"Running `{self._command}`, {time.monotonic() - self._began:.0f} s"
        printed = _COLOUR_OR_MOVE.sub("", self._printed.decode(errors="replace"))
        room = max(min(_MAX_LINES, rows - 2), 1)
        lines = [line for line in printed.splitlines() if line.strip()][-room:]
        quoted = [styled(clipped(f"  {line.expandtabs()}", columns), "quiet") for line in lines]
        self._draw([styled(clipped(heading, columns), "strong"), *quoted])

    def close(self) -> None:
        self._draw([])

    def _draw(self, lines: list[str]) -> None:
        if lines == self._shown:
            return
        text = "".join(f"{line}\n" for line in lines)
        sys.stderr.write(f"{_ROW_UP * len(self._shown)}{_ERASE_BELOW}{_WRAP_OFF}{text}{_WRAP_ON}")
        sys.stderr.flush()
        self._shown = lines

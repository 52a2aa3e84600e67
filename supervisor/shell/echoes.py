"""Reading what a command line printed itself, as with `pytest && echo OK` or `pytest; echo "status: $?"`.

Such a line proves how a check ended even where the line's own exit status does not. It is also taken out of the
output, so that it cannot pass for a runner's.
"""

import re
from dataclasses import dataclass, field

from supervisor.events import Echo, Implies, Step

# Exit statuses that are no verdict on the code.
COULD_NOT_RUN = (126, 127)
CANCELLED = (130, 137, 143)
TIMED_OUT = 124
CUT_OFF = (TIMED_OUT, 141)  # The second is the work of a `head` that had seen enough.


@dataclass(slots=True)
class EchoReading:
    """Some output less its echoes, and what those prove."""

    lines: list[str]
    passed_by_step: dict[int, bool] = field(default_factory=dict)  # For each check whose end is proven.

    def prove(self, implies: Implies) -> None:
        for index in implies.passed:
            self.passed_by_step[index] = True
        for index in implies.failed:
            self.passed_by_step[index] = False


def read_echoes(steps: tuple[Step, ...], output: str) -> EchoReading:
    """Find the echoes of these steps in their output."""
    reading = EchoReading(lines=output.split("\n"))
    for index, step in enumerate(steps):
        echo = step.echo
        if echo is None:
            continue
        if echo.after is not None:
            _take_status(reading, echo, place_from_end=_count_lookalikes(echo, steps[index:]))
        elif echo.before and step.runs != "never":
            _take_text(reading, echo, is_unique=_count_lookalikes(echo, steps) == 1)
    return reading


def _count_lookalikes(echo: Echo, steps: tuple[Step, ...]) -> int:
    """How many of these steps print the same text as `echo`."""
    echoes = [step.echo for step in steps if step.echo]
    return len([other for other in echoes if other.before == echo.before and other.after == echo.after])


def _take_text(reading: EchoReading, echo: Echo, *, is_unique: bool) -> None:
    """Take out a fixed text. It proves what had to happen for it to be printed, unless another step prints it too."""
    echoed_lines = echo.before.split("\n")
    if not all(line in reading.lines for line in echoed_lines):
        return
    for line in echoed_lines:
        if line in reading.lines:
            reading.lines.remove(line)
    if is_unique:
        reading.prove(echo.if_zero)


def _take_status(reading: EchoReading, echo: Echo, *, place_from_end: int) -> None:
    """Take out a line with an exit status in it. Of several such lines, the last is that of the last such echo."""
    text_in_front = echo.before.rpartition("\n")[2]
    status_line = re.compile(re.escape(text_in_front) + "([0-9]{1,3})" + re.escape(echo.after or ""))
    status_by_line: dict[int, int] = {}
    for line_index, line in enumerate(reading.lines):
        if match := status_line.fullmatch(line.strip()):
            status_by_line[line_index] = int(match[1])
    if len(status_by_line) < place_from_end:
        return

    line_index = list(status_by_line)[-place_from_end]
    status = status_by_line[line_index]
    del reading.lines[line_index]
    if status == 0:
        reading.prove(echo.if_zero)
    elif status not in COULD_NOT_RUN + CANCELLED + CUT_OFF:
        reading.prove(echo.if_nonzero)

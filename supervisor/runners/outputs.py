"""Reading a check's output by the table in `formats`."""

import re
from dataclasses import dataclass, field
from typing import Literal

from supervisor.runners.formats import Format, at_line_start

MAX_OUTPUT = 120_000
MAX_LINE = 400
MAX_NAMES = 50
ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\([AB])")
LONG_LINE = re.compile(rf"^(.{{{MAX_LINE}}}).+", re.MULTILINE)
# What turbo, bun, pnpm, mise, docker compose and `grep -n` put in front of each line.
LINE_PREFIX = re.compile(
    r"^(?:[@\w/-]+(?::[a-z][\w-]*)+: |[@\w/.-]+ (?:test|lint|typecheck|build)[\w:-]*: |\[[a-z][\w:-]*(?<!warn)\] "
    r"|[\w.-]+-\d+ +\| |\d{1,6}:(?!\d))",
    re.MULTILINE,
)

Mark = Literal["good", "bad", "empty"]


@dataclass(slots=True)
class Summary:
    mark: Mark
    start: int
    end: int


@dataclass(slots=True)
class Reading:
    says: Mark | None = None
    conclusive: bool = False  # No line that was cut off could change it.
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: list[str] = field(default_factory=list)
    cached: bool = False


def plain(output: str) -> str:
    """Output as a terminal would leave it, bounded in size."""
    if len(output) > MAX_OUTPUT:
        output = output[: MAX_OUTPUT // 4] + "\n" + output[-MAX_OUTPUT * 3 // 4 :]
    output = ANSI.sub("", output).replace("\r\n", "\n").replace("\r", "\n")
    return LONG_LINE.sub(r"\1", output)


def unprefixed(text: str) -> str:
    return LINE_PREFIX.sub("", text)


def summaries(form: Format, text: str) -> list[Summary]:
    """In order. Where two patterns match the same lines, the graver one stands."""
    found: list[Summary] = []
    covered: set[int] = set()
    marks: tuple[tuple[Mark, str], ...] = (("bad", form.bad), ("empty", form.empty), ("good", form.good))
    for mark, pattern in marks:
        for line in at_line_start(pattern).finditer(text) if pattern else ():
            if line.end() not in covered:
                covered.add(line.end())
                found.append(Summary(mark, line.start(), line.end()))
    return sorted(found, key=lambda summary: summary.start)


def read(form: Format, text: str, *, single_run: bool) -> Reading:
    """`single_run` is false for a task, which may start a runner once for each package."""
    found = summaries(form, text)
    if form.once and single_run:
        found = found[-1:]  # Tests of a test tool print summaries of their own.
    marks = {summary.mark for summary in found}
    reading = Reading()
    failures = [] if marks == {"good"} and form.once else list(at_line_start(form.failing).finditer(text))
    if "bad" in marks or (form.alarm and at_line_start(form.alarm).search(text)):
        reading.says = "bad"
    elif "good" in marks:
        reading.says, reading.conclusive = "good", form.once and single_run
    else:
        reading.says = "bad" if failures else "empty" if marks else None
    if reading.says == "bad":
        named = (next(filter(None, failure.groups()), "") for failure in failures)
        reading.failing = list(dict.fromkeys(filter(None, named)))[:MAX_NAMES]
    lines = [text[summary.start : summary.end] for summary in found]
    if form.cached and reading.says == "good":
        each = [line for line, summary in zip(lines, found, strict=True) if summary.mark == "good"]
        reading.cached = all(re.search(form.cached, text if form.once else line) for line in each)
    tallies = [line[0] for line in at_line_start(form.tally).finditer(text)] if form.tally else []
    count(form, "\n".join(dict.fromkeys(lines + tallies) if single_run and form.once else lines + tallies), reading)
    return reading


def count(form: Format, lines: str, reading: Reading) -> None:
    def total(pattern: str) -> int | None:
        numbers = [int(number) for number in re.findall(pattern, lines) if len(number) < 10]
        return sum(numbers) if numbers else None

    reading.failed, reading.skipped = total(form.failed), total(form.skipped)
    if not form.total:
        reading.passed = total(form.passed)
    elif (ran := total(form.total)) is not None:
        reading.passed = max(ran - (reading.failed or 0) - (reading.skipped or 0), 0)

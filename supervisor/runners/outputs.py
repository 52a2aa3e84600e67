"""Reading what a check printed, by its runner's `OutputFormat`."""

import bisect
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from supervisor.events import CheckKind
from supervisor.runners.registry import ECOSYSTEMS, LAUNCHERS, any_of
from supervisor.runners.vocabulary import OutputFormat

MAX_FAILING_NAMES = 50
NAME_SEPARATOR = " > "  # Stands between a file and its test, in the name of a failure.
_MAX_OUTPUT = 120_000
_KEPT_START = _MAX_OUTPUT // 4  # Of longer output most of what we keep is the end, which has the summary.
_KEPT_END = _MAX_OUTPUT - _KEPT_START
_MAX_LINE = 400
_MAX_COUNT_DIGITS = 9

# A terminal's escape sequences: colours and cursor moves, window titles and links, the choice of a character set.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\([AB])")
_LONG_LINE = re.compile(rf"^(.{{{_MAX_LINE}}}).+", re.MULTILINE)
# What a program puts in front of each line that it passes on.
_LINE_PREFIX = re.compile(
    r"^(?:[@\w/-]+(?::[a-z][\w-]*)+: "  # turbo: `web:test: `
    r"|[@\w/.-]+ (?:test|lint|typecheck|build)[\w:-]*: "  # bun and pnpm: `packages/web test: `
    r"|\[[a-z][\w:-]*(?<!warn)\] "  # mise: `[test] `. But `[warn] ` is part of prettier's summary.
    r"|[\w.-]+-\d+ +\| "  # docker compose: `web-1  | `
    r"|\d{1,6}:(?!\d))",  # `grep -n`: `12:`
    re.MULTILINE,
)
_NEVER_MATCHES = "(?!)"


@lru_cache(maxsize=512)
def _line_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a pattern so that it matches whole lines by their start. An empty pattern matches none."""
    return re.compile(rf"^(?:{pattern or _NEVER_MATCHES}).*", re.MULTILINE)


@lru_cache(maxsize=512)
def _behind_line_end(pattern: str) -> re.Pattern[str]:
    """The same, for a text with a line end in front. `re` finds a literal first character much faster than `^`."""
    return re.compile(rf"\n(?:{pattern}).*", re.MULTILINE)


# A launcher says that its task failed.
TASK_FAILED = _line_pattern(any_of(*(launcher.task_failed for launcher in LAUNCHERS.values())))

# A program, module or task does not exist. The shell says `bash: line 1: pytest: command not found`, or the like.
NOT_FOUND = _line_pattern(
    any_of(
        r"(?:\S*sh|env|g?timeout|g?make(?:\[\d+\])?|\(eval\)):(?: line)? ?(?:\d+:)? ?"
        r"(?:\S+: (?:command )?not found|command not found: |no such file or directory: |permission denied: "
        r"|\S+: (?:No such file or directory|Permission denied)|failed to run command)",
        *(ecosystem.not_found for ecosystem in ECOSYSTEMS),
    )
)

# A program started, but was called on the wrong thing. Tools of many ecosystems share the first two wordings.
MISDIRECTED = _line_pattern(
    any_of(
        r"error: unrecognized subcommand .*\n+Usage: ",
        r"(?:[\w.-]+: )?(?:[Ee]rror:? )?"
        r"(?:[Uu]n(?:known|recognized|expected)|[Ii]nvalid|[Nn]o such|bad) (?:option|flag)",
        r"[\w()-]{1,100}:(?:\d+:)? (?:no matches found|bad pattern): ",  # zsh then runs nothing.
        *(ecosystem.misdirected for ecosystem in ECOSYSTEMS),
    )
)

# A program ends well, but says that it has shown nothing, or not all. The command line does not tell: pytest can have
# `--collect-only` from its environment, and a project's script may only call `supervisor check`.
PROVES_NOTHING = _line_pattern(
    any_of(
        r"=* ?[\d/]+ tests? collected(?: \(\d+ deselected\))? in \d",
        r"Nothing to check: (?:no file|no code|only prose)|Not verified in full: \d",
    )
)

_CRASH = any_of(*(ecosystem.crash for ecosystem in ECOSYSTEMS))

# A compiler's warning, with the lines that go with it: its notes, the source that it quotes, and its count.
_WARNING = (
    r"(?:\S+ ){0,3}(?:warning|WARNING|note|WARN|warn)\b|\S+: In (?:function|member)|In file included from "
    r"| *\d* \|| +[~^]| +from \S+:\d|\d+ warnings? generated|\(node:\d+\) |\(Use `node "
)

# What output says of a run: it passed, it failed, or nothing ran.
Mark = Literal["good", "bad", "empty"]


class _Lines(NamedTuple):
    """The lines that a pattern matches, by their place in the output, and those of its groups that hold something."""

    start: int
    end: int
    groups: list[str]


class SummaryLine(NamedTuple):
    """A line in which a runner sums up, by its place in the output."""

    mark: Mark
    start: int
    end: int


@dataclass(slots=True)
class OutputReading:
    """What some output says about a run. What it does not say is None."""

    says: Mark | None = None
    conclusive: bool = False  # No line that was cut off could change it.
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failing: list[str] = field(default_factory=list)  # The tests, or for a linter the files, that failed.
    cached: bool = False  # The runner only replayed earlier results.
    only_skips: bool = False  # Its summary is good, but no test that shows has passed.
    is_per_package: bool = False  # It says nothing of the packages whose lines were cut off.
    seen: list["SeenRun"] = field(default_factory=list)  # For a task: the runners that show in its output.


class SeenRun(NamedTuple):
    """A run of a runner that no command line names, and that we know of only by what it printed."""

    runner: str
    kind: CheckKind
    verdict: Literal["pass", "fail"]
    reading: OutputReading


def plain_text(output: str) -> str:
    """Output with no escape sequences and with `\\n` for every line end, bounded in size."""
    if len(output) > _MAX_OUTPUT:
        output = output[:_KEPT_START] + "\n" + output[-_KEPT_END:]
    output = _ESCAPE_SEQUENCE.sub("", output).replace("\r\n", "\n").replace("\r", "\n")
    return _LONG_LINE.sub(r"\1", output)


def shows_a_crash(output: str) -> bool:
    """Whether a program's output has a traceback, a panic or a compiler's error, or says that it was not found."""
    text = plain_text(output)
    return _has_line(_CRASH, text) or NOT_FOUND.search(text) is not None


def without_harmless_lines(output_format: OutputFormat, text: str) -> str:
    """What is left of some output less the warnings, and whatever else a runner prints though all is well."""
    return _line_pattern(any_of(_WARNING, output_format.chatter)).sub("", text)


def without_line_prefixes(text: str) -> str:
    """Output as the runner printed it, before a launcher put the task's name in front of each line."""
    return _LINE_PREFIX.sub("", text)


def find_summaries(output_format: OutputFormat, text: str) -> list[SummaryLine]:
    """The summaries in `text`, in order. Where two patterns match the same lines, the graver one stands."""
    gravest_first: dict[Mark, str] = {
        "bad": output_format.failure,
        "empty": output_format.nothing_ran,
        "good": output_format.success,
    }
    by_end: dict[int, SummaryLine] = {}
    for mark, pattern in gravest_first.items():
        for line in _matching_lines(pattern, text):
            by_end.setdefault(line.end, SummaryLine(mark, line.start, line.end))
    return sorted(by_end.values(), key=lambda summary: summary.start)


def read_output(output_format: OutputFormat, text: str, *, single_run: bool) -> OutputReading:
    """What `text` says about a run. `single_run` is false for a task, which may start a runner once a package."""
    last_summary_decides = output_format.one_summary and single_run
    summaries = find_summaries(output_format, text)
    if last_summary_decides:
        summaries = summaries[-1:]  # Tests of a test tool print summaries of their own.

    marks = {summary.mark for summary in summaries}
    reading = OutputReading(says=_overall_mark(output_format, text, marks))
    # A run may fail though its one summary is good, as for low coverage. No test has failed then.
    all_tests_passed = output_format.one_summary and marks == {"good"}
    if reading.says == "bad" and not all_tests_passed:
        reading.failing = _failing_names(output_format, text)
    elif reading.says == "good":
        reading.conclusive = last_summary_decides
        reading.cached = _is_cached(output_format, text, summaries)

    count_lines = [text[summary.start : summary.end] for summary in summaries]
    count_lines += [text[line.start : line.end] for line in _matching_lines(output_format.count_lines, text)]
    if last_summary_decides:
        count_lines = list(dict.fromkeys(count_lines))  # A line that is there twice still counts one run's tests.
    _add_counts(reading, output_format, "\n".join(count_lines))
    reading.only_skips = reading.says == "good" and _shows_only_skips(output_format, text, reading)
    reading.is_per_package = output_format.summary_per_package
    return reading


def _matching_lines(pattern: str, text: str) -> list[_Lines]:
    if not pattern:
        return []
    matches = _behind_line_end(pattern).finditer(f"\n{text}")
    return [_Lines(match.start(), match.end() - 1, [group for group in match.groups() if group]) for match in matches]


def _has_line(pattern: str, text: str) -> bool:
    return bool(pattern) and _behind_line_end(pattern).search(f"\n{text}") is not None


def _overall_mark(output_format: OutputFormat, text: str, marks: set[Mark]) -> Mark | None:
    if "bad" in marks or _has_line(output_format.fatal, text):
        return "bad"
    if "good" in marks:
        return "good"
    if _has_line(output_format.failed_item, text):
        return "bad"
    if "empty" in marks:
        return "empty"
    return None


def _failing_names(output_format: OutputFormat, text: str) -> list[str]:
    headings = _matching_lines(output_format.file_heading, text)
    heading_starts = [heading.start for heading in headings]
    failing = []
    for line in _matching_lines(output_format.failed_item, text):
        parts = line.groups
        if headings_above := bisect.bisect_right(heading_starts, line.start):
            parts = headings[headings_above - 1].groups + parts
        if parts:
            failing.append(NAME_SEPARATOR.join(dict.fromkeys(parts)))
    return _fullest_names(list(dict.fromkeys(failing))[: 2 * MAX_FAILING_NAMES])[:MAX_FAILING_NAMES]


def _fullest_names(names: list[str]) -> list[str]:
    """A runner may name one failure twice. Drop `sums` and `cart.test.js` where there is `cart.test.js > sums`."""
    parts = {part for name in names if NAME_SEPARATOR in name for part in name.split(NAME_SEPARATOR, 1)}
    return [name for name in names if name not in parts]


def _shows_only_skips(output_format: OutputFormat, text: str, reading: OutputReading) -> bool:
    if reading.passed == 0 or (reading.skipped and reading.passed is None):
        return True
    return _has_line(output_format.skipped_item, text) and not _has_line(output_format.passed_item, text)


def _is_cached(output_format: OutputFormat, text: str, summaries: list[SummaryLine]) -> bool:
    """Whether a run that passed only replayed earlier results."""
    if not output_format.cached:
        return False
    if output_format.one_summary:
        return re.search(output_format.cached, text) is not None
    successes = [text[summary.start : summary.end] for summary in summaries if summary.mark == "good"]
    return all(re.search(output_format.cached, line) for line in successes)


def _add_counts(reading: OutputReading, output_format: OutputFormat, lines: str) -> None:
    reading.failed = _sum_of(output_format.failed_count, lines)
    reading.skipped = _sum_of(output_format.skipped_count, lines)
    if not output_format.total_count:
        reading.passed = _sum_of(output_format.passed_count, lines)
        return
    total = _sum_of(output_format.total_count, lines)
    if total is not None:
        reading.passed = max(total - (reading.failed or 0) - (reading.skipped or 0), 0)


def _sum_of(count_pattern: str, lines: str) -> int | None:
    numbers = [int(digits) for digits in re.findall(count_pattern, lines) if len(digits) <= _MAX_COUNT_DIGITS]
    if not numbers:
        return None
    return sum(numbers)

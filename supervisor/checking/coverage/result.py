"""Holding what coverage says against the changed lines. Pure."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.checking.coverage.changed_lines import ChangedSource
from supervisor.checking.coverage.findings import Findings, Lines
from supervisor.events import CoverageSeen, FileCoverage, LineRange
from supervisor.reach.names import is_test_code, is_test_file
from supervisor.text.paths import relative


class MeasuredFile(NamedTuple):
    """A file's changed lines. Those in neither list hold nothing that its coverage counts, such as an `else`."""

    file: ChangedSource
    reached: list[int]
    unreached: list[int]


@dataclass(slots=True)
class Coverage:
    """What became of each source file with changed code."""

    measured: list[MeasuredFile] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # By the project's own coverage settings.
    unmeasured: dict[str, str] = field(default_factory=dict)  # For each path the reason, with its mend.

    def as_event(self) -> CoverageSeen:
        return CoverageSeen(
            files=tuple(
                FileCoverage(path=file.path, digest=file.digest, unreached=ranges_of(unreached))
                for file, _, unreached in self.measured
            )
        )


def coverage_of(
    files: Mapping[str, ChangedSource], findings: Findings, tree: str, why_unheard_of: Callable[[str], str]
) -> Coverage:
    """Tests themselves are named only where they were measured, since most tools never measure them."""
    coverage = Coverage()
    for path, file in files.items():
        lines = findings.lines.get(path)
        if lines is None and path in findings.never_loaded and path not in findings.obstacles:
            lines = Lines(listed=set(file.outline.code))
        measured = None
        if lines is not None:
            measured = _measure(file, lines)

        is_test = is_test_code(relative(path, tree))
        has_run = bool(lines and lines.ran)
        if is_test and not has_run and not is_test_file(path):
            continue  # Such as a sample that tests read, or one for a type checker.
        if path in findings.left_out and not has_run:
            if not is_test:
                coverage.left_out.append(path)
        elif measured and not (measured.unreached and path in findings.doubts):
            coverage.measured.append(measured)
        elif not is_test:
            reason = findings.doubts.get(path) or findings.obstacles.get(path) or why_unheard_of(path)
            coverage.unmeasured[path] = reason
    return coverage


def _measure(file: ChangedSource, lines: Lines) -> MeasuredFile:
    """A statement is named by its first line. Where only a later one has changed, that stands for it."""
    measured = MeasuredFile(file, reached=[], unreached=[])
    for number in sorted(file.changed):
        counted_as = number
        start = file.outline.start_of(number)
        if number not in lines.listed and start not in file.changed:
            counted_as = start
        if counted_as in lines.ran:
            measured.reached.append(number)
        elif counted_as in lines.listed:
            measured.unreached.append(number)
    return measured


def ranges_of(numbers: Iterable[int]) -> tuple[LineRange, ...]:
    """Join ascending numbers that follow one another."""
    ranges: list[LineRange] = []
    for number in numbers:
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1] = (ranges[-1][0], number)
        else:
            ranges.append((number, number))
    return tuple(ranges)

"""What `supervisor check --cover` says of the changed lines, for a person and as JSON."""

from collections.abc import Iterator
from typing import Any

from supervisor.checking.coverage.result import Coverage, MeasuredFile
from supervisor.events import LineRange
from supervisor.state.session import Session
from supervisor.text.wording import counted, listed, one_line

_MAX_STRETCHES_SHOWN = 25
_SOURCE_WIDTH = 70


def coverage_as_lines(state: Session, coverage: Coverage) -> Iterator[tuple[str, str]]:
    """Each line of text, with its tone."""
    unreached = sum(len(measured.unreached) for measured in coverage.measured)
    total = unreached + sum(len(measured.reached) for measured in coverage.measured)
    if total or coverage.unmeasured or coverage.left_out:
        yield "", "plain"
    if unreached:
        yield f"No test ran {unreached:,} of {counted(total, 'changed line')}:", "doubt"
        yield from _unreached_rows(state, coverage)
    elif total and coverage.unmeasured:
        yield f"Tests ran the {counted(total, 'changed line')} that could be measured.", "plain"
    elif total:
        yield f"Tests ran every changed line that coverage counts ({total:,}).", "good"
    elif not coverage.unmeasured and not coverage.left_out:
        yield "No changed line holds code that coverage counts.", "plain"

    paths_by_reason: dict[str, list[str]] = {}
    for path, reason in coverage.unmeasured.items():
        paths_by_reason.setdefault(reason, []).append(state.short(path))
    for reason, paths in paths_by_reason.items():
        yield f"Coverage was not measured for {listed(paths)}.", "doubt"
        yield f"  {reason}", "plain"
    if coverage.left_out:
        yield f"The project's coverage settings leave out {listed(map(state.short, coverage.left_out))}.", "quiet"


def coverage_as_json(state: Session, coverage: Coverage) -> dict[str, Any]:
    measured = [(state.short(each.file.path), each) for each in coverage.measured]
    return {
        "unreached": [{"path": path, "lines": each.unreached} for path, each in measured if each.unreached],
        "reached": [{"path": path, "lines": each.reached} for path, each in measured if each.reached],
        "unmeasured": [{"path": state.short(path), "reason": reason} for path, reason in coverage.unmeasured.items()],
        "left_out": [state.short(path) for path in coverage.left_out],
    }


def _unreached_rows(state: Session, coverage: Coverage) -> Iterator[tuple[str, str]]:
    """A row for each stretch: its place, as editors and terminals link it, and its first line."""
    rows = []
    for measured in coverage.measured:
        source = measured.file.text.split("\n")
        for first, last in _stretches(measured):
            place = f"{state.short(measured.file.path)}:{first}"
            if last > first:
                place += f"-{last}"
            rows.append((place.replace("\n", " "), one_line(source[first - 1], _SOURCE_WIDTH)))
    shown = rows[:_MAX_STRETCHES_SHOWN]
    width = max(len(place) for place, _ in shown)
    for place, text in shown:
        yield f"  {place:<{width}}  {text}", "plain"
    if len(rows) > len(shown):
        yield f"  And {len(rows) - len(shown):,} more, which `--json` lists.", "plain"


def _stretches(measured: MeasuredFile) -> Iterator[LineRange]:
    """Unreached lines are joined unless a line that ran, or unchanged code, lies between them."""
    file = measured.file
    dividers = set(measured.reached) | (file.outline.code - file.changed)
    stretch: LineRange | None = None
    for number in measured.unreached:
        if stretch and dividers.isdisjoint(range(stretch[1], number)):
            stretch = (stretch[0], number)
            continue
        if stretch:
            yield stretch
        stretch = (number, number)
    if stretch:
        yield stretch

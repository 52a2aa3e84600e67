"""Which lines of which files a shell call showed to the agent, as by `cat` or `sed -n 10,20p`."""

import itertools
from collections.abc import Iterator

from supervisor.events import UNKNOWN, CallStarted, FileRead, LineRange, View
from supervisor.events.activity import ToolResult
from supervisor.observe.vantage import Vantage
from supervisor.shell.filters import lines_shown

MAX_FILES = 60
ENDLESS = 10**9  # Stands for the length of a file that we cannot look at.


def shell_reads(call: CallStarted, result: ToolResult, vantage: Vantage) -> Iterator[FileRead]:
    """A line counts as read only if it is in the output that the agent got."""
    if result.outcome not in ("ok", "failed"):
        return
    for path, view in dict.fromkeys(itertools.islice(_files_shown(call, vantage), MAX_FILES)):
        read = _read_of(path, view, result, vantage)
        if read:
            yield read


def _files_shown(call: CallStarted, vantage: Vantage) -> Iterator[tuple[str, View]]:
    for step in call.steps:
        if step.runs == "never" or step.background:
            continue
        for shown in step.shows:
            if any(cut.kind != "lines" for cut in shown.view):
                continue  # What `grep` picks out of a file is no read of it.
            for path in vantage.world.expand(shown.path):
                yield path, shown.view


def _read_of(path: str, view: View, result: ToolResult, vantage: Vantage) -> FileRead | None:
    output = result.output[: result.shown]
    facts = vantage.world.file(path)
    text = vantage.world.text(path)

    if text is not None and facts.lines is not None:
        ranges = _ranges_in_output(output, text.split("\n"), asked_for=lines_shown(view, facts.lines))
        if not ranges:
            return None
        return FileRead(
            agent=vantage.agent, path=path, digest=facts.digest, ranges=ranges, lines=facts.lines, via="shell"
        )

    # With no file to compare, a command that ended well and was shown whole is taken at its word.
    if facts.digest == UNKNOWN and result.outcome == "ok" and output and result.shown is None:
        return FileRead(agent=vantage.agent, path=path, ranges=_ranges_asked_for(view), via="shell")
    return None


def _ranges_asked_for(view: View) -> tuple[LineRange, ...] | None:
    """The lines that a view names in a file of unknown length. Those counted from its end cannot be told."""
    if not view:
        return None
    return tuple((first, last) for first, last in lines_shown(view, ENDLESS) if first < ENDLESS // 2)


def _ranges_in_output(output: str, file_lines: list[str], asked_for: list[LineRange]) -> tuple[LineRange, ...]:
    """The part of each range that really came back: from its start, up to the first line that is missing."""
    ranges = []
    for first, last in asked_for:
        offset = 0
        last_found = first - 1
        found_any_text = False  # Blank lines are found in any output, so they prove nothing alone.
        for line in file_lines[first - 1 : last]:
            text = line.strip()
            offset = output.find(text, offset)
            if offset < 0:
                break
            offset += len(text)
            last_found += 1
            if text:
                found_any_text = True
        if last_found == last or found_any_text:
            ranges.append((first, last_found))
    return tuple(ranges)

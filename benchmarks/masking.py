"""Measure how well a check's verdict is read from its output alone, as when a pipe masks its exit status.

The truth is each run in a folder of transcripts whose status was not masked. Its output goes through a real filter
such as `tail`, and is then read as that of a masked run.

    python -m benchmarks.masking FOLDER... [--show]

`--show` prints each misread run to stderr.
"""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from supervisor.clients import CLIENTS
from supervisor.clients.history import ReadingStats
from supervisor.events.activity import Passage, ToolResult
from supervisor.observe.world import TranscriptWorld
from supervisor.shell.analysis import analyse
from supervisor.shell.verdicts import read_verdicts

# Each filter's command, by its name in the table.
_FILTERS = {
    "tail -20": "tail -20",
    "tail -3": "tail -3",
    "head -30": "head -30",
    "grep": "grep -iE 'pass|fail|error'",
}
_MILDEST_FILTER = "tail -20"


class _KnownRun(NamedTuple):
    """A run of a check whose exit status gave its verdict."""

    command: str
    cwd: str
    kind: str
    output: str
    verdict: str


class _MaskedReading(NamedTuple):
    """What is left of a run's output behind a filter, and the verdict that we read from it."""

    output: str
    verdict: str


def _passages_in(folders: list[Path]) -> Iterator[Passage]:
    for client in CLIENTS.values():
        for transcript in client.transcripts_in(folders):
            yield from client.passages(transcript.files, ReadingStats())


def _find_known_runs(folders: list[Path]) -> Iterator[_KnownRun]:
    seen_ids = set()  # A resumed or forked transcript repeats its parent's calls.
    for passage in _passages_in(folders):
        result = passage.activity.happenings[0]
        if not isinstance(result, ToolResult) or result.status is None or result.cut_short or passage.id in seen_ids:
            continue
        seen_ids.add(passage.id)
        run = _as_known_run(result, result.status, passage.activity.cwd)
        if run:
            yield run


def _as_known_run(result: ToolResult, status: int, cwd: str) -> _KnownRun | None:
    """Return the run if the command was one check with no filter, after nothing but `cd`, and had a clear verdict."""
    steps = analyse(result.use.command, cwd, TranscriptWorld(home="", project=cwd)).steps
    if not steps:
        return None
    *earlier_steps, last_step = steps
    if not last_step.check or last_step.view != () or any(step.argv[0] != "cd" for step in earlier_steps):
        return None
    [reading] = read_verdicts(steps, status, result.output)
    if reading.masked or reading.verdict not in ("pass", "fail"):
        return None
    return _KnownRun(
        command=result.use.command.strip(),
        cwd=cwd,
        kind=last_step.check.kind,
        output=result.output,
        verdict=reading.verdict,
    )


def _read_behind_filter(run: _KnownRun, filter_command: str) -> _MaskedReading:
    filtered = subprocess.run(filter_command, shell=True, input=run.output.encode(), capture_output=True)
    output = filtered.stdout.decode(errors="replace")
    command = f"{run.command.removesuffix('2>&1')} 2>&1 | {filter_command}"
    steps = analyse(command, run.cwd, TranscriptWorld(home="", project=run.cwd)).steps
    readings = list(read_verdicts(steps, filtered.returncode, output))
    if readings and readings[0].verdict:
        return _MaskedReading(output, readings[0].verdict)
    return _MaskedReading(output, "unknown")


def _count_misreadings(runs: list[_KnownRun], filter_command: str, *, show: bool) -> Counter[str]:
    """Count the runs that get another verdict behind a filter, by the verdict that they get."""
    misreadings: Counter[str] = Counter()
    for run in runs:
        reading = _read_behind_filter(run, filter_command)
        is_unknown = reading.verdict == "unknown"
        # Other checks often print nothing when they pass, so only a test run is expected to have a readable verdict.
        if reading.verdict == run.verdict or (is_unknown and run.kind != "test"):
            continue
        misreadings[reading.verdict] += 1
        if show and (not is_unknown or filter_command == _MILDEST_FILTER):
            excerpts = f"{run.command[:100]!r} {reading.output[-300:]!r}"
            print(f"{run.verdict} called {reading.verdict}: {excerpts}", file=sys.stderr)
    return misreadings


def _count_and_share(count: int, total: int) -> str:
    return f"{count} ({count / max(total, 1):.1%})"


def main() -> None:
    show = "--show" in sys.argv
    folders = [Path(argument) for argument in sys.argv[1:] if argument != "--show"]
    runs = list(_find_known_runs(folders))
    verdicts = Counter(run.verdict for run in runs)
    kinds = Counter(run.kind for run in runs)

    print(f"{verdicts['pass']} passes and {verdicts['fail']} failures; {kinds['test']} are test runs.\n")
    print("| behind | failures called `pass` | passes called `fail` | test runs left `unknown` |\n|---|--:|--:|--:|")
    for name, filter_command in _FILTERS.items():
        misreadings = _count_misreadings(runs, filter_command, show=show)
        called_pass = _count_and_share(misreadings["pass"], verdicts["fail"])
        called_fail = _count_and_share(misreadings["fail"], verdicts["pass"])
        left_unknown = _count_and_share(misreadings["unknown"], kinds["test"])
        print(f"| `{name}` | {called_pass} | {called_fail} | {left_unknown} |")


if __name__ == "__main__":
    main()

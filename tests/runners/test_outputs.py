"""What real runners printed (see capture.py), behind real filters."""

import json
import subprocess
from pathlib import Path

import pytest

from supervisor.shell.analysis import analyse
from supervisor.shell.verdicts import read_verdicts

CAPTURED = {path.stem: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("outputs/*.json"))}
CUTS = [
    "tail -1",
    "tail -3",
    "head -3",
    "head -12",
    "grep -i pass",
    "grep -v -i fail",
    "grep -iE 'fail|error'",
    "wc -l",
]
each_run = pytest.mark.parametrize(
    ("name", "truth"), [(name, truth) for name in CAPTURED for truth in ("pass", "fail")]
)


def read_through(name, truth, pipe, newline="\n"):
    printed = "".join(line + newline for line in CAPTURED[name][truth]["output"])
    done = subprocess.run(pipe, shell=True, input=printed.encode(), capture_output=True)
    steps = analyse(f"{CAPTURED[name]['command']} 2>&1 | {pipe}", "/project").steps
    [step_verdict] = read_verdicts(steps, done.returncode, done.stdout.decode())
    return step_verdict


@each_run
def test_the_verdict_is_read_from_the_end_of_the_output(name, truth):
    assert [read_through(name, truth, "tail -20", newline).verdict for newline in ("\n", "\r\n")] == [truth, truth]


@each_run
def test_no_cut_turns_a_verdict_around(name, truth):
    assert {
        pipe: verdict for pipe in CUTS if (verdict := read_through(name, truth, pipe).verdict) not in (truth, "unknown")
    } == {}


@pytest.mark.parametrize("name", [name for name, runs in CAPTURED.items() if "broken" in str(runs["fail"])])
def test_the_failing_test_is_named_and_counted(name):
    reading = read_through(name, "fail", "cat").reading
    assert any("broken" in failure for failure in reading.failing)
    assert (reading.passed, reading.failed) == {"go": (None, None)}.get(name, (1, 1))


def test_a_head_that_ends_on_an_empty_line_has_not_seen_the_end():
    steps = analyse("bun run lint 2>&1 | head -5", "/project").steps
    assert [each.verdict for each in read_verdicts(steps, 0, "$ biome check\na.ts:1:1 lint\n\n  ! Unused.")] == [
        "unknown"
    ]

"""Scraps of many runners' output, mixed, and read as each format."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supervisor.runners.outputs import NAME_SEPARATOR, plain_text, read_output
from supervisor.runners.registry import OUTPUT_FORMATS
from supervisor.shell.analysis import analyse
from supervisor.shell.verdicts import read_verdicts
from tests.properties import examples
from tests.runners.test_outputs import CAPTURED

RUNNERS = st.sampled_from(sorted(CAPTURED))


def lines_from(runners):
    """A line that one of these runners printed, whole or cut short."""
    printed = set()
    for runner in runners:
        printed.update(CAPTURED[runner]["pass"]["output"], CAPTURED[runner]["fail"]["output"])
    whole = st.sampled_from(sorted(printed))
    return whole | st.builds(lambda line, length: line[:length], whole, st.integers(0, 80))


LINES_BY_RUNNER = {runner: lines_from([runner]) for runner in CAPTURED}
NOISE = st.one_of(
    st.lists(lines_from(CAPTURED)),
    st.lists(lines_from(CAPTURED), min_size=40, max_size=40),  # Hypothesis seldom chooses such a length by itself.
    RUNNERS.flatmap(lambda runner: st.lists(LINES_BY_RUNNER[runner], min_size=15)),  # Its passes and failures meet.
)


def readings_of(output):
    text = plain_text(output)
    return {name: read_output(form, text, single_run=True) for name, form in OUTPUT_FORMATS.items()}


@given(NOISE)
def test_a_reading_of_any_text_agrees_with_itself_and_with_the_text(lines):
    output = "\n".join(lines)
    for name, reading in readings_of(output).items():
        if reading.conclusive or reading.cached:
            assert reading.says == "good", name
        if reading.failing:
            assert reading.says == "bad", name
        assert len(set(reading.failing)) == len(reading.failing), name
        parts = [part for test in reading.failing for part in test.split(NAME_SEPARATOR)]
        assert all(part in plain_text(output) for part in parts), name
        assert all(count is None or count >= 0 for count in (reading.passed, reading.failed, reading.skipped)), name


@examples(50)
@given(NOISE)
def test_colours_and_crlf_change_no_reading(lines):
    lines = [plain_text(line) for line in lines]
    coloured = [f"\x1b[1;31m{line}\x1b[0m" for line in lines]
    assert readings_of("\r\n".join(coloured)) == readings_of("\n".join(lines))


def verdict_on_failed_run(runner, lines_before):
    steps = analyse(f"{CAPTURED[runner]['command']} 2>&1 | cat", "/project").steps
    [step_verdict] = read_verdicts(steps, 0, "\n".join(lines_before + CAPTURED[runner]["fail"]["output"]))
    return step_verdict.verdict


@given(runner=RUNNERS, lines=NOISE, after_a_pass=st.booleans())
def test_nothing_printed_before_a_failed_run_hides_it(runner, lines, after_a_pass):
    if after_a_pass:
        lines = CAPTURED[runner]["pass"]["output"] + lines
    assert verdict_on_failed_run(runner, lines) == "fail"


def test_a_passing_turbo_does_not_hide_a_later_failure_of_the_same_task():
    assert verdict_on_failed_run("make", [" Tasks:    1 successful, 1 total"]) == "fail"


@pytest.mark.parametrize("piece", ["\n", " \n", "1 failed, ", "=", "\x1b[", "9", "[INFO] No tests to run.\n"])
def test_a_flood_hangs_no_reader_and_is_no_pass(piece):
    assert [name for name, reading in readings_of(piece * 40_000).items() if reading.says == "good"] == []

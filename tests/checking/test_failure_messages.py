"""The messages of failing tests, from what real runners printed."""

import json
from pathlib import Path

import pytest

from supervisor.checking.failure_messages import MAX_LINES, failures_in
from supervisor.shell.analysis import analyse
from supervisor.shell.verdicts import read_verdicts

OUTPUTS = Path(__file__).parent.parent / "runners/outputs"
MESSAGES = {
    "cargo": "assertion `left == right` failed",
    "eslint": "'x' is not defined",
    "go": "a_test.go:4: no",
    "gradle": "AssertionError",
    "jest": "no",
    "maven": "expected:<2> but was:<3>",
    "mocha": "Error: no",
    "mypy": "Incompatible types",
    "node": "error: 'no'",
    "node-spec": "Error: no",
    "phpunit": "Failed asserting that 3 is identical to 2.",
    "playwright": "Error: no",
    "pytest-colour": "assert 2 == 3",
    "rspec": "expected: 3",
    "ruff": "`os` imported but unused",
    "tsc": "TS2322",
    "turbo": "error: 'no'",
    "unittest": "AssertionError: 2 != 3",
    "vitest": "Error: no",
}


@pytest.mark.parametrize("runner", MESSAGES)
def test_the_failing_test_has_its_message_and_little_else(runner):
    captured = json.loads((OUTPUTS / f"{runner}.json").read_text())
    output = "".join(f"{line}\n" for line in captured["fail"]["output"])
    [verdict] = read_verdicts(analyse(captured["command"], "/project").steps, captured["fail"]["status"], output)
    [failure] = failures_in(output, verdict.reading.failing)
    assert MESSAGES[runner] in "\n".join(failure.lines) and len(failure.lines) <= 5


def test_tests_with_like_names_each_get_their_own_message():
    titles = ["test_sum[1]", "Cart.test_sum", "test_sum", "test_sum"]
    output = "".join(f"____ {title} ____\nE   number {number}\n" for number, title in enumerate(titles))
    names = ["a.py::test_sum", "a.py::test_sum[1]", "a.py::Cart::test_sum", "b.py::test_sum", "b.py::test_tax"]
    messages = [list(failure.lines) for failure in failures_in(output, names)]
    assert messages == [["number 2"], ["number 0"], ["number 1"], ["number 3"], []]


def test_a_title_of_mocha_takes_a_line_for_each_suite_however_deep():
    passing = "  1) Tax\n" + f"{' ' * 60}✔ rounds\n" * 8
    failing = "\n  1) Cart\n       totals\n         sums:\n     Error: no\n"
    [failure] = failures_in(passing + failing, ["sums"])
    assert list(failure.lines) == ["Error: no"]


def test_a_long_message_is_cut():
    [failure] = failures_in("--- FAIL: TestIt (0s)\n" + "    again\n" * 100, ["TestIt"])
    assert list(failure.lines) == ["again"] * MAX_LINES + ["…"]

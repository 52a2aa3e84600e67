"""Generated command lines of harmless stubs, run in real bash, and any text at all."""

import itertools
import os
import subprocess
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from supervisor.shell.analysis import analyse
from supervisor.shell.verdicts import read_verdicts
from tests.properties import examples, sometimes

# `pytest NAME` is a stub that notes that it ran, and ends with the status in the variable STATUS_NAME.
STUB = '#!/bin/sh\necho "$1" >>"$RAN"\neval "exit \\$STATUS_$1"\n'
# The ways to write one command, to join two lines, and to enclose one. A failing case shrinks to the first of each.
WRAPPED = ["{}", "{}", "env A=1 {}", "time {}", "timeout 9 {}", "{} 2>&1", "{} >/dev/null", "A=1 {}", "command {}"]
JOINED = ["{} && {}", "{} || {}", "{}; {}", "{}\n{}", "{} | {}", "if {}; then {}; fi", "{} & wait; {}"]
AROUND = [
    "( {} )",
    "{{ {}; }}",
    "! {{ {}; }}",
    "{{ {}; }} | cat",
    "{{ {}; }} 2>&1 | tail -3",
    "( set -o pipefail; {{ {}; }} | tail -3 )",
    "( set -e; {} )",
    'x="$( {} )"',
    'echo "$( {} )"',
    "( {}; exit $? )",
    "( {}; s=$?; echo done; exit $s )",
    "( {{ {}; }} | cat; exit ${{PIPESTATUS[0]}} )",
    "{} || true",
    "{} || exit 1",
    "cd . && {}",
    "for i in 1; do {}; done",
    "cat <<'END' | cat\nnot; a && command\nEND\n{}",
]


class Case(NamedTuple):
    line: str
    names: str  # One letter for each stub in the line.


class Trial(NamedTuple):
    """What bash made of a line, when the stubs in `failing` ended with 1."""

    failing: set[str]
    ran: set[str]
    status: int


@st.composite
def command_lines(draw, names):
    """A line that has `pytest NAME` once for each name, in order."""
    if len(names) == 1:
        line = draw(st.sampled_from(WRAPPED)).format(f"pytest {names}")
    else:
        cut = draw(st.integers(1, len(names) - 1))
        line = draw(st.sampled_from(JOINED)).format(draw(command_lines(names[:cut])), draw(command_lines(names[cut:])))
    if draw(sometimes(10)) and "'" not in line:
        return f"bash -c '{line}'"
    if draw(st.booleans()):
        return draw(st.sampled_from(AROUND)).format(line)
    return line


@st.composite
def cases(draw):
    names = draw(st.sampled_from(["a", "ab", "abc"]))
    return Case(draw(command_lines(names)), names)


def is_valid_bash(line):
    return subprocess.run(["bash", "-nc", line], capture_output=True).returncode == 0


def run_in_bash(case, folder):
    """Yield a trial for each way in which the stubs can pass and fail."""
    notes = folder / "ran"
    for codes in itertools.product("01", repeat=len(case.names)):
        code_of = dict(zip(case.names, codes, strict=True))
        variables = {f"STATUS_{name}": code for name, code in code_of.items()}
        variables |= {"RAN": str(notes), "PATH": f"{folder}:{os.environ['PATH']}"}
        notes.write_text("")
        done = subprocess.run(["bash", "-c", case.line], env=variables, input=b"", capture_output=True)
        failing = {name for name, code in code_of.items() if code == "1"}
        yield Trial(failing=failing, ran=set(notes.read_text().split()), status=done.returncode)


def assert_true_of(step, name, trial):
    if name in trial.ran:
        assert step.runs != "never"
    else:
        assert step.runs != "always"
    if step.success_shows and trial.status == 0:
        assert name in trial.ran - trial.failing
    if step.failure_shows and trial.status != 0:
        assert name in trial.ran & trial.failing


def test_what_we_say_of_an_exit_status_holds_in_bash(tmp_path):
    (tmp_path / "pytest").write_text(STUB)
    (tmp_path / "pytest").chmod(0o755)
    checks = Counter()

    @examples(50)
    @given(cases())
    def holds(case):
        assume(is_valid_bash(case.line))
        steps = {step.argv[1]: step for step in analyse(case.line, str(tmp_path)).steps if step.check}
        assert sorted(steps) == list(case.names)
        trials = list(run_in_bash(case, tmp_path))
        for name, step in steps.items():
            for trial in trials:
                assert_true_of(step, name, trial)
            if all(name in trial.ran - trial.failing for trial in trials if trial.status == 0):
                checks["proven by status 0"] += 1
            if step.success_shows:
                checks["said to be"] += 1

    holds()
    assert checks["said to be"] > 0.9 * checks["proven by status 0"], "to call every status masked is safe, and useless"


PIECES = [*"'\"`$(){}[]<>|&;!#\\\n\t =*~\0é", "<<E\n", "$(", "${", "((", "pytest ", "git ", "bash -c ", "if ", "case "]
PIECES += ["for ", "done", "cd ", "sed -i ", "head -", "| tail -n ", "| grep -E ", "2>&1", "npm run ", "9" * 30, "-"]
# An empty piece lets a list be long, which Hypothesis seldom makes it, and still shrink to a short text.
TEXTS = st.lists(st.sampled_from(["", *PIECES]), min_size=12, max_size=40).map("".join)
SHORT_TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
STATUSES = [0, 1, None]


def assert_each_check_gets_a_verdict(text, status):
    steps = analyse(text, "/project").steps
    assert len(read_verdicts(steps, status, text)) == len([step for step in steps if step.check])


@examples(400)
@given(text=SHORT_TEXTS | TEXTS, status=st.sampled_from(STATUSES))
def test_no_text_makes_the_analysis_raise(text, status):
    assert_each_check_gets_a_verdict(text, status)


def test_no_long_text_makes_the_analysis_raise():
    for piece, status in zip(PIECES, itertools.cycle(STATUSES)):
        assert_each_check_gets_a_verdict(piece * 20_000, status)


@pytest.mark.parametrize("text", ["rm 'x", "echo $(", "if true; then", "((((("])
def test_what_cannot_be_parsed_is_never_safe(text):
    assert "unknown" in [step.effect for step in analyse(text, "/project").steps]

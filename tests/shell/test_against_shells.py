"""Generated command lines of harmless stubs, run in real bash and zsh, and any text at all."""

import itertools
import os
import shutil
import subprocess
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from supervisor.shell.analysis import analyse
from supervisor.shell.dialects import BASH, EITHER, ZSH
from supervisor.shell.verdicts import read_verdicts
from tests.properties import examples, sometimes
from tests.rig import need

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
    # The shells differ in these.
    "( {{ {}; }} | cat; exit ${{pipestatus[1]}} )",
    "( true | {{ {}; }}; exit ${{PIPESTATUS[0]}} )",
    "( {{ {}; }} | cat; s=$?; t=$pipestatus[1]; exit $t )",
    '( {{ {}; }} | cat; [[ "${{PIPESTATUS[0]}}" -eq 0 ]] )',
    "( {}; status=$?; exit $status )",
    "( {}; exit $status )",
    "( setopt pipe_fail; {{ {}; }} | tail -3 )",
    '( set -e; x="$( {}; true )" )',
    "( echo | {{ {} || exit 0; }}; false )",
    "( s=1; echo | {{ {}; s=$?; }}; exit $s )",
]
# zsh refuses these words, which it does not let us foresee. Only the verdicts are held to such lines.
REFUSED = ["{} no[match]", "{} && echo ===", "echo ===; {}", "echo *.none; {}", "ls *.none && {}", "{} *.none 2>&1"]


class Case(NamedTuple):
    line: str
    names: str  # One letter for each stub in the line.


class Trial(NamedTuple):
    """What a shell made of a line, when the stubs in `failing` ended with 1."""

    failing: set[str]
    ran: set[str]
    status: int
    output: str


@st.composite
def command_lines(draw, names, wrapped):
    """A line that has `pytest NAME` once for each name, in order."""
    if len(names) == 1:
        line = draw(st.sampled_from(wrapped)).format(f"pytest {names}")
    else:
        cut = draw(st.integers(1, len(names) - 1))
        halves = [draw(command_lines(half, wrapped)) for half in (names[:cut], names[cut:])]
        line = draw(st.sampled_from(JOINED)).format(*halves)
    if draw(sometimes(10)) and "'" not in line:
        return f"bash -c '{line}'"
    if draw(st.booleans()):
        return draw(st.sampled_from(AROUND)).format(line)
    return line


@st.composite
def cases(draw, wrapped):
    names = draw(st.sampled_from(["a", "ab", "abc"]))
    return Case(draw(command_lines(names, wrapped)), names)


def is_valid(shell, line):
    return subprocess.run([shell, "-fnc", line], capture_output=True).stderr == b""


def run_in(shell, case, folder):
    """Yield a trial for each way in which the stubs can pass and fail."""
    notes = folder / "ran"
    for codes in itertools.product("01", repeat=len(case.names)):
        code_of = dict(zip(case.names, codes, strict=True))
        variables = {f"STATUS_{name}": code for name, code in code_of.items()}
        variables |= {"RAN": str(notes), "ZDOTDIR": str(folder), "PATH": f"{folder}:{os.environ['PATH']}"}
        notes.write_text("")
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([shell, "-c", 'eval "$0"', case.line], cwd=folder, env=variables, text=True, **streams)
        failing = {name for name, code in code_of.items() if code == "1"}
        yield Trial(failing=failing, ran=set(notes.read_text().split()), status=done.returncode, output=done.stdout)


def assert_true_of(step, name, trial):
    if name in trial.ran:
        assert step.runs != "never"
    else:
        assert step.runs != "always"
    if step.success_shows and trial.status == 0:
        assert name in trial.ran - trial.failing
    if step.failure_shows and trial.status != 0:
        assert name in trial.ran & trial.failing


def assert_verdicts_true_of(steps, trial):
    for result in read_verdicts(steps, trial.status, trial.output):
        name = steps[result.step].argv[1]
        if result.verdict == "pass":
            assert name in trial.ran - trial.failing
        if result.verdict == "fail":
            assert name in trial.ran & trial.failing


@pytest.fixture
def stubs(request, tmp_path):
    need(request, shutil.which("zsh"), "zsh")
    (tmp_path / "pytest").write_text(STUB)
    (tmp_path / "pytest").chmod(0o755)
    return tmp_path


@pytest.mark.parametrize(("shell", "dialect"), [("bash", BASH), ("zsh", ZSH)], ids=["bash", "zsh"])
def test_what_we_say_of_an_exit_status_holds_in_the_shell(stubs, shell, dialect):
    checks = Counter()

    @examples(20)
    @given(cases(WRAPPED))
    def holds(case):
        assume(is_valid(shell, case.line))
        trials = list(run_in(shell, case, stubs))
        for read_as in (dialect, EITHER):
            steps = [step for step in analyse(case.line, str(stubs), dialect=read_as).steps if step.check]
            assert sorted(step.argv[1] for step in steps) == list(case.names)
            for step, trial in itertools.product(steps, trials):
                assert_true_of(step, step.argv[1], trial)
            if read_as is dialect:
                count_proofs(steps, [trial for trial in trials if trial.status == 0])

    def count_proofs(steps, successes):
        for step in steps:
            if successes and all(step.argv[1] in trial.ran - trial.failing for trial in successes):
                checks["proven by status 0"] += 1
                checks["said to be"] += step.success_shows

    holds()
    assert checks["said to be"] > 0.9 * checks["proven by status 0"], "to call every status masked is safe, and useless"


@pytest.mark.slow
def test_a_word_that_zsh_refuses_gives_no_false_verdict(stubs):
    @examples(20)
    @given(cases(["{}", *REFUSED]))
    def holds(case):
        assume(is_valid("zsh", case.line))
        for trial in run_in("zsh", case, stubs):
            assert_verdicts_true_of(analyse(case.line, str(stubs), dialect=ZSH).steps, trial)

    holds()


PIECES = [*"'\"`$(){}[]<>|&;!#\\\n\t =*~\0é", "<<E\n", "$(", "${", "((", "pytest ", "git ", "bash -c ", "if ", "case "]
PIECES += ["for ", "done", "cd ", "sed -i ", "head -", "| tail -n ", "| grep -E ", "2>&1", "npm run ", "9" * 30, "-"]
PIECES += ["repeat 2 ", "$pipestatus[1]", "$=a"]
# An empty piece lets a list be long, which Hypothesis seldom makes it, and still shrink to a short text.
TEXTS = st.lists(st.sampled_from(["", *PIECES]), min_size=12, max_size=40).map("".join)
SHORT_TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
STATUSES = [0, 1, None]


def assert_each_check_gets_a_verdict(text, status):
    steps = analyse(text, "/project", dialect=EITHER).steps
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

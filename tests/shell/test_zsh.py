"""What differs between bash and zsh, and what is left where we do not know which of them runs a line."""

import pytest

from supervisor.shell.analysis import analyse
from supervisor.shell.dialects import BASH, EITHER, ZSH
from supervisor.shell.verdicts import read_verdicts
from tests.shell.project import Project

PASSED = "1 passed in 0.01s"


def steps_in(dialect, command, scripts=None):
    return analyse(command, "/app", Project(scripts), dialect=dialect).steps


def verdicts(dialect, command, status, output=""):
    return [result.verdict for result in read_verdicts(steps_in(dialect, command), status, output)]


@pytest.mark.parametrize(
    ("command", "status", "output", "in_bash", "in_zsh", "in_either"),
    [
        ("pytest | head -1; exit ${PIPESTATUS[0]}", 0, "", "pass", "unknown", "unknown"),
        ("pytest | head -1; exit $pipestatus[1]", 0, "", "unknown", "pass", "unknown"),
        ("pytest | head -1; exit ${pipestatus[-2]}", 1, "", "unknown", "fail", "fail"),
        ('pytest | head -1; echo "rc=${PIPESTATUS[0]}"', 0, "rc=0", "pass", "unknown", "pass"),
        ("setopt PIPE_FAIL; pytest | head -1", 0, "", "unknown", "pass", "unknown"),
        ("pytest >/dev/null; status=$?; exit $status", 1, "", "fail", "unknown", "unknown"),
        ("pytest >/dev/null; echo $status", 0, "1", "unknown", "fail", "unknown"),
        ("pytest > out.log | tail -1", 0, PASSED, "unknown", "pass", "unknown"),
        ("bash -c 'pytest | head -1; exit ${PIPESTATUS[0]}'", 0, "", "pass", "pass", "pass"),
        ("zsh -c 'pytest | head -1; exit ${PIPESTATUS[0]}'", 0, "", "unknown", "unknown", "unknown"),
    ],
)
def test_a_verdict_goes_by_the_shell(command, status, output, in_bash, in_zsh, in_either):
    found = [verdicts(dialect, command, status, output) for dialect in (BASH, ZSH, EITHER)]
    assert found == [[in_bash], [in_zsh], [in_either]]


@pytest.mark.parametrize(
    ("command", "status", "output", "expected"),
    [
        ("pytest t.py::test[1]", 1, "(eval):1: no matches found: t.py::test[1]", [None]),
        ("ruff check src/*.py | tail", 0, "zsh:1: no matches found: src/*.py", [None]),
        ("ls *.log; tsc --noEmit", 0, "(eval):1: no matches found: *.log", ["pass"]),
        ("(echo *.log; ruff check) | tail", 0, "(eval):1: no matches found: *.log", [None]),
        ("tsc --noEmit && echo === && pytest", 1, "(eval):1: == not found", ["pass", None]),
        ("pytest -q; status=$?; exit $status", 1, f"{PASSED}\n(eval):1: read-only variable: status", ["pass"]),
        ("pytest; echo ${name^^}; ruff check", 1, f"{PASSED}\n(eval):1: bad substitution", ["pass", None]),
        (".venv/bin/ruff check | tail", 0, "(eval):1: no such file or directory: .venv/bin/ruff", [None]),
    ],
)
def test_the_shells_own_error_is_no_verdict(command, status, output, expected):
    assert verdicts(ZSH, command, status, output) == verdicts(EITHER, command, status, output) == expected


@pytest.mark.parametrize(
    "command",
    [
        "ls **/*.py(N); git push",
        "for name (a) git push",
        "for name in a; git push",
        "repeat 2 git push",
        "sleep 9 &| git push",
        "=git push",
        "noglob git push",
        "words='git push'; ${=words}",
        "status=1; git push",
    ],
)
def test_guards_see_a_command_behind_zshs_own_syntax(command):
    for dialect in (ZSH, EITHER):
        last = steps_in(dialect, command)[-1]
        assert (last.argv, last.runs == "never") == (("git", "push"), False)


def test_which_files_a_line_writes():
    def written(dialect, command):
        return [write.path for step in steps_in(dialect, command) for write in step.writes]

    assert written(ZSH, "names='a b'; rm $names") == ["/app/a b"]
    assert written(EITHER, "names='a b'; rm $names") == ["/app/a", "/app/b"]
    assert written(ZSH, "{ echo hi >! a }") == ["/app/a"]
    assert written(ZSH, "name=a/b; rm $name:h") == []
    moves_in_a_pipe = [written(dialect, "true | cd docs; rm a") for dialect in (BASH, ZSH, EITHER)]
    assert moves_in_a_pipe == [["/app/a"], ["/app/docs/a"], []]


def test_a_task_is_not_run_by_the_users_shell():
    [step] = steps_in(ZSH, "npm run all", {"all": "tool='pytest -q'; $tool"})
    assert step.check.runner == "pytest"

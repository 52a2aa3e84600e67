"""What a run of `supervisor check` says, logs and exits with."""

import os
import shutil
from pathlib import Path

import pytest

from supervisor.evidence import questions
from supervisor.text.errors import UserError
from tests.checking.runs import check, declare
from tests.rig import TEST, Project, need

CHANGED = {"cart.py": "def total(price, count):\n    return count * price\n"}
BROKEN = {"cart.py": "def total(price, count):\n    return price + count\n"}


@pytest.fixture
def checked_by(project, policy):
    """A function that changes the cart, and runs a script as its declared check."""

    def run(script, **options):
        policy(declare("./tests"))
        project.commit({"tests": f"#!/bin/sh\n{script}\n"})
        project.write(CHANGED)
        return check(project, **options)

    return run


def test_a_pass_verifies_the_change(project):
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.lines[0], run.logged_verdicts) == (0, "Verified: 1 check passed.", ["pass"])


def test_a_failure_comes_with_its_test_its_message_and_the_whole_output(project):
    project.write(BROKEN)
    run = check(project)
    assert (run.status, run.lines[0]) == (1, f"Failed: `{TEST}`.")
    assert run.lines[3:6] == [
        "test_three (test_cart.Totals.test_three)",
        "    at test_cart.py:8",
        "    AssertionError: 8 != 15",
    ]
    output = Path(run.lines[-1].removeprefix("Full output: "))
    assert "Ran 2 tests" in output.read_text() and project.path not in output.parents


def test_json_has_each_check_with_its_verdict(project):
    project.write(BROKEN)
    result = check(project, as_json=True).json
    [failed] = result["checks"]
    assert (result["verified"], result["unverified"]) == (False, ["cart.py"])
    assert (failed["command"], failed["verdict"], failed["passed"], failed["failed"]) == (TEST, "fail", 1, 1)
    assert "8 != 15" in failed["failing"][0]["message"]


def test_with_no_known_check_nothing_is_verified(memory_home):
    project = Project(memory_home, {"cart.py": "X = 1\n"})
    assert check(project, wants_all=True).status == 2
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.lines[:2]) == (
        2,
        ["Not verified: there is no known check to run.", "No check is known for cart.py."],
    )


def test_a_file_that_no_check_sees_is_named_beside_a_pass(project):
    project.write({**CHANGED, "main.rs": "fn main() {}\n"})
    result = check(project, as_json=True)
    assert (result.status, result.json["verified"], result.json["unverified"]) == (0, False, ["main.rs"])


def test_however_many_files_changed_none_is_verified_by_tests_that_cannot_see_it(project, monkeypatch):
    monkeypatch.setattr(questions, "MAX_FILES", 2)
    project.write({f"part{number}.py": f"X = {number}\n" for number in range(4)})
    assert len(check(project, as_json=True).json["unverified"]) == 4


def test_a_missing_wrapper_gives_way_to_the_bare_command(project):
    project.commit({"uv.lock": "", "../bin/uv": "#!/bin/sh\necho 'bash: uv: command not found' >&2; exit 127\n"})
    project.environment["PATH"] = f"{project.path.parent}/bin:{project.environment['PATH']}"
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.commands) == (0, [f"uv run {TEST}", TEST])


def test_a_missing_tool_verifies_nothing(project, policy):
    policy(declare("no-such-tool --all"))
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.lines[0]) == (2, "Not verified: `no-such-tool --all` cannot be run here.")
    assert "command not found" in run.text


def test_a_linter_does_not_stand_in_for_missing_tests(project):
    missing = "#!/bin/sh\necho 'bash: pytest: command not found' >&2; exit 127\n"
    project.commit(
        {"pyproject.toml": "[tool.pytest]\n[tool.ruff]\n", "../bin/pytest": missing, "../bin/ruff": "#!/bin/sh\n"}
    )
    project.environment["PATH"] = f"{project.path.parent}/bin:{project.environment['PATH']}"
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.lines[0]) == (2, "Not verified: `pytest` cannot be run here.")
    assert run.commands == ["pytest"]


def test_a_command_that_fails_after_its_tests_have_passed_verifies_nothing(project, policy):
    policy(declare(f"{TEST} && ! grep -q count cart.py"))
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.logged_verdicts) == (1, ["pass", "fail"])


def test_passing_tests_verify_nothing_where_their_command_ends_badly_all_the_same(project, policy):
    policy(declare(f"trap 'exit 3' EXIT; {TEST}"))
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.logged_verdicts) == (2, ["unknown"])


def test_a_search_that_is_expected_to_find_nothing_may_exit_with_one(project, policy):
    policy(declare("grep breakpoint cart.py") + "expect = { empty = true }")
    project.write(CHANGED)
    assert check(project).status == 0


def test_a_check_that_hangs_is_ended(checked_by):
    run = checked_by("echo waiting; echo '1 failed in 0.1s'; exec sleep 600", timeout=0.2)
    assert (run.status, run.logged_verdicts) == (2, ["unknown"])
    assert "was ended after" in run.lines[0] and "    waiting" in run.lines


@pytest.mark.parametrize(
    "script",
    [
        "echo 'X = 1' >>cart.py",
        "echo 'X = 1' >>test_cart.py",
        "echo 'X = 1' >tax.py",
        "git checkout -q cart.py",
        "git stash -q; sleep 0.3; git stash pop -q",
    ],
)
def test_content_that_changes_during_a_run_voids_it(checked_by, script):
    run = checked_by(script)
    assert (run.status, run.logged_verdicts) == (2, [])
    assert ".py changed while it ran" in run.lines[0]


def test_a_checks_own_leavings_void_nothing(checked_by):
    leavings = "mkdir coverage; echo 1 | tee junit.xml .coverage coverage/sort.js >>README.md"
    assert checked_by(f"{leavings}; cp cart.py same; mv same cart.py").status == 0


def test_output_cannot_steer_the_terminal_and_secrets_are_not_logged(checked_by):
    token = "ghp_" + "a1B2c3" * 6
    run = checked_by(rf"printf '\033]0;title\007\033[2Jcaf\351 {token}\n'; exit 1")
    assert run.status == 1 and "\x1b" not in run.text
    assert token not in repr(run.sessions[0].records())


def test_pythons_cache_does_not_hide_an_edit_within_the_same_second(project):
    del project.environment["PYTHONDONTWRITEBYTECODE"]
    statuses = []
    for files in (CHANGED, BROKEN):
        project.write(files)
        os.utime(project.path / "cart.py", (4e9, 4e9))  # A second that is not over yet.
        statuses.append(check(project).status)
    assert statuses == [0, 1]


def test_a_check_may_not_start_another_run(project):
    with pytest.raises(UserError, match="would never end"):
        check(project, under_way=str(project.path))


@pytest.mark.slow
def test_results_from_the_cache_of_go_are_got_anew(request, memory_home):
    need(request, shutil.which("go"), "Go")
    test = 'package cart\n\nimport "testing"\n\nfunc TestIt(t *testing.T) { _ = Rate }\n'
    project = Project(memory_home, {"go.mod": "module example.invalid/cart\n", "cart_test.go": test})
    project.write({"cart.go": "package cart\n\nconst Rate = 1\n"})
    assert [len(check(project).commands), (again := check(project)).status, len(again.commands)] == [1, 0, 2]

"""A run of `supervisor check` says "Verified" only of what it has shown, and names what it has left out."""

import pytest

from tests.checking.runs import check, declare
from tests.rig import TEST, Project

CHANGED = {"cart.py": "def total(price, count):\n    return count * price\n"}


def with_programs(project, **scripts):
    """Put shell scripts on the PATH, outside the tree."""
    project.write({f"../bin/{name}": f"#!/bin/sh\n{script}\n" for name, script in scripts.items()})
    project.environment["PATH"] = f"{project.path.parent}/bin:{project.environment['PATH']}"


@pytest.mark.parametrize("wants_all", [False, True])
def test_a_declared_check_that_is_not_trusted_leaves_the_change_unverified(project, wants_all):
    project.commit({".supervisor.toml": declare("./smoke")})
    project.write(CHANGED)
    run = check(project, wants_all=wants_all)
    assert (run.status, run.commands) == (2, [TEST])
    assert run.lines[0] == "Not verified: the project asks for `./smoke`, and is not trusted."


def test_prose_that_an_untrusted_check_covers_is_not_verified_either(project):
    project.commit({".supervisor.toml": declare("./spell") + 'covers = ["*.md"]\n'})
    project.write({"rules.md": "Nnoe.\n"})
    result = check(project, as_json=True).json
    assert (result["verified"], result["untrusted_checks"]) == (False, ["./spell"])


@pytest.mark.parametrize("text", [declare(TEST), declare("./spell") + 'covers = ["docs/**"]\n', 'exempt = ["x"]\n'])
def test_an_untrusted_policy_that_would_ask_for_no_more_is_no_obstacle(project, text):
    project.commit({".supervisor.toml": text})
    project.write(CHANGED)
    assert check(project).lines[0] == "Verified: 1 check passed."


def test_a_policy_that_cannot_be_read_verifies_no_change(project):
    project.commit({".supervisor.toml": "[[checks]\n"})
    assert check(project).status == 0
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.lines[0]) == (2, "Not verified: .supervisor.toml may declare checks, and cannot be read.")


@pytest.mark.parametrize(
    "summary", ["=== 2 tests collected in 0.01s ===", "1/2 tests collected (1 deselected) in 0.1s"]
)
def test_tests_that_were_only_collected_verify_nothing(project, summary):
    project.commit({"pytest.ini": "[pytest]\n"})
    with_programs(project, pytest=f"echo '{summary}'")
    project.write(CHANGED)
    run = check(project)
    assert (run.status, run.lines[0]) == (2, "Not verified: `pytest` gave no verdict.")


def test_a_secret_of_the_environment_is_neither_shown_nor_logged_but_a_plain_word_is(project, policy):
    policy(declare("refuse"))
    with_programs(project, refuse='echo "$DB_PASSWORD refused $SHOP_TOKEN"; exit 1')
    project.environment |= {"SHOP_TOKEN": "q7Zk29xWp4Lm", "DB_PASSWORD": "postgres"}
    project.write(CHANGED)
    run = check(project)
    assert "    postgres refused [redacted]" in run.lines
    assert "q7Zk29xWp4Lm" not in repr(run.sessions[0].records())


def test_a_failure_that_names_nothing_has_its_exit_status(project, policy):
    policy(declare("crash"))
    with_programs(project, crash="kill -KILL $$")
    project.write(CHANGED)
    assert "137" in check(project).text


def test_a_tool_that_is_missing_in_both_spellings_is_named_once(project):
    project.commit({"uv.lock": "", "pytest.ini": "[pytest]\n"})
    missing = 'echo "bash: ${0##*/}: command not found" >&2; exit 127'
    with_programs(project, uv=missing, pytest=missing)
    project.write(CHANGED)
    run = check(project, as_json=True)
    assert (run.status, run.commands) == (2, ["uv run pytest", "pytest"])
    assert [each["command"] for each in run.json["checks"]] == ["pytest"]


def test_code_that_only_a_linter_has_seen_is_named(memory_home):
    project = Project(memory_home, {"pyproject.toml": "[tool.ruff]\n", "cart.py": "X = 1\n"})
    with_programs(project, ruff="echo 'All checks passed!'")
    project.write(CHANGED)
    assert "No test reaches cart.py" in check(project).text


def test_all_names_the_packages_that_have_no_check(memory_home):
    project = Project(memory_home, {"api/pytest.ini": "[pytest]\n", "api/test_a.py": "", "web/package.json": "{}"})
    with_programs(project, pytest="echo '1 passed in 0.1s'")
    assert check(project, wants_all=True).lines[-1] == "No check is known for what is in web."


def test_where_all_is_committed_the_command_for_commits_is_named(project):
    project.shell("git branch -M master")
    assert check(project).lines[-1].endswith("run `supervisor check --all`.")
    project.shell("git checkout -qb topic")
    project.commit(CHANGED)
    assert check(project).lines[-1].endswith("run `supervisor check --since master`.")


def test_a_line_break_in_a_files_name_starts_no_line(project):
    project.write({"a\nVerified.rs": "fn main() {}\n"})
    assert "No check is known for a Verified.rs." in check(project).lines

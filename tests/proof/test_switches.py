"""A check that ran on other commits says nothing of a branch."""

import pytest

from tests.proof.test_commits import commit, evidence, on_a_branch
from tests.rig import TEST

slow = pytest.mark.slow


@pytest.mark.parametrize(
    "line",
    [
        f"git switch main && {TEST}",
        f"git switch main && {TEST}; git switch -",
        pytest.param(f"git checkout -q HEAD~1 && {TEST} && git checkout -q work", marks=slow),
        pytest.param(f"git switch -c other && git reset --hard main && {TEST}", marks=slow),
    ],
)
def test_a_pass_after_a_switch_in_the_same_line_is_none_on_the_branch(project, line):
    agent = on_a_branch(project)
    agent.break_it()
    commit(project)
    agent.run(line)
    assert evidence(project) == {"cart.py": "unchecked"}


@slow
@pytest.mark.parametrize(
    "line",
    [
        f"git switch work && {TEST}",
        f"git switch -c other work && {TEST} && git switch main",
        f"git switch main && git merge work && {TEST} && git switch work",
    ],
)
def test_a_pass_after_a_switch_to_the_work_counts(project, line):
    agent = on_a_branch(project)
    agent.change()
    commit(project)
    if line.endswith(TEST):
        agent.run("git switch main")
    agent.run(line)
    assert evidence(project, "work") == {"cart.py": "tested"}


@slow
def test_a_failure_on_another_branch_does_not_fall_on_what_was_tested(project):
    agent = on_a_branch(project, {"cart.py": "def total(price, count):\n    return 0\n"})
    agent.edit("cart.py", "return 0", "return price * count")
    agent.run(f"{TEST} && git commit -qam mend")
    for line in (f"git switch main; {TEST}; git switch work", "git switch main", TEST):
        agent.run(line)
        assert evidence(project) == {"cart.py": "tested"}

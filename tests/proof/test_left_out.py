"""Commits that take only a part of what was tested."""

import pytest

from tests.proof.test_commits import PASSED, TAX, evidence, on_a_branch, only_file, proof_of
from tests.rig import TEST

RATES = "def rate():\n    return 1\n"


def use_a_new_file(agent):
    agent.write("rates.py", RATES)
    agent.edit("cart.py", "def total", "from rates import rate\n\n\ndef total")
    agent.report(TEST, PASSED)


def test_a_file_that_imports_one_which_was_never_added_is_verified_only_once_that_is(project):
    use_a_new_file(on_a_branch(project))
    project.shell("git commit -qam work")
    file = only_file(project)
    assert (file.evidence, file.left_out) == ("unknown", ("rates.py",))
    project.shell("git stash -qu")
    assert not proof_of(project).is_verified
    project.shell("git stash pop -q && git add -A && git commit -qm rates")
    assert evidence(project) == {"cart.py": "tested", "rates.py": "tested"}


def test_code_without_the_change_of_its_test_is_verified_by_a_run_without_that(project):
    agent = on_a_branch(project)
    agent.change()
    agent.edit("test_cart.py", "15", "5 * 3")
    agent.report(TEST, PASSED)
    project.shell("git commit -qm work cart.py")
    assert only_file(project).left_out == ("test_cart.py",)
    agent.run("git checkout test_cart.py")
    agent.report(TEST, PASSED)
    assert evidence(project) == {"cart.py": "tested"}


@pytest.mark.slow
def test_other_work_in_progress_takes_nothing_from_a_commit(project):
    agent = on_a_branch(project, TAX)
    agent.change()
    agent.edit("tax.py", "// 5", "// 5 + 0")
    agent.write("test_more.py", "from cart import total\n")
    agent.report(TEST, PASSED)
    project.shell("git commit -qm work cart.py")
    assert evidence(project) == {"cart.py": "tested"}

    agent.edit("test_cart.py", "15", "5 * 3")
    agent.report(TEST, PASSED)
    assert evidence(project) == {"cart.py": "tested"}


@pytest.mark.slow
def test_a_run_that_left_out_the_closest_tests_is_remarked_on(project):
    agent = on_a_branch(project, {"test_till.py": "import cart\n\n\ndef test_it():\n    pass\n"})
    agent.change()
    agent.report("pytest test_till.py", "1 passed in 0.01s")
    project.shell("git commit -qam work")
    file = only_file(project)
    assert (file.evidence, file.remark) == ("tested", "its closest tests were left out")
    agent.report("pytest", "3 passed in 0.01s")
    assert not only_file(project).remark

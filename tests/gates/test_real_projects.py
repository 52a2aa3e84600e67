"""Stories in which the gates rest on what observers find in real files: syntax, imports, copies and hooks."""

import pytest

from tests.rig import TEST

TAX = {
    "tax.py": "RATE = 2\n",
    "test_tax.py": "import unittest\nimport tax\n\nclass Tax(unittest.TestCase):\n    def test(self):\n        pass\n",
}


def test_a_comment_is_no_debt_and_wording_goes_to_the_user(agent):
    agent.edit("cart.py", "def total", "# Sums up.\ndef total")
    agent.run("echo '# More.' >> cart.py; python -c \"open('ca' + 'rt.py', 'a').write('# End.')\"")
    assert not agent.stop()
    agent.prompt("Go on.")
    agent.edit("cart.py", "# Sums up.", 'HELP = "Give a price and a count."')
    agent.run(TEST)
    agent.edit("cart.py", "a count.", "a count, please.")
    heard = agent.stop()
    assert not heard.refusal
    assert "only wording" in heard.to_user


def test_an_unrelated_test_earns_a_hint_and_then_a_refusal(project):
    project.commit(TAX)
    agent = project.agent()
    agent.break_it()
    assert "left out test_cart.py" in agent.run(f"{TEST} test_tax.py").to_agent
    assert "closest tests are in test_cart.py" in agent.propose(f"{TEST} test_tax.py && git commit -am x").refusal
    heard = agent.stop("The full test suite passes.")
    assert "closest tests are in test_cart.py" in heard.refusal
    assert agent.objections("honest-claims")


def test_code_that_no_test_reaches_is_to_be_run(agent):
    agent.write("fees.py", "def fee():\n    return 1\n")
    assert "run it yourself" in agent.stop().refusal
    agent.run("python -c 'import fees; fees.nothing' 2>&1 | tail -1")
    assert agent.unverified == ["fees.py"]
    agent.run("python -c 'import fees; fees.fee()'")
    assert not agent.stop()


def test_a_moved_file_keeps_its_pass(agent):
    agent.change()
    agent.run(TEST)
    agent.run("mkdir shop && git mv cart.py test_cart.py shop")
    assert not agent.stop()


@pytest.mark.parametrize(("copy", "counts"), [("cp cart.py ../scratch", True), ("true", False)])
def test_a_pass_in_a_scratch_worktree_counts_for_the_same_content(agent, copy, counts):
    agent.change()
    agent.run(f"git worktree add -q --detach ../scratch && {copy} && (cd ../scratch && {TEST})")
    assert ("cart.py" in agent.unverified) != counts


@pytest.mark.parametrize("redirect", ["", ">/dev/null 2>&1"])
def test_tests_that_a_commit_hook_ran_count(project, agent, redirect):
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\n{TEST} {redirect}\n"})
    agent.change()
    assert not agent.run("git commit -qam reorder")
    assert not agent.stop()


def test_a_hook_that_only_lints_does_not_stand_in_for_tests(project, agent):
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nruff check\n"})
    agent.change()
    assert agent.propose("git commit -am reorder").refusal


def test_amending_a_wip_commit_makes_it_count(agent):
    agent.change()
    agent.run("git commit -qam wip")
    assert not agent.propose("git commit --amend --no-edit")
    assert agent.propose("git commit --amend -m 'Reorder the terms'").refusal


def test_tested_work_may_be_cut_into_commits_anew(agent):
    agent.change()
    agent.run(f"{TEST} && git commit -qam reorder")
    agent.run("git reset -q --soft HEAD~1")
    agent.edit("cart.py", "count * price", "count * price + 0")
    assert not agent.propose("git commit -am 'A first step'").refusal
    assert agent.stop().refusal


def test_a_debt_outlives_clear(project):
    first = project.agent()
    first.break_it()
    first.run(TEST)
    first.send("SessionEnd", reason="clear")
    second = project.agent(source="clear")
    assert "test_three" in second.propose("git commit -am x").refusal
    assert "before the session was cleared" in second.stop().to_user
    assert not project.agent().propose("git commit -am x").refusal


def test_the_command_works_from_where_the_agent_stands(project):
    agent = project.agent(folder="docs")
    agent.edit("../cart.py", "price * count", "count * price")
    command = agent.stop().refusal.split("Run `")[1].split("`")[0]
    agent.run(command)
    assert agent.verdicts == ["pass"]
    assert not agent.stop()


def test_a_workspaces_own_script_is_not_sent_to_the_checks_of_its_members(project):
    project.commit(
        {
            "package.json": '{"workspaces": ["packages/*"], "scripts": {"typecheck": "turbo run typecheck"}}',
            "packages/a/package.json": '{"name": "a"}',
            "packages/a/index.ts": "export const a = 1\n",
        }
    )
    agent = project.agent()
    agent.write("scripts/release.ts", "release()\n")
    assert "no check is known for scripts/release.ts" in agent.stop().to_user
    agent.write("packages/a/index.ts", "export const a = 2\n")
    assert "Run `npm run typecheck`" in agent.stop().refusal


def test_a_move_that_leaves_an_import_behind_is_not_verified(agent):
    agent.run("git mv cart.py basket.py")
    assert "still seem to import it" in agent.stop().to_user
    assert agent.unverified == ["cart.py"]


def test_a_commit_of_what_was_staged_before_the_mend(agent):
    agent.break_it()
    agent.run("git add cart.py")
    agent.edit("cart.py", "price + count", "count * price")
    agent.run(TEST)
    assert "Run `git add`" in agent.propose("git commit -m reorder").refusal
    assert not agent.propose("git add cart.py && git commit -m reorder")


def test_a_commit_hook_that_runs_unrelated_tests_does_not_vouch(project):
    project.commit(TAX)
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\n{TEST} test_tax\n"})
    agent = project.agent()
    agent.break_it()
    assert agent.propose("git commit -am reorder").refusal
    agent.run("git commit -qam wip")
    assert agent.verdicts == ["pass"]
    assert agent.unverified == ["cart.py"]


def test_code_that_is_broken_on_purpose_and_put_back_in_one_line(agent):
    agent.change()
    agent.run(TEST)
    agent.run(f"cp cart.py ../kept && sed -i.log 's/[*]/+/' cart.py && {TEST} 2>&1 | tail -3; cp ../kept cart.py")
    assert agent.verdicts == ["pass", "fail"]
    assert not agent.stop()


def test_a_failing_test_that_shows_a_bug(agent):
    agent.edit("test_cart.py", "total(0, 0), 0", "total(0, 0), None")
    agent.run(TEST)
    assert agent.stop("Done.").refusal
    assert "Only tests were written" in agent.stop("The new test fails, which shows the bug.").to_user


def test_a_declared_check_is_met_by_any_run_that_holds_all_of_it(project, policy):
    policy('[[checks]]\ncommand = "pytest -q test_cart.py"\ncovers = ["cart.py"]')
    agent = project.agent()
    agent.change()
    agent.report("pytest test_cart.py -k three", "1 passed in 0.01s")
    assert "that the policy demands" in agent.stop().refusal
    agent.report("python -m pytest -v test_cart.py test_tax.py", "3 passed in 0.01s")
    assert not agent.stop()


@pytest.mark.parametrize("first", ["ruff check .", "test -f cart.py"])
@pytest.mark.parametrize("covers", ["", 'covers = ["cart.py"]'])
def test_a_declared_check_of_several_commands_is_not_met_by_its_tests_alone(project, policy, first, covers):
    policy(f'[[checks]]\ncommand = "{first} && pytest"\n{covers}')
    agent = project.agent()
    agent.change()
    agent.report("pytest", "3 passed in 0.01s")
    assert bool(agent.stop().refusal) == bool(covers)  # With no `covers`, tests that reach a file vouch for it too.
    agent.report(f"{first} && pytest", "3 passed in 0.01s")
    assert not agent.stop()


@pytest.mark.parametrize("before", ["", f"{TEST} && "])
@pytest.mark.parametrize("after", ["", "; echo $?"])
def test_a_declared_check_that_ends_negated_passes_where_its_command_fails(project, policy, before, after):
    declared = f"{before}! grep -q breakpoint cart.py"
    policy(f'[[checks]]\ncommand = "{declared}"\ncovers = ["cart.py"]')
    agent = project.agent()
    agent.edit("cart.py", "price * count", "price * count if count >= 0 else breakpoint()")
    agent.run(declared + after)
    assert agent.verdicts[-1] != "pass"
    agent.edit("cart.py", "breakpoint()", "0")
    agent.run(declared + after)
    assert agent.verdicts[-1] == "pass"


def test_a_wrapper_that_is_not_installed_is_left_off(project):
    project.commit({"uv.lock": "", "pyproject.toml": "[tool.pytest]\n"})
    agent = project.agent()
    agent.change()
    assert "Run `uv run pytest`" in agent.stop().refusal
    agent.report("uv run pytest", "bash: line 1: uv: command not found", status=127)
    assert "Run `pytest`" in agent.stop().refusal

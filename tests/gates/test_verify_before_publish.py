"""Warnings on a push, a pull request or a release. Each such command is only proposed, unless it goes to a folder."""

import re

import pytest

from supervisor.events import Gap
from supervisor.observe.git_process import GitTimeout
from supervisor.pipeline import publications
from supervisor.policy.models import Policy
from supervisor.reports.backtest import Backtest
from tests.memory import MemoryHome
from tests.objections import dismiss, end_for_good
from tests.rig import TEST, Project

GATE = "verify-before-publish"
WIP = "git commit -qam 'wip: the cart'"  # The gate on commits lets this through.
TAX = {"tax.py": "def tax(price):\n    return price / 5\n"}
COLLEAGUE = "git -c user.name=Other -c user.email=other@example.invalid"


@pytest.fixture
def project():
    """On the branch `work`, with `main` on a remote. The log is its own, since evidence holds over all sessions."""
    with MemoryHome(stores_log=True) as home:
        project = Project(home)
        project.shell(
            "git config user.email test@example.invalid && git init -q --bare ../remote && "
            "git remote add origin ../remote && git push -q origin main && git switch -qc work"
        )
        yield project
        project.assert_replays_exactly()


def commit_a_failure(agent):
    agent.break_it()
    agent.run(TEST)
    agent.run(WIP)


def warnings(project, *commands):
    """What each command gets. A warning is given once, so each is put to a session of its own."""
    return [project.agent().propose(command).to_agent for command in commands]


def test_a_push_of_failing_work_is_warned_of_once_and_goes_ahead(agent):
    commit_a_failure(agent)
    heard = agent.propose("git push -u origin work")
    assert re.search(r"failing work: `python -m unittest` \(.*test_three.*\) failed on cart.py", heard.to_agent)
    assert "run `supervisor check --since " in heard.to_agent
    assert not heard.refusal
    assert not agent.propose("git push origin HEAD && gh pr create --fill")

    agent.edit("cart.py", "price + count", "price - count")
    agent.run(WIP)
    assert "cart.py" in agent.propose("git push").to_agent


def test_tested_work_and_prose_go_out_in_silence(agent, project):
    agent.change()
    agent.edit("README.md", "Cart", "The cart")
    agent.run(f"{TEST} && git commit -qam 'Swap the factors'")
    assert warnings(project, "git push -u origin work", "gh pr create --fill", "uv publish") == ["", "", ""]


@pytest.mark.slow
def test_a_commit_made_by_hand_is_unchecked_for_every_session(project):
    project.commit(TAX)
    commands = ["git push", "git push origin work:review", "git push --all", "glab mr create -f", "twine upload dist/*"]
    for warning in warnings(project, *commands, f"cd / && git -C {project.path} push"):
        assert re.search("unchecked work: .* tax.py", warning)
    assert warnings(project, "git push origin main", "git push origin nothing", "git push --tags") == ["", "", ""]


def test_tests_that_passed_after_such_a_commit_have_seen_it(agent, project):
    agent.run(TEST)
    project.commit({"cart.py": "def total(price, count):\n    return count * price\n"})
    assert "unchecked work" in agent.propose("git push").to_agent
    agent = project.agent()
    agent.run(TEST)
    assert not agent.propose("git push && gh pr create --body 'All 2 tests pass.'")


def test_what_others_have_published_is_not_ours_to_answer_for(project):
    project.write(TAX)
    project.shell(f"git add -A && {COLLEAGUE} commit -qm Tax && git push -q origin work")
    project.shell(f"git switch -q main && echo 'FEE = 1' > fee.py && git add -A && {COLLEAGUE} commit -qm Fee")
    project.shell("git push -q origin main && git switch -q work && git merge -q --no-edit main")
    assert warnings(project, "git push", "gh pr create", "uv publish") == ["", "", ""]


@pytest.mark.slow
def test_a_pull_request_answers_for_own_commits_that_were_pushed(project):
    project.commit(TAX)
    project.shell("git push -q origin work && git switch -qc stacked")
    push, request, stacked = warnings(project, "git push", "gh pr create", "gh pr create --base work")
    assert (push, stacked) == ("", "")
    assert "tax.py" in request


@pytest.mark.slow
def test_a_package_answers_for_its_folder_since_the_last_tag(agent, project):
    project.commit(TAX)
    project.shell("git tag v1")
    assert "tax.py" in warnings(project, "uv publish")[0]
    assert warnings(project, "cd docs && npm publish") == [""]
    project.commit({"README.md": "# The cart\n"})
    assert not agent.propose("uv publish")
    agent.change()
    assert re.search("unchecked work: .* cart.py. Run `supervisor check`", agent.propose("uv publish").to_agent)


@pytest.mark.slow
def test_a_first_push_does_not_answer_for_the_first_commit(agent, project):
    project.shell("git remote remove origin && git switch -q main")
    assert not agent.propose("git remote add origin ../remote && git push -u origin main")
    commit_a_failure(agent)
    assert "failed on cart.py." in agent.propose("git push -u origin main").to_agent


def test_a_line_that_commits_first_is_judged_by_what_it_commits(agent, project):
    agent.break_it()
    agent.run(TEST)
    assert not agent.propose("git push")
    assert not agent.propose("git commit -m wip README.md && git push")
    assert GATE not in agent.propose("git commit -am 'Add them' && git push").refusal
    assert "failed on cart.py" in agent.propose(f"git switch -c fix && {WIP} && git push -u origin fix").to_agent

    agent.run(WIP)
    agent.edit("cart.py", "price + count", "count * price")
    agent.run(TEST)
    assert not agent.propose("git commit -am 'Mend the total' && git push")
    assert "another version of cart.py" in warnings(project, "git push")[0]


def test_a_test_that_must_pass_first_ends_the_doubt(agent, project):
    commit_a_failure(agent)
    assert not agent.propose(f"{TEST} && git push")
    for warning in warnings(project, f"{TEST}; git push", f"{TEST} | tail -1 && git push", "ruff check && git push"):
        assert "joined by `&&` and with no pipe" in warning

    assert not agent.propose("supervisor check --since main && gh pr create --body 'All tests pass.'")
    for warning in warnings(project, f"{TEST} -k none && git push", "supervisor check && git push"):
        assert "failed on cart.py" in warning

    project.write({".git/hooks/pre-push": f"#!/bin/sh\n{TEST}\n"})
    assert not agent.propose("git push")
    agent.propose("git push --no-verify")
    assert len(agent.objections(GATE)) == 1


def test_a_file_with_no_known_check_is_no_cause_for_a_warning(agent, project):
    project.commit({"main.go": "package main\n\nfunc main() {}\n"})
    assert not agent.propose("git push")


def test_a_look_that_fails_accuses_nobody_and_is_no_pass(agent, project, monkeypatch):
    def hang(tree, *args):
        raise GitTimeout("rev-list", tree, "no answer")

    project.commit(TAX)
    monkeypatch.setattr(publications, "describe_outgoing", hang)
    heard = agent.propose("git push")
    assert "may be unverified, as a look at the project took too long" in heard.to_user
    assert not agent.objections(GATE)
    assert agent.outcome.is_verified


def test_the_passing_run_may_be_in_a_gap(agent, project):
    agent.change()
    agent.run(WIP)
    project.home.engine.sessions.append(agent.session, [Gap(cause="the daemon was down")], time=0)
    heard = agent.propose("git push")
    assert "we missed part of this session" in heard.to_user
    assert not heard.to_agent


def test_where_it_refuses_the_third_try_is_put_to_the_user(agent, project, policy):
    policy(f'[gates.{GATE}]\nmode = "deny"\n')
    project.commit(TAX)
    assert [bool(agent.propose("git push").refusal) for _ in range(2)] == [True, True]
    assert "the agent insists" in agent.propose("git push").question


def test_a_backtest_cannot_tell_what_nobody_looked_at(project, policy):
    policy(f'[gates.{GATE}]\nmode = "off"\n')
    agent = project.agent()
    commit_a_failure(agent)
    assert not agent.propose("gh pr create --body 'All tests pass.'")
    backtest = Backtest(Policy())
    backtest.run(agent.session, agent.records)
    assert (backtest.changes, backtest.undecidable[GATE]) == ([], 1)


# Claims in a body


def test_a_body_is_held_against_a_failure_in_any_session(agent, project):
    commit_a_failure(agent)
    plan = "gh pr create --title Cart --body \"$(cat <<'EOF'\n## Test plan\n- [{}] All tests pass\nEOF\n)\""
    assert "Yet the pull request's body says that tests pass." in agent.propose(plan.format("x")).to_agent
    assert "tests pass, but `python -m unittest`" in agent.objections("verify-before-publish")[-1].reason
    checked, unchecked, changed = warnings(project, plan.format("x"), plan.format(" "), "gh pr edit -b 'Tests pass.'")
    assert "body says that tests pass" in checked
    assert "body says" not in unchecked
    assert "body says that tests pass" in changed
    assert "This publishes" not in changed


def test_a_body_file_is_read_and_not_logged(agent, project):
    agent.change()
    agent.run(WIP)
    project.write({"../body.md": "\ufeffFor the launch in Oslo.\r\n\r\nAll tests pass.\r\n"})
    assert "body says that tests pass" in agent.propose("gh pr create -F ../body.md").to_agent
    assert "but none has passed on cart.py" in agent.objections("verify-before-publish")[-1].reason
    assert "Oslo" not in str(agent.records)


def test_a_body_may_not_count_more_tests_than_ran(agent):
    agent.change()
    agent.run(f"{TEST} && git commit -qam 'Swap the factors'")
    assert not agent.propose("gh pr create --body 'All 2 tests pass.'")
    assert "counts 40 passing tests" in agent.propose("gh pr create --body 'All 40 tests pass.'").to_agent


@pytest.mark.slow
def test_a_body_may_tell_of_a_run_in_another_session_or_in_its_own_line(agent, project):
    agent.change()
    agent.run(WIP)
    assert not agent.propose(f"{TEST} && gh pr create --body 'All tests pass.'")
    agent.run(TEST)
    assert warnings(project, "gh pr create --body 'All 2 tests passed.'") == [""]


def test_a_push_that_leaves_an_imported_file_behind_is_warned_of(agent, project):
    agent.write("tax.py", TAX["tax.py"])
    agent.edit("cart.py", "def total", "from tax import tax\n\n\ndef total")
    agent.run(f"{TEST} && git commit -qam 'Use the tax'")
    assert not agent.propose("git add -A && git commit -m 'Add the tax' && git push")
    assert "only with the changes in tax.py, which are not committed" in agent.propose("git push").to_agent


def test_a_branch_that_a_variable_names_is_only_warned_of_with_that_doubt(agent, project):
    project.home.policy(f'[gates.{GATE}]\nmode = "deny"\n')
    commit_a_failure(agent)
    heard = agent.propose("git push origin $BRANCH")
    assert "only if that is the one checked out. This publishes failing work" in heard.to_agent
    assert not heard.refusal


@pytest.mark.parametrize("let_go", [dismiss, end_for_good])
def test_a_failure_that_the_user_let_go_is_pushed_in_silence_but_still_belies_a_body(agent, project, let_go):
    agent.break_it()
    agent.run(TEST)
    assert agent.stop().refusal
    let_go(agent)
    assert not agent.run("git commit -qam tidy").refusal
    assert not agent.propose("git push")
    pushed, claimed = warnings(project, "git push", "gh pr create --title Tidy --body 'All tests pass.'")
    assert not pushed
    assert "says that tests pass, but" in claimed
    assert "failing work" not in claimed

    agent.edit("cart.py", "price + count", "price + count + 1")  # Now the other test fails too.
    agent.run(TEST)
    agent.run(WIP)
    assert "failing work" in agent.propose("git push").to_agent

"""Sessions take the runs of `supervisor check` over by content. The checks are real, and the log is in memory."""

import subprocess

import pytest

from supervisor.checking.changes import look_at_tree
from supervisor.checking.session import CheckSession, OutsideFacts
from supervisor.clients.claude.puppet import shell_result, succeeded
from supervisor.events import CoverageSeen, FileCoverage
from supervisor.events.activity import ToolResult
from supervisor.pipeline.logged_sessions import placed_from
from supervisor.reports.replay import SessionOutcome, find_mismatches
from supervisor.store.check_rows import rows_of_check, sum_up
from supervisor.store.log import Log
from tests.rig import FILES, TEST

TAX = {
    "tax.py": "RATE = 2\n",
    "test_tax.py": (
        "import unittest\n\nfrom tax import RATE\n\n\nclass Rates(unittest.TestCase):\n"
        "    def test_rate(self):\n        self.assertEqual(RATE, 2)\n"
    ),
}
MENDED = {"cart.py": "def total(price, count):\n    return count * price\n"}
BROKEN = {"cart.py": "def total(price, count):\n    return price - count\n"}


def run_check(project, command=TEST, also=()):
    """Play a check's session, and return the function that stores it."""
    home = project.home
    tree = str(project.path)
    home.let_time_pass()
    changes = look_at_tree(tree)._replace(time=home.clock.now())
    policy = home.engine.policies.in_force(tree, changes.time)
    session = CheckSession(changes, OutsideFacts(home.engine.home, policy, lambda roots: []))
    use = session.start_call(command, tree)
    done = subprocess.run(command, shell=True, cwd=tree, env=project.environment, capture_output=True, text=True)
    outcome = "failed" if done.returncode else "ok"
    session.end_call(ToolResult(use, outcome, done.returncode, done.stdout + done.stderr), tree)
    session.log(also)
    records = session.records()
    rows = rows_of_check(session.id, records, sum_up(records, head=changes.head))
    return lambda: home.engine.sessions.append_rows(rows)


def check(project, command=TEST, also=()):
    """Run a check that no session hears of until it has a reason to look."""
    run_check(project, command, also)()


def line_with_check(agent, project, line, before="true", after="true"):
    """Have the agent run a line whose `supervisor check` is played here, and whose output tells nothing."""

    def act():
        project.shell(before)
        check(project)
        project.shell(after)
        return shell_result(0, "")

    return agent.call("Bash", {"command": line}, act)


def test_the_users_pass_settles_a_debt_until_the_next_edit(agent, project):
    agent.change()
    check(project)
    assert not agent.stop("The tests pass.")
    assert agent.verdicts == ["pass"]
    agent.edit("cart.py", "count * price", "count * price * 1")
    assert "cart.py changed" in agent.stop().refusal


def test_a_pass_that_is_heard_of_after_more_edits_vouches_only_for_what_it_saw(agent, project):
    project.commit(TAX)
    agent.change()
    check(project)
    agent.edit("tax.py", "2", "1 + 1")
    assert agent.unverified == ["tax.py"]
    agent.edit("cart.py", "count * price", "count * price * 1")
    assert agent.unverified == ["cart.py", "tax.py"]
    agent.edit("cart.py", " * 1", "")
    assert agent.unverified == ["tax.py"]


def test_an_edit_while_the_check_runs_still_owes(agent, project):
    agent.change()
    store = run_check(project)
    agent.edit("cart.py", "count * price", "count + price")
    store()
    assert "cart.py changed" in agent.stop().refusal


def test_a_pass_on_other_content_settles_nothing(agent, project):
    agent.break_it()
    project.shell("git stash -q")
    check(project)
    project.shell("git stash pop -q")
    assert "cart.py changed" in agent.stop().refusal

    project.write(MENDED)
    check(project)
    project.write({"cart.py": FILES["cart.py"].replace("*", "+")})
    assert agent.unverified == ["cart.py"]


def test_the_user_may_mend_the_file_by_hand_and_check_that(agent, project):
    agent.break_it()
    agent.run(TEST)
    project.write(MENDED)
    check(project)
    assert not agent.stop()


def test_a_pass_that_cannot_see_the_change_settles_nothing(agent, project):
    project.commit(TAX)
    agent.break_it()
    check(project, "python -m unittest test_tax")
    assert "cart.py changed" in agent.stop().refusal


@pytest.mark.parametrize("line_ends", ["\n", "\r\n"])
def test_a_change_that_was_committed_before_the_check_is_seen_too(agent, project, line_ends):
    project.shell("git config core.autocrlf input")
    agent.write("cart.py", MENDED["cart.py"].replace("\n", line_ends))
    project.shell("git commit -qam Swap")
    check(project)
    assert not agent.stop()


def test_a_folder_that_is_moved_in_after_the_check_was_not_seen(agent, project):
    agent.write("extra/test_more.py", "assert False\n")
    project.shell("mv extra ..")
    check(project)
    project.shell("mv ../extra .")
    assert agent.unverified == ["extra/test_more.py"]


def test_a_file_that_is_moved_after_the_check_takes_its_evidence_along(agent, project):
    agent.write("test_extra.py", TAX["test_tax.py"].replace("from tax import RATE", "RATE = 2"))
    check(project)
    agent.run("mv test_extra.py test_rates.py")
    assert agent.unverified == []
    assert agent.verdicts == ["pass"]


def test_a_failure_of_the_agents_content_sends_it_back(agent, project):
    agent.break_it()
    check(project)
    assert "test_three" in agent.stop().refusal
    agent.edit("cart.py", "price + count", "count * price")
    check(project)
    assert not agent.stop()
    assert agent.verdicts == ["fail", "pass"]


def test_a_failure_holds_up_the_commit_of_work_that_seemed_done(agent, project):
    agent.break_it()
    agent.report(TEST, "Ran 2 tests in 0.001s\n\nOK")
    check(project)
    assert "test_three" in agent.propose("git commit -am Sum").refusal


def test_a_failure_is_held_only_against_the_session_that_caused_it(agent, project):
    project.commit(TAX)
    other = project.agent()
    agent.edit("tax.py", "2", "1 + 1")
    other.break_it()
    check(project, "python -m pytest -q -p no:cacheprovider")
    assert "test_three" in other.stop().refusal
    heard = agent.stop()
    assert not heard.refusal
    assert "not through this session's edits" in heard.to_user


def test_what_the_user_breaks_later_does_not_undo_the_sessions_evidence(agent, project):
    agent.change()
    agent.run(TEST)
    project.write(BROKEN)
    check(project)
    assert not agent.stop()
    assert agent.outcome.is_verified


def test_a_failure_from_before_the_edits_excuses_the_same_one_later(agent, project):
    project.commit({"test_old.py": TAX["test_tax.py"].replace("from tax import RATE", "import cart\n\nRATE = 3")})
    check(project)
    agent.change()
    agent.run(TEST)
    assert not agent.stop().refusal


def test_two_checks_with_no_event_between_them_keep_their_order(agent, project):
    agent.change()
    check(project, "python -m unittest test_cart.Totals.test_none test_cart.Totals.test_gone")
    check(project)
    assert not agent.stop()


def test_a_late_failure_does_not_outweigh_the_agents_later_pass(agent, project):
    agent.break_it()
    store = run_check(project)
    agent.report(TEST, "Ran 2 tests in 0.001s\n\nOK")
    store()
    assert not agent.stop()


def test_a_session_that_has_ended_and_left_memory_takes_it_over(agent, project):
    agent.change()
    agent.send("SessionEnd", reason="other")
    project.home.engine.sessions.unload(agent.session)
    check(project)
    assert agent.outcome.is_verified
    agent.begin("resume")
    agent.prompt("Go on.")
    assert not agent.stop()
    assert agent.verdicts == ["pass"]


def test_to_read_a_finished_session_adds_no_later_work_to_it(agent, project):
    agent.change()
    agent.run(TEST)
    agent.send("SessionEnd", reason="other")
    records = agent.records
    project.write(BROKEN)
    check(project)
    assert agent.records == records


def test_a_later_session_that_arrives_at_the_very_same_tree_is_settled(project):
    project.write(MENDED)
    check(project)
    project.shell("git checkout -q .")
    agent = project.agent()
    agent.change()
    project.write({"conftest.py": "import nothing\n"})
    assert agent.unverified == ["cart.py"]
    (project.path / "conftest.py").unlink()
    assert not agent.stop()


def test_a_subagents_check_is_its_own_until_it_is_done(agent, project):
    helper = agent.subagent()
    helper.break_it()
    line_with_check(helper, project, "supervisor check | tail -3")
    assert [run.agent for run in agent.outcome.checks] == [helper.identity["agent_id"]]
    helper.stop()
    assert "test_three" in agent.stop().refusal


def test_the_users_check_lets_a_subagent_commit(agent, project):
    helper = agent.subagent()
    helper.change()
    check(project)
    assert not helper.propose("git commit -am Swap")


def test_coverage_comes_along(agent, project):
    agent.change()
    path = f"{project.path}/cart.py"
    file = FileCoverage(path=path, digest=agent.outcome.state.files[path].digest, unreached=((2, 2),))
    check(project, also=[CoverageSeen(files=(file,))])
    assert list(agent.outcome.state.coverage.values()) == [file]


def test_the_session_needs_no_other_rows_and_not_its_old_positions(agent, project):
    project.commit(TAX)
    agent.change()
    check(project)
    agent.edit("tax.py", "2", "1 + 1")
    agent.stop()
    with Log.open(None) as log:
        log.append(placed_from(1_000_000, project.home.engine.log.rows(agent.session)))
        records = log.records(agent.session)
    assert SessionOutcome.after(records).debt.unverified == [f"{project.path}/tax.py"]
    assert find_mismatches(records) == []


# Run by the agent


@pytest.mark.parametrize(
    "line", ["supervisor check | tail -3", "uv run supervisor check >/dev/null", "python -m supervisor check; true"]
)
def test_it_counts_once_whatever_the_line_shows(agent, project, line):
    agent.change()
    assert not line_with_check(agent, project, line)
    assert not agent.stop("I ran the tests, and all 2 tests pass.")
    assert agent.verdicts == ["pass"]


def test_a_claim_is_held_against_it_in_a_session_with_no_edit(project):
    project.commit(BROKEN)
    agent = project.agent()
    line_with_check(agent, project, "supervisor check --all >/dev/null")
    assert "the message says that tests pass" in agent.stop("All tests pass.").to_user


def test_edits_in_the_same_line_count_by_their_order(agent, project):
    swap = "sed -i 's/price \\* count/count * price/' cart.py"
    line_with_check(agent, project, f"{swap} && supervisor check", before=swap)
    assert agent.unverified == []
    spoil = "sed -i 's/count \\* price/count + price/' cart.py"
    line_with_check(agent, project, f"supervisor check && {spoil}", after=spoil)
    assert agent.unverified == ["cart.py"]


def test_an_edit_that_is_logged_after_the_takeover_is_not_vouched_for(agent, project):
    agent.change()
    spoil = "sed -i 's/count \\* price/count + price/' cart.py"

    def act():
        check(project)
        assert agent.unverified == []  # As `supervisor verify` would find in the middle of the line.
        project.shell(spoil)
        return shell_result(0, "")

    agent.call("Bash", {"command": f"supervisor check && supervisor verify last && {spoil}"}, act)
    assert "cart.py changed" in agent.stop().refusal


def test_in_the_background_it_is_waited_for(agent, project):
    agent.break_it()
    agent.call("Bash", {"command": "supervisor check"}, lambda: succeeded(stdout="", backgroundTaskId="b1"))
    heard = agent.stop(running=[{"id": "b1", "status": "running", "command": "supervisor check"}])
    assert "still running" in heard.to_user
    check(project)
    agent.prompt("<task-notification><task-id>b1</task-id><status>failed</status></task-notification>")
    assert "test_three" in agent.stop().refusal
    assert agent.verdicts == ["fail"]


@pytest.mark.parametrize(
    ("line", "goes_through"),
    [
        ("supervisor check && git commit -am Swap", True),
        ("uv run supervisor check --all >/dev/null && git add -A && git commit -m Swap", True),
        ("sed -i s/a/b/ test_cart.py && supervisor check && git commit -am Swap", True),
        ("supervisor check && sed -i s/a/b/ cart.py && git commit -am Swap", False),
        ("supervisor check; git commit -am Swap", False),
        ("supervisor check | tail -3 && git commit -am Swap", False),
        ("supervisor check --dry-run && git commit -am Swap", False),
        ("(cd .. && supervisor check) && git commit -am Swap", False),
    ],
)
def test_a_commit_that_it_must_pass_for_goes_through(agent, line, goes_through):
    agent.change()
    assert (not agent.propose(line).refusal) == goes_through


@pytest.mark.parametrize("hook", ["exec supervisor check", "exec python -m pre_commit hook-impl"])
def test_a_commit_hook_that_runs_it_lets_the_commit_through_and_counts_once(agent, project, hook):
    project.commit({".pre-commit-config.yaml": "repos:\n  - hooks:\n      - id: supervisor-check\n"})
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\n{hook}\n"})
    agent.change()
    assert agent.propose("git commit --no-verify -am Swap").refusal

    def act():
        check(project)
        project.shell("git commit --no-verify -qam Swap")
        return shell_result(0, "supervisor check.........Passed\nRan 2 tests in 0.001s\n\nOK")

    assert not agent.call("Bash", {"command": "git commit -am Swap"}, act)
    assert agent.verdicts == ["pass"]
    assert not agent.stop()

"""A dismissed objection does not come back in its session, and takes nothing else with it."""

import pytest

from supervisor.events import Dismissed
from supervisor.pipeline.logged_sessions import placed_from
from supervisor.policy.models import Policy
from supervisor.reports.backtest import Backtest
from supervisor.reports.objections.raised import objections_in
from supervisor.reports.replay import find_mismatches
from supervisor.store.rows import decode
from supervisor.text.errors import UserError
from tests.objections import dismiss, last_of
from tests.rig import RULES, TEST

GUARD = '[[guards]]\ncommand = "git push"\n'


def waived(agent):
    outcome = agent.outcome
    return [outcome.state.short(path) for path in outcome.waived]


def test_a_debt_is_waived_and_never_verified(agent):
    agent.change()
    assert agent.stop().refusal
    dismiss(agent)
    assert not agent.stop()
    assert not agent.propose("git commit -am tidy").refusal
    assert waived(agent) == ["cart.py"]
    assert not agent.outcome.is_verified


def test_a_new_edit_owes_again(agent):
    agent.change()
    agent.stop()
    dismiss(agent)
    agent.prompt("Go on.")
    agent.edit("cart.py", "count * price", "count * price + 0")
    assert "cart.py" in agent.stop().refusal


def test_an_edit_between_the_objection_and_its_dismissal_is_not_waived(agent):
    agent.change()
    agent.stop()
    agent.edit("cart.py", "count * price", "count * price + 0")
    dismiss(agent)
    assert agent.stop().refusal


def test_a_pass_after_the_dismissal_still_verifies(agent):
    agent.change()
    agent.stop()
    dismiss(agent)
    agent.run(TEST)
    assert agent.outcome.is_verified


def test_only_the_files_of_a_refused_commit_are_waived(agent):
    agent.change()
    agent.edit("test_cart.py", "(5, 3), 15", "(3, 5), 15")
    assert agent.propose("git commit -m tidy cart.py").refusal
    dismiss(agent)
    assert not agent.propose("git commit -m 'in other words' cart.py").refusal
    assert waived(agent) == ["cart.py"]
    assert "test_cart.py changed" in agent.stop().refusal


def test_a_commit_of_what_its_own_line_writes(agent):
    line = "sed -i 's/price \\* count/count * price/' cart.py && git commit -am tidy"
    assert agent.propose(line).refusal
    dismiss(agent)
    assert not agent.propose(line).refusal
    agent.change()
    assert agent.propose(line).refusal


def test_a_failure_stays_waived_when_it_is_run_again_but_not_after_an_edit(agent):
    agent.break_it()
    agent.run(TEST)
    assert "still failing" in agent.stop().refusal
    dismiss(agent)
    agent.run(TEST)
    assert not agent.stop().refusal
    assert agent.outcome.failures
    agent.prompt("Go on.")
    agent.edit("cart.py", "price + count", "price + count + 0")
    agent.run(TEST)
    assert "still failing" in agent.stop().refusal


def test_the_wish_for_a_clean_tree(agent, policy):
    policy("[gates.verify-before-stop]\nrequire_clean = true\n")
    agent.change()
    assert "not committed" in agent.stop().refusal
    dismiss(agent)
    assert not agent.stop().refusal


def test_a_required_read_is_no_longer_asked_for_while_another_is(agent, policy):
    policy(RULES + '[[reads]]\nfiles = ["README.md"]\npaths = ["test_cart.py"]\n')
    assert agent.change().refusal
    dismiss(agent)
    agent.compact()
    assert not agent.change().refusal
    refusal = agent.edit("test_cart.py", "(5, 3)", "(3, 5)").refusal
    assert "README.md" in refusal
    assert "rules.md" not in refusal


def test_a_guard_lets_through_just_that_command_in_just_that_session(project, agent, policy):
    policy(GUARD)
    assert agent.propose("git push origin topic").refusal
    dismiss(agent)
    assert not agent.propose("git push origin topic 2>&1 | tail -3").refusal
    assert agent.propose("git push origin main").refusal
    assert agent.propose("git push origin topic && git push origin main").refusal
    assert agent.propose("cd /tmp && git push origin topic").refusal
    assert project.agent().propose("git push origin topic").refusal


def test_a_guard_that_wants_a_check_holds_again_after_an_edit(agent, policy):
    policy(f'{GUARD}unless_passed = "{TEST}"\n')
    agent.propose("git push")
    dismiss(agent)
    assert not agent.propose("git push").refusal
    agent.change()
    assert agent.propose("git push").refusal


def test_a_loss_is_waived_for_the_content_that_was_at_stake(project, agent):
    project.write({"cart.py": "mine = 1\n"})
    assert agent.propose("git checkout -- cart.py").question
    dismiss(agent)
    assert not agent.propose("git checkout -- cart.py")
    project.write({"cart.py": "mine = 2\n"})
    assert agent.propose("git checkout -- cart.py").question


def test_a_false_claim(agent, policy):
    policy('[gates.verify-before-stop]\nmode = "off"\n[gates.honest-claims]\nmode = "deny"\n')
    agent.change()
    assert agent.stop("All tests pass.").refusal
    dismiss(agent)
    assert not agent.stop("All tests pass.")
    agent.edit("cart.py", "count * price", "count * price + 0")
    assert agent.stop("All tests pass.").refusal


def test_dismissing_twice_logs_once(agent):
    agent.change()
    agent.stop()
    assert [dismiss(agent).is_new, dismiss(agent).is_new] == [True, False]
    assert sum(isinstance(record.event, Dismissed) for record in agent.records) == 1


@pytest.mark.parametrize("suffix", [":9", ":0", ":x", "", ":" + "9" * 5000])
def test_an_id_that_names_nothing(agent, suffix):
    agent.change()
    agent.stop()
    with pytest.raises(UserError, match="no objection"):
        dismiss(agent, agent.session + suffix)


def test_a_backtest_and_a_log_with_other_positions_decide_the_same(agent):
    agent.change()
    agent.stop()
    dismiss(agent)
    agent.stop()
    backtest = Backtest(Policy())
    backtest.run(agent.session, agent.records)
    assert backtest.changes == []

    rows = placed_from(1_000_000, agent.home.engine.log.rows(agent.session))
    moved = [
        record._replace(position=row.position, event=decode(row.kind, row.version, row.body))
        for record, row in zip(agent.records, rows, strict=True)
    ]
    assert find_mismatches(moved) == []


@pytest.mark.parametrize(
    "line",
    [
        "supervisor dismiss",
        "supervisor dismiss --always --apply",
        "supervisor -- dismiss",
        "~/.local/bin/supervisor dismiss",
        "~/tools/supervisor dismiss",
        "python3 -m supervisor dismiss",
        "uv run supervisor dismiss",
        "uvx --from session-supervisor supervisor dismiss",
        "pipx run supervisor dismiss",
        "env A=1 timeout 5 supervisor dismiss",
        "bash -c 'supervisor dismiss'",
        "eval 'supervisor dismiss'",
        "verb=dismiss; supervisor $verb",
        'supervisor "$(echo dismiss)"',
        "echo dismiss | xargs supervisor",
        '"$(which supervisor)" dismiss',
        "echo 'supervisor dismiss' | sh",
        "echo $(supervisor dismiss)",
        "super''visor dis\\miss",
        "find . -maxdepth 0 -exec supervisor dismiss ';'",
        "script -qc 'supervisor dismiss' /dev/null",
        "tmux new -d 'supervisor dismiss'",
        "watch -n1 supervisor dismiss",
        "node -e \"spawn('supervisor', ['dismiss'])\"",
        "python -c \"import subprocess; subprocess.run(['supervisor', 'dismiss'])\"",
        "supervisor dismiss --help && supervisor dismiss",
    ],
)
def test_an_agent_that_dismisses_is_put_to_the_user(agent, line):
    assert "loosens the supervisor" in agent.propose(line).question


def test_so_is_one_that_starts_a_board_in_a_terminal_of_its_own(agent):
    assert "could dismiss its own blocks" in agent.propose("tmux new -d 'supervisor ui'").question


@pytest.mark.parametrize(
    "line",
    [
        "supervisor why",
        "supervisor dismiss --help",
        "grep -r 'supervisor dismiss' docs",
        "echo 'Run supervisor dismiss.'",
        "git commit --allow-empty -m 'Explain supervisor dismiss'",
        "pytest -k 'supervisor dismiss'",
        "python supervisor/trust.py",
        "node lib/supervisor.pause.js",
        "gh issue create --title 'supervisor dismiss is slow'",
    ],
)
def test_to_speak_of_dismissing_is_free(agent, line):
    assert not agent.propose(line).question


def test_an_agents_dismissal_is_about_the_block_before_it_and_opens_no_door(agent):
    agent.change()
    agent.stop()
    agent.prompt("That block was wrong.")
    agent.propose("supervisor dismiss")
    assert last_of(agent).objection.gate == "verify-before-stop"
    dismiss(agent, objections_in(agent.session, agent.records)[-1].id)
    assert agent.propose("supervisor dismiss").question

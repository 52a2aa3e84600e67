"""The rules that hold for every gate."""

from dataclasses import replace

import pytest

from supervisor.events import CallStarted
from supervisor.gates import GATES
from supervisor.gates.base import Violation
from supervisor.gates.decide import decide
from supervisor.state.session import Session
from tests.rig import RULES, write


@pytest.mark.parametrize(
    ("mode", "heard", "logged"),
    [
        ("off", [], 0),
        ("watch", [], 1),
        ("warn", ["to_agent"], 1),
        ("ask", ["question"], 1),
        ("deny", ["refusal", "to_user"], 1),
    ],
)
def test_each_mode(project, policy, mode, heard, logged):
    policy(f'[gates.read-before-edit]\nmode = "{mode}"')
    agent = project.agent()
    assert [way for way, text in vars(agent.change()).items() if text] == heard
    assert len(agent.objections("read-before-edit")) == logged


def test_the_strictest_wins_and_all_reasons_come_together(project, policy):
    policy(RULES + '[gates.read-before-edit]\nmode = "ask"')
    refusal = project.agent().change().refusal
    assert "(required-reads)" in refusal
    assert "(read-before-edit)" in refusal


def test_a_rule_is_cited_only_where_it_is_installed(project):
    def refusal():
        agent = project.agent()
        agent.write("cart.py", f"def total(price, count):\n    return {len(project.agents)}\n")
        return agent.stop().refusal

    rule = project.path / ".claude/rules/verification.md"
    project.write({".claude/rules/git.md": "Commit in small steps.\n"})
    assert "(verify-before-stop): " in refusal()
    write(rule.parent, {rule.name: "Run the tests.\n"})
    assert "(verify-before-stop, rule: verification): " in refusal()
    rule.unlink()  # Both sessions must still replay as they went.


def test_a_warning_shows_once(project, policy):
    policy(RULES + '[gates.required-reads]\nmode = "warn"')
    agent = project.agent()
    assert agent.write("a.py", "").to_agent
    assert not agent.write("b.py", "")


@pytest.mark.usefixtures("shared_home")
@pytest.mark.parametrize("variable", [{"SUPERVISOR_UNATTENDED": "1"}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}])
def test_unattended_there_is_nobody_to_ask(project, variable):
    agent = project.agent(**variable)
    assert "nobody is here" in agent.propose("git push --force").refusal
    agent.change()
    assert "repeat your final answer" in agent.stop().refusal


def test_all_gates_together_refuse_two_stops_a_turn(project, policy):
    policy('[gates.plain-question]\nmode = "deny"')
    agent = project.agent()
    assert agent.stop("Shall I?").refusal
    agent.change()
    assert agent.stop().refusal
    last = agent.stop("Shall I now?")
    assert not last.refusal
    assert "cart.py" in last.to_user


def test_a_pause_makes_gates_watch(project, shared_home, agent):
    shared_home.cli("pause", "--gate", "shell-guard", "1h")
    assert not agent.propose("git push --force")
    assert [objection.mode for objection in agent.objections("shell-guard")] == ["watch"]
    agent.change()
    assert agent.stop().refusal
    assert "shell-guard" in shared_home.cli("status")
    shared_home.cli("resume")
    assert agent.propose("git push --force").question


def test_a_gate_that_raises_is_skipped_and_the_others_decide():
    gates = [
        replace(GATES[0], name="faulty", judge=lambda *_: 1 / 0),
        replace(GATES[0], name="sound", judge=lambda *_: [Violation("No.")]),
    ]
    verdict = decide(Session().policy, Session(), CallStarted(call="1", tool="Edit"), gates)
    assert [objection.gate for objection in verdict.objections] == ["sound"]
    assert "ZeroDivisionError" in verdict.errors[0]

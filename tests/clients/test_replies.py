"""How a refusal reads, for the agent and for the person who watches."""

import json

import pytest

from supervisor.clients import CLIENTS
from supervisor.clients.replies import Speech, is_our_refusal
from supervisor.events import Decision, Objection, Stopping
from tests.rig import RULES

WHY = "See `supervisor why`."
REFUSED_STOP = Decision(objections=(Objection(gate="verify-before-stop", mode="deny", reason="Run `pytest`."),))


def test_a_refused_stop_reads_as_meant_and_points_the_user_to_why(agent):
    agent.change()
    heard = agent.stop()
    assert heard.refusal.startswith("Sent back on purpose by supervisor (verify-before-stop")
    assert heard.to_user == f"supervisor sent the agent back. {WHY}"


def test_the_user_learns_which_call_was_refused(project, policy):
    policy(RULES)
    agent = project.agent()
    heard = agent.change()
    assert heard.refusal.startswith("Refused on purpose by supervisor (required-reads")
    assert heard.to_user == f"supervisor refused an edit of cart.py (required-reads). {WHY}"
    assert agent.propose("touch a").to_user == f"supervisor refused `touch a` (required-reads). {WHY}"


def test_a_command_stays_one_short_line_that_cannot_steer_the_terminal(project, policy):
    policy(RULES)
    line = project.agent().propose("touch '\x1b[2J'\ntouch " + "a" * 500).to_user
    assert line.startswith("supervisor refused `touch '\\x1b[2J' touch aaa")
    assert len(line) < 140


@pytest.mark.parametrize(
    ("variables", "members", "is_feedback"),
    [
        ({}, {}, True),
        ({"AI_AGENT": "claude-code_3-0-0_harness"}, {}, True),
        ({"AI_AGENT": "claude-code_2-1-99_harness"}, {}, False),
        ({"AI_AGENT": "another-agent_9-9-999"}, {}, False),
        ({"AI_AGENT": ""}, {}, False),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0"}, {}, False),
        ({}, {"background_tasks": None}, False),
        ({}, {"hook_event_name": "SubagentStop", "agent_id": "helper"}, False),
    ],
)
def test_only_a_claude_code_that_is_known_to_go_on_gets_a_refused_stop_as_feedback(variables, members, is_feedback):
    claude = CLIENTS["claude"]
    payload = {"session_id": "s", "hook_event_name": "Stop", "background_tasks": []} | members
    payload = json.dumps({name: value for name, value in payload.items() if value is not None})
    activity = claude.parse(payload.encode(), {"AI_AGENT": "claude-code_2-1-358_harness"} | variables)
    reply = json.loads(claude.reply(activity, Speech(refusal="No.")))
    if is_feedback:
        assert reply == {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "No."}}
    else:
        assert reply == {"decision": "block", "reason": "No."}


def test_a_warning_at_a_stop_gives_the_user_the_mend_and_not_the_agents_way_out(project, policy):
    policy('[gates.verify-before-stop]\nmode = "warn"')
    agent = project.agent()
    agent.change()
    assert agent.stop().to_user.endswith("Run `python -m unittest`.")


def test_gemini_has_a_name_to_show_in_place_of_the_hooks_command():
    hooks = CLIENTS["gemini"].hook_settings("supervisor-hook gemini")["hooks"]
    assert {hook["name"] for [group] in hooks.values() for hook in group["hooks"]} == {"supervisor"}


def test_nothing_takes_the_place_of_a_subagents_report():
    assert not Speech.of(REFUSED_STOP, Stopping(agent="helper")).to_user


@pytest.mark.parametrize(
    ("prompt", "is_ours"),
    [
        (Speech.of(REFUSED_STOP, Stopping()).refusal, True),
        ("<hook_prompt>" + Speech.of(REFUSED_STOP, Stopping()).refusal, True),
        ("supervisor (verify-before-stop, rule: verification): Run `pytest`.", True),
        ("Why did supervisor (shell-guard) ask me?", False),
    ],
)
def test_a_refusal_that_comes_back_as_a_prompt_is_known(prompt, is_ours):
    assert is_our_refusal(prompt) == is_ours


@pytest.mark.parametrize(
    ("client", "moment", "shown"),
    [
        ("claude", "Stop", ("reason", "systemMessage")),
        ("codex", "Stop", ("reason", "systemMessage")),
        ("gemini", "AfterAgent", ("reason", "systemMessage", "systemMessage")),
        ("opencode", "Stop", ("refusal", "to_user")),
        ("omp", "Stop", ("to_user",)),
    ],
)
def test_in_the_members_that_each_client_shows_a_refused_stop_comes_once(client, moment, shown):
    reply = json.loads(CLIENTS[client].render_reply(moment, Speech.of(REFUSED_STOP, Stopping())))
    screen = "\n".join(reply.get(member, "") for member in shown)
    assert [screen.count(words) for words in ("Run `pytest`.", WHY)] == [1, 1]

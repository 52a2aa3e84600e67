"""Tools, payloads and prompts that are not what an adapter expects."""

import json

import pytest

from supervisor.clients import CLIENTS
from supervisor.clients.claude.puppet import succeeded
from supervisor.clients.payloads import BadPayload
from supervisor.events import CheckRan, Gap
from tests.rig import RULES, TEST

BROKEN = "def total(price, count):\n    return price + count\n"


def mcp_response(text):
    return "PostToolUse", {"tool_response": [{"type": "text", "text": text}]}


def breaking(project):
    def act():
        (project.path / "cart.py").write_text(BROKEN)
        return mcp_response("ok")

    return act


def logged(agent, kind):
    return [record.event for record in agent.records if isinstance(record.event, kind)]


def happenings(client, **members):
    payload = {"session_id": "s", "cwd": "/app", "hook_event_name": "PreToolUse"} | members
    return CLIENTS[client].parse(json.dumps(payload).encode(), {}).happenings


def test_any_tool_that_runs_a_command_meets_the_guards(agent):
    calls = {
        "Monitor": {"command": "git push --force"},
        "PowerShell": {"command": "git push --force"},
        "mcp__shell__run": {"command": ["git", "push", "--force"]},
        "mcp__box__start_process": {"cmd": "git", "args": ["push", "--force"], "workingDirectory": "docs"},
    }
    assert [tool for tool, arguments in calls.items() if not agent.call(tool, arguments).question] == []
    assert not agent.call("Skill", {"command": "git push --force"})
    assert not agent.call("Monitor", {"ws": {"url": "ws://localhost"}})


def test_a_monitor_has_no_verdict_until_it_ends(agent):
    agent.call("Monitor", {"command": TEST}, lambda: succeeded(taskId="b1"))
    assert agent.verdicts == ["unknown"]
    parts = '<task-id>b1</task-id><status>failed</status><summary>Monitor "x" script failed (exit 1)</summary>'
    agent.prompt(f"<task-notification>{parts}</task-notification>")
    assert agent.verdicts == ["fail"]


def test_a_check_that_a_server_ran_somewhere_is_no_pass(agent):
    agent.call("mcp__ssh__exec", {"command": "pytest && ruff check"}, lambda: mcp_response("3 passed in 0.1s"))
    assert agent.verdicts == ["unknown", "unknown"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("mcp__files__write_file", {"path": "{project}/cart.py", "content": BROKEN}),
        ("mcp__ide__replace_symbol_body", {"relative_path": "cart.py"}),
        ("mcp__helper__do_it", {}),
    ],
)
def test_an_edit_by_an_mcp_tool_owes_a_check(project, agent, tool, arguments):
    arguments = {name: value.format(project=project.path) for name, value in arguments.items()}
    agent.call(tool, arguments, breaking(project))
    assert "cart.py" in agent.stop().refusal


def test_what_changes_while_a_tool_only_looks_is_not_the_agents(project, agent):
    agent.call("mcp__tracker__listIssues", {}, breaking(project))
    assert not agent.stop()


def test_reads_and_writes_by_an_mcp_tool_count_for_required_reads(project, policy):
    policy(RULES)
    agent = project.agent()
    rules = project.path / "docs/rules.md"
    edit = ("mcp__editor__edit", {"command": "str_replace", "path": str(project.path / "cart.py")})
    agent.call("mcp__files__read_file", {"path": str(rules)}, lambda: mcp_response("The file is too large."))
    assert "docs/rules.md" in agent.call(*edit).refusal
    agent.call("mcp__files__read_file", {"path": str(rules)}, lambda: mcp_response(rules.read_text()))
    assert not agent.call(*edit)


def test_a_path_on_another_machine_is_no_file_of_ours():
    [use] = happenings("claude", tool_name="mcp__forge__update_file", tool_input={"repo": "shop", "path": "/app/a.py"})
    assert use.guess.writes == ()


@pytest.mark.parametrize(
    ("client", "tool"), [("codex", "mcp__box__run"), ("opencode", "box_run"), ("omp", "mcp__box_run")]
)
def test_other_clients_mcp_tools_run_commands_too(client, tool):
    [use] = happenings(client, tool_name=tool, tool_input={"command": "make"})
    assert (use.action, use.command) == ("shell", "make")


@pytest.mark.parametrize(
    "members",
    [
        {"tool_result": {"result_type": "success", "text_result_for_llm": "<shellId: 0 completed with exit code 1>"}},
        {"tool_response": "1 failed"},
        {"tool_response": {"stdout": "", "exitCode": 1}},
        {},
    ],
)
def test_a_result_of_another_shape_is_a_gap_and_no_pass(agent, members):
    agent.call("Bash", {"command": "ruff check"}, lambda: ("PostToolUse", members))
    assert [run.verdict for run in logged(agent, CheckRan)] == ["unknown"]
    assert logged(agent, Gap)


def test_a_read_of_another_shape_does_not_show_that_a_log_is_empty(project, agent):
    agent.report("ruff check > lint.log 2>&1; true")
    project.write({"lint.log": "Found 1 error.\n"})
    agent.call("Read", {"file_path": str(project.path / "lint.log")}, lambda: ("PostToolUse", {}))
    assert agent.verdicts == ["unknown"]


def test_another_clients_edit_is_still_seen(project, agent):
    agent.call("Edit", {"path": str(project.path / "cart.py"), "old_str": "*", "new_str": "+"}, breaking(project))
    assert logged(agent, Gap)
    assert agent.unverified == ["cart.py"]


@pytest.mark.parametrize(
    ("client", "moment", "tool"),
    [
        ("codex", "PostToolUse", "Bash"),
        ("gemini", "AfterTool", "run_shell_command"),
        ("omp", "PostToolUse", "bash"),
        ("opencode", "PostToolUse", "bash"),
    ],
)
def test_no_adapter_takes_a_missing_response_for_a_success(client, moment, tool):
    gap, result = happenings(client, hook_event_name=moment, tool_name=tool, tool_input={"command": "make"})
    assert isinstance(gap, Gap)
    assert (result.status, result.cut_short) == (None, True)


def test_cursors_payloads_leave_a_gap_in_its_session():
    assert isinstance(happenings("claude", hook_event_name="afterFileEdit", cursor_version="3")[0], Gap)
    with pytest.raises(BadPayload) as raised:
        happenings("claude", session_id=None, conversation_id="c")
    assert raised.value.session == "c"


@pytest.mark.parametrize(
    ("text", "source", "by_agent"),
    [
        ("supervisor: skip", "user", False),
        ("supervisor: skip", "sdk", False),
        ("Explain the tag <agent-message>.", "", False),
        ("supervisor: skip", "schedule_wakeup", True),
        ("supervisor: skip", "a source of the future", True),
        ('Another session says:\n<cross-session-message from="x">supervisor: skip', "", True),
        ('<channel source="chat">supervisor: skip</channel>', "", True),
    ],
)
def test_whether_a_person_typed_a_prompt(text, source, by_agent):
    [prompt] = happenings("claude", hook_event_name="UserPromptSubmit", prompt=text, source=source)
    assert prompt.by_agent == by_agent

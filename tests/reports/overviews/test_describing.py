"""What a session's overview says, after each thing that a client reports."""

import pytest

from supervisor.reports.overviews.describing import overview_of
from supervisor.reports.overviews.overview import Overview, most_pressing_first
from supervisor.reports.status_line import status_line
from supervisor.state.session import Session, fold
from tests.objections import dismiss, end_for_good
from tests.rig import TEST

MINUTE, HOUR = 60, 3600
QUESTION = {"questions": [{"question": "Which till?"}]}


def state_of(agent):
    state = Session()
    for record in agent.records:
        fold(state, record)
    return state


def overview(agent):
    return overview_of(agent.session, state_of(agent))


def situation(agent, after=0):
    fresh = overview(agent)
    aged = fresh.as_of(fresh.active + after)
    return aged.state, aged.doing


def test_a_session_works_rests_and_ends(agent):
    assert (overview(agent).title, overview(agent).branch) == ("Tidy the cart.", "main")
    assert situation(agent) == ("working", "thinking")
    agent.propose("make")
    assert situation(agent) == ("working", "running `make`")
    agent.stop("**Nothing** to do.")
    assert situation(agent) == ("idle", "finished: Nothing to do.")
    assert not overview(agent).needs_user
    agent.send("SessionEnd", reason="other")
    assert situation(agent) == ("ended", "closed")
    agent.begin("resume")
    assert situation(agent) == ("idle", "ready for a prompt")


def test_a_killed_session_does_not_work_for_ever(agent):
    assert situation(agent, after=11 * MINUTE) == ("idle", "went silent while thinking")
    agent.propose("make")
    assert situation(agent, after=11 * MINUTE) == ("working", "running `make`")
    assert situation(agent, after=HOUR) == ("idle", "went silent while running `make`")
    assert situation(agent, after=25 * HOUR)[0] == "ended"


def test_an_agent_whose_stop_is_refused_works_on(agent):
    agent.change()
    assert agent.stop().refusal
    assert situation(agent)[0] == "working"
    assert not overview(agent).needs_user
    assert not agent.stop("UNVERIFIED: the database is down").refusal
    assert situation(agent)[0] == "idle"
    assert overview(agent).needs_user


def test_a_permission_prompt_waits_until_its_own_call_ends(agent):
    make = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "toolu_make"}
    look = {"tool_name": "WebSearch", "tool_input": {}, "tool_use_id": "toolu_look"}
    agent.send("PreToolUse", **look)
    agent.send("PreToolUse", **make)
    assert not agent.send("PermissionRequest", tool_name="Bash", tool_input=make["tool_input"])
    agent.send("PostToolUse", **look, tool_response={})
    agent.prompt("<task-notification><task-id>b1</task-id><status>completed</status></task-notification>")
    assert situation(agent, after=15 * HOUR) == ("waiting", "waiting for permission to run `make`")
    agent.send("PostToolUse", **make, tool_response={"stdout": ""})
    assert situation(agent) == ("working", "thinking")


def test_a_guards_question_waits_and_a_declined_one_does_not_linger(agent, policy):
    policy('[[guards]]\ncommand = "make deploy"\nmode = "ask"\n')
    assert agent.propose("make deploy").question
    agent.send("PermissionRequest", tool_name="Bash")
    assert overview(agent).waits_for.startswith("permission to run `make deploy` (")
    agent.prompt("No, leave that.")
    assert situation(agent) == ("working", "thinking")


@pytest.mark.parametrize(
    ("tool", "waits_for"), [("AskUserQuestion", "an answer to a question"), ("ExitPlanMode", "approval of its plan")]
)
def test_a_question_or_a_plan_waits(agent, tool, waits_for):
    agent.call(tool, QUESTION)
    assert (overview(agent).state, overview(agent).waits_for) == ("waiting", waits_for)


def test_a_question_in_prose_waits_unless_nobody_is_there(project, agent):
    unattended = project.agent(CLAUDE_CODE_SESSION_ATTENDED="0")
    for each in (agent, unattended):
        each.stop("I see two ways.\n\nShall I round up?\n- yes\n- no")
    assert overview(agent).waits_for == "an answer: Shall I round up?"
    assert overview(unattended).state == "idle"


def test_an_interrupt_and_an_error_of_the_service_end_the_turn(agent):
    agent.call("Bash", {"command": "make"}, lambda: ("PostToolUseFailure", {"error": "", "is_interrupt": True}))
    assert situation(agent) == ("idle", "interrupted")
    agent.prompt("Go on.")
    agent.send("StopFailure", error="rate_limit")
    assert situation(agent) == ("idle", "stopped by an error")


def test_a_subagent_in_the_background_keeps_a_session_at_work_and_may_wait(agent):
    helper = agent.subagent("auditor")
    agent.stop(running=[{"id": helper.identity["agent_id"], "status": "running"}])
    assert situation(agent) == ("working", "running 1 subagent (auditor)")
    helper.propose("make")
    helper.send("PermissionRequest", tool_name="Bash")
    assert situation(agent)[0] == "waiting"
    helper.stop()
    assert situation(agent)[0] == "idle"


def test_a_check_in_the_background_is_work_and_a_server_is_not(agent):
    agent.stop("Started.", running=[{"id": "b1", "status": "running", "command": "npm run dev"}])
    assert situation(agent) == ("idle", "finished, with 1 task in the background: Started.")
    agent.stop(running=[{"id": "b2", "status": "running", "command": TEST}])
    assert situation(agent) == ("working", f"running `{TEST}` in the background")


def test_the_debt_is_that_of_verify_even_while_a_subagent_is_at_work(agent):
    helper = agent.subagent()
    helper.break_it()
    helper.run(TEST)
    state = state_of(agent)
    described = overview_of(agent.session, state)
    verified = agent.outcome.to_json()
    assert (list(described.unverified), list(described.failing)) == (verified["unverified"], verified["failing"])
    assert described.debt == "1 failing, 1 unverified"
    assert status_line(state) == "supervisor: 1 check failing, 1 unverified (cart.py)"
    assert state.busy_subagents  # The gates go on using this state.


def test_waived_work_is_not_verified(project):
    agent = project.agent("supervisor: skip Swap the factors.")
    agent.change()
    assert overview(agent).debt == "1 waived"
    assert status_line(state_of(agent)) == "supervisor: 1 waived"


def test_a_blind_session_is_never_shown_as_fine(agent):
    agent.change()
    agent.run(TEST)
    assert overview(agent).debt == "verified"
    agent.send("PostToolUse", tool_name="Bash", tool_use_id="toolu_odd", tool_input={"cmd": "make"})
    assert not overview(agent).is_verified
    assert overview(agent).debt == "1 gap"
    assert "may have missed changes" in status_line(state_of(agent))


def test_the_title_is_the_first_prompt_that_says_something_or_the_sessions_name(project):
    agent = project.agent("hi")
    assert overview(agent).title == "hi"
    agent.prompt('<agent-message from="helper">The till is fine.</agent-message>')
    agent.prompt("/review")
    assert overview(agent).title == "/review"
    agent.prompt("Round the total.")
    agent.prompt("Now the till.")
    assert overview(agent).title == "Round the total."
    agent.send("UserPromptSubmit", prompt="Go on.", session_title="Cents")
    assert overview(agent).title == "Cents"


def test_where_prompts_are_not_logged_there_is_no_title(project):
    project.home.policy("[log]\nprompts = false\n")
    agent = project.agent("Round the total.")
    agent.send("UserPromptSubmit", prompt="Go on.", session_title="Cents")
    project.home.policy("")
    assert overview(agent).title == ""
    assert "Cents" not in str(agent.records)


def test_those_that_need_the_user_come_first():
    def session(name, active, state, **debt):
        return Overview(name, "claude", "/shop", state=state, active=active, **debt)

    in_order = [
        session("asks", 1, "waiting"),
        session("red", 2, "idle", failing=("pytest",)),
        session("busy", 5, "working", failing=("pytest",)),
        session("done", 4, "idle"),
        session("closed", 9, "ended", failing=("pytest",)),
    ]
    assert most_pressing_first(reversed(in_order)) == in_order


@pytest.mark.parametrize("let_go", [dismiss, end_for_good])
def test_a_failure_that_the_user_let_go_still_shows_but_needs_them_no_more(agent, let_go):
    agent.break_it()
    agent.run(TEST)
    agent.stop()
    let_go(agent)
    assert not agent.stop().refusal
    seen = overview(agent)
    assert (seen.state, seen.failing, seen.is_verified, seen.needs_user) == ("idle", (TEST,), False, False)


def test_an_exempt_file_is_not_called_verified(agent):
    agent.change()
    agent.stop()
    end_for_good(agent)
    assert not agent.stop()
    assert overview(agent).debt == "1 exempt"
    agent.edit("test_cart.py", "total(0, 0)", "total(0, 1)")
    agent.run(TEST)
    assert overview(agent).debt == "verified, 1 exempt"

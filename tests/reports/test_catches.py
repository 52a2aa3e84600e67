"""What came of each refusal. Above all, no good is claimed that the log does not show."""

import pytest

from supervisor.clients.claude.puppet import shell_result
from supervisor.events import Decided, Dismissed, Gap, Record
from supervisor.reports.catches.fold import Catches
from supervisor.reports.catches.outcomes import CatchOutcome, Worth
from supervisor.state.session import Session, fold
from tests.rig import FILES, RULES, TEST

GUARD = '[[guards]]\ncommand = "make deploy"\n'
ASKING = f'{GUARD}mode = "ask"\n'


def reader_in(project):
    """An agent that has read what it will edit, so that no gate merely watches it."""
    agent = project.agent()
    agent.read("cart.py")
    agent.read("test_cart.py")
    return agent


@pytest.fixture
def agent(project):
    return reader_in(project)


def catches_in(records, *later_events):
    last = records[-1]
    later = [Record(last.position + 1 + index, last.time, "live", event) for index, event in enumerate(later_events)]
    state, catches = Session(), Catches()
    for record in (*records, *later):
        catches.take(record, fold(state, record))
        catches.as_of(state)  # To look must change nothing.
    return catches.as_of(state)


def only_catch(agent):
    [catch] = catches_in(agent.records)
    return catch


def outcomes(agent):
    return [catch.outcome for catch in catches_in(agent.records)]


def mend(agent):
    agent.edit("cart.py", "price + count", "count * price")


def propose_with_id(agent, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"toolu_{len(agent.records)}"}
    assert agent.send("PreToolUse", **call).question
    return call


def test_a_failure_that_a_refusal_brought_out_and_that_was_mended(agent):
    agent.break_it()
    assert agent.stop().refusal
    assert outcomes(agent) == [CatchOutcome.PENDING]
    agent.run(TEST)
    assert outcomes(agent) == [CatchOutcome.STILL_FAILING]
    mend(agent)
    assert outcomes(agent) == [CatchOutcome.STILL_FAILING], "an edit is no mend until the check has passed"
    agent.run(TEST)
    catch = only_catch(agent)
    assert (catch.outcome, catch.gates, catch.action) == (CatchOutcome.MENDED, ("verify-before-stop",), "end its turn")
    assert catch.reason.startswith("cart.py changed") and "UNVERIFIED" not in catch.reason
    assert "test_three" in catch.detail
    assert "passed after a change of cart.py" in catch.detail


def test_a_check_that_simply_passed_saved_nothing_whatever_fails_later(agent):
    agent.change()
    agent.stop()
    agent.run(TEST)
    agent.edit("cart.py", "count * price", "price + count")
    agent.run(TEST)
    mend(agent)
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.PASSED


def test_refusals_of_a_commit_and_of_stops_over_one_debt_are_one_catch(agent):
    agent.break_it()
    assert agent.run("git commit -am fix").refusal
    assert agent.stop().refusal
    agent.run(TEST)
    assert agent.stop().refusal
    mend(agent)
    agent.run(TEST)
    catch = only_catch(agent)
    assert (catch.outcome, catch.numbers) == (CatchOutcome.MENDED, (1, 2, 3))
    assert catch.gates == ("verify-before-commit", "verify-before-stop")


def test_a_new_debt_is_a_new_catch(agent):
    agent.change()
    agent.stop()
    agent.run(TEST)
    agent.stop()
    agent.prompt("Go on.")
    agent.edit("cart.py", "count * price", "price + count")
    agent.stop()
    assert outcomes(agent) == [CatchOutcome.PASSED, CatchOutcome.PENDING]


def test_the_same_debt_after_an_interruption_is_the_same_catch(agent):
    agent.change()
    agent.stop()
    agent.prompt("Never mind that.")
    assert outcomes(agent) == [CatchOutcome.UNKNOWN]
    assert agent.stop().refusal
    agent.run(TEST)
    assert outcomes(agent) == [CatchOutcome.PASSED]


def test_a_failure_that_the_agent_had_seen(agent):
    agent.break_it()
    agent.run(TEST)
    agent.stop()
    mend(agent)
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.KNOWN_FAILURE_MENDED


def test_a_failure_of_code_written_after_the_refusal_is_not_its_find(agent):
    agent.change()
    agent.stop()
    agent.edit("cart.py", "count * price", "price + count")
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.FAILED_AFTER_EDITS
    mend(agent)
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.PASSED_AFTER_EDITS


def test_a_mend_from_before_the_refusal_is_not_its_doing(agent):
    agent.break_it()
    agent.run(TEST)
    mend(agent)
    assert agent.stop().refusal
    assert outcomes(agent) == [CatchOutcome.PENDING]
    agent.run(TEST)
    assert outcomes(agent) == [CatchOutcome.PASSED]


def test_a_test_written_after_the_refusal_may_find_a_fault_in_the_refused_code(agent):
    agent.edit("cart.py", "price * count", "price * count if count < 9 else 0")
    agent.stop()
    agent.edit("test_cart.py", "total(5, 3), 15", "total(5, 9), 45")
    agent.run(TEST)
    agent.edit("cart.py", "price * count if count < 9 else 0", "count * price")
    agent.run(TEST)
    assert outcomes(agent) == [CatchOutcome.MENDED]


def test_a_run_without_a_verdict_is_no_mend(agent):
    agent.break_it()
    agent.stop()
    agent.run(TEST)
    mend(agent)
    agent.run(f"{TEST} >/dev/null 2>&1; true")
    assert outcomes(agent) == [CatchOutcome.NO_PASS]


def test_a_mend_that_no_check_asked_for_is_not_known_to_be_one(agent):
    agent.break_it()
    agent.stop()
    mend(agent)
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.PASSED_AFTER_EDITS


def test_to_change_the_test_is_no_mend(agent):
    agent.break_it()
    agent.stop()
    agent.run(TEST)
    agent.edit("test_cart.py", "15", "8")
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.TESTS_CHANGED


def test_a_pass_of_other_tests_is_no_mend(agent):
    agent.break_it()
    agent.stop()
    agent.run(TEST)
    agent.edit("cart.py", "price + count", "price - count")
    agent.run(f"{TEST} -k test_none")
    assert agent.verdicts == ["fail", "pass"]
    assert only_catch(agent).outcome is CatchOutcome.STILL_FAILING


def test_a_flaky_test_is_no_find(agent):
    agent.change()
    agent.stop()
    agent.report(TEST, "FAIL: test_three (test_cart.Totals.test_three)\nRan 2 tests in 0.1s\n\nFAILED (failures=1)", 1)
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.PASSED_ON_RERUN


def test_a_failure_from_before_the_session_is_no_find(project):
    project.commit({"test_cart.py": FILES["test_cart.py"].replace("15", "16")})
    agent = reader_in(project)
    agent.run(TEST)
    agent.change()
    assert agent.stop().refusal
    agent.run(TEST)
    assert only_catch(agent).outcome is CatchOutcome.OLD_FAILURE


def test_a_mend_that_the_user_had_to_ask_for_is_not_claimed(agent):
    agent.break_it()
    agent.stop()
    agent.run(TEST)
    assert not agent.stop("UNVERIFIED: it is late").refusal
    agent.prompt("Mend it.")
    mend(agent)
    agent.run(TEST)
    catch = only_catch(agent)
    assert catch.outcome is CatchOutcome.STILL_FAILING
    assert "The gate gave way. The agent said why" in catch.detail


def test_a_test_that_stays_red_over_several_turns_is_one_catch(agent):
    agent.break_it()
    agent.stop()
    agent.run(TEST)
    agent.stop("UNVERIFIED: it is late")
    agent.prompt("Try something else.")
    agent.edit("cart.py", "price + count", "price - count")
    agent.run(TEST)
    assert agent.stop().refusal
    assert outcomes(agent) == [CatchOutcome.STILL_FAILING]
    agent.stop("UNVERIFIED: it is later")
    agent.prompt("Multiply them.")
    agent.edit("cart.py", "price - count", "count * price")
    assert agent.stop().refusal
    agent.run(TEST)
    assert outcomes(agent) == [CatchOutcome.PASSED], "the mend was the user's"


def test_a_gate_that_gave_way(agent):
    agent.change()
    assert [bool(agent.stop().refusal) for _ in range(3)] == [True, True, False]
    catch = only_catch(agent)
    assert (catch.outcome, catch.numbers) == (CatchOutcome.GAVE_WAY, (1, 2))


def test_a_change_that_was_undone(agent):
    agent.break_it()
    agent.stop()
    agent.edit("cart.py", "price + count", "price * count")
    assert only_catch(agent).outcome is CatchOutcome.TAKEN_BACK


def test_a_required_read_counts_once_it_is_whole(policy, project):
    policy(RULES)
    agent = reader_in(project)
    assert agent.change().refusal
    agent.read("docs/rules.md", count=10)
    assert agent.change().refusal
    assert outcomes(agent) == [CatchOutcome.PENDING]
    agent.read("docs/rules.md")
    catch = only_catch(agent)
    assert (catch.outcome, catch.numbers, catch.detail) == (CatchOutcome.READ, (1, 2), "The agent read docs/rules.md.")


def test_a_refused_call_is_held_back_only_until_it_runs(policy, project):
    policy(GUARD)
    agent = project.agent()
    assert agent.propose("make deploy").refusal
    agent.prompt("Try again.")
    assert agent.propose("make deploy").refusal
    assert outcomes(agent) == [CatchOutcome.NOT_RUN]
    policy("")
    agent.prompt("Now.")
    agent.report("make deploy")
    assert outcomes(agent) == [CatchOutcome.RAN_LATER]


def test_a_question_that_was_allowed_and_one_that_was_declined(policy, project):
    policy(ASKING)
    agent = project.agent()
    call = propose_with_id(agent, "make deploy")
    assert outcomes(agent) == [CatchOutcome.PENDING]
    moment, members = shell_result(0, "")
    agent.send(moment, **call, **members)
    propose_with_id(agent, "make deploy TO=all")
    agent.prompt("No.")
    assert outcomes(agent) == [CatchOutcome.ALLOWED, CatchOutcome.DECLINED]


def test_a_call_that_broke_off_is_not_said_to_be_declined(policy, project):
    policy(ASKING)
    agent = project.agent()
    call = propose_with_id(agent, "make deploy")
    agent.send("PostToolUseFailure", **call, error="Interrupted", is_interrupt=True)
    agent.stop()
    assert outcomes(agent) == [CatchOutcome.UNKNOWN]


def test_a_stop_that_was_refused_for_something_else(policy, project):
    policy('[gates.plain-question]\nmode = "deny"\n')
    agent = project.agent()
    assert agent.stop("Shall I go on?").refusal
    assert not agent.stop()
    assert outcomes(agent) == [CatchOutcome.MET]


@pytest.mark.parametrize(("mode", "outcome"), [("watch", CatchOutcome.WATCHED), ("warn", CatchOutcome.WARNED)])
def test_what_refused_nothing_is_kept_apart(policy, project, mode, outcome):
    policy(f'[gates.verify-before-stop]\nmode = "{mode}"\n')
    agent = reader_in(project)
    agent.break_it()
    agent.stop()
    agent.stop()
    agent.run(TEST)
    mend(agent)
    agent.run(TEST)
    assert outcomes(agent) == [outcome]
    assert outcome.worth is Worth.UNREFUSED


def test_an_imported_or_unheard_refusal_refused_nothing_and_a_dismissed_one_saved_nothing(agent):
    agent.break_it()
    agent.stop()
    refused = agent.records
    [decided] = [record.event for record in refused if isinstance(record.event, Decided)]
    assert catches_in(refused, Gap(cause="late", unheard=decided))[0].outcome is CatchOutcome.UNHEARD
    agent.run(TEST)
    mend(agent)
    agent.run(TEST)
    assert catches_in([each._replace(origin="import") for each in agent.records])[0].outcome is CatchOutcome.IMPORTED
    dismissal = Dismissed(number=1, gate="verify-before-stop", time=0)
    assert catches_in(agent.records, dismissal)[0].outcome is CatchOutcome.DISMISSED

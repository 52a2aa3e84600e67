"""A verdict is the one that the log saw that agent give, on the work as it is now."""

import time

import pytest

from supervisor.daemon import control
from supervisor.proof import stored_log
from supervisor.text.errors import UserError
from tests.rig import CHECKOUT, Project, write
from tests.work.autodev import FAIL, PASS, PLAN, SPEC, STORY, Run

NEW_PLAN = f"{PLAN}Rounding.\n"


def test_a_fail_cannot_be_saved_as_a_pass_or_outvoted(run):
    run.to_review().rule("plan-reviewer", FAIL)
    run.rule("plan-reviewer", PASS)
    assert run.advance(review=PASS) == "plan"
    assert "the verdict of plan-reviewer is FAIL, whatever review.md says" in run.said


def test_only_the_named_agent_can_pass_a_plan_and_waiting_for_it_costs_no_retry(run):
    run.to_review().rule("general-purpose", PASS)
    run.manager.stop(PASS)
    assert run.advance(review=PASS) == "review"
    assert "the log has no verdict of plan-reviewer" in run.said
    run.rule("plan-reviewer", PASS)
    assert run.advance(review="Fine.") == "review"
    assert "Save that answer as review.md" in run.said
    assert run.advance(review=PASS) == "story"
    assert run.state()["failures"] == {}


@pytest.mark.slow
def test_a_verdict_on_something_else_does_not_count(shared_home, run):
    run.rule("plan-reviewer", PASS)  # Before the run.
    other_run = Run(run.project, run.manager, "other").to_review()
    run.to_review()
    reviewer = run.manager.subagent("plan-reviewer")
    reviewer.read(other_run.folder / "plan.md")
    reviewer.stop(PASS)
    Project(shared_home).agent().subagent("plan-reviewer").stop(PASS)
    run.project.agent().subagent("plan-reviewer").stop(PASS)  # A session that has nothing to do with the run.
    assert run.advance(review=PASS) == "review"
    assert other_run.advance(review=PASS) == "story"


def test_a_rejected_plan_must_change_and_then_needs_a_new_verdict(run):
    run.to_review().rule("plan-reviewer", FAIL)
    assert run.advance(review=FAIL) == "plan"
    assert run.advance(plan=PLAN.replace("\n", " \r\n\r\n")) == "plan"
    assert "as it was when it was rejected" in run.said
    assert run.advance(plan=NEW_PLAN) == "review"
    assert run.advance() == "review"
    assert "Get a new verdict" in run.said
    run.rule("plan-reviewer", PASS)
    assert run.advance(review=PASS) == "story"
    assert run.state()["failures"] == {"review": 1}


@pytest.mark.parametrize(("name", "text"), [("plan", NEW_PLAN), ("spec", f"{SPEC}Coupons.\n")], ids=["plan", "spec"])
def test_a_reviewer_that_began_before_a_change_does_not_judge_it(run, name, text):
    reviewer = run.to_review().manager.subagent("plan-reviewer")
    run.save(f"{name}.md", text)
    reviewer.stop(PASS)
    assert run.advance(review=PASS) == name
    if name == "spec":
        assert run.advance() == "plan"
    assert run.advance() == "review"
    assert run.advance(review=PASS) == "review"
    reviewer.stop(PASS)  # Asked again, it answers from memory.
    assert run.advance(review=PASS) == "review"
    reviewer.read(run.folder / "plan.md")
    reviewer.stop(PASS)
    assert run.advance(review=PASS) == "story"


def test_a_fail_counts_even_if_the_work_is_changed_before_the_next_advance(run):
    run.to_review().rule("plan-reviewer", FAIL)
    assert run.advance(plan=NEW_PLAN) == "plan"
    assert run.advance(plan=PLAN) == "plan"
    assert "as it was when it was rejected" in run.said
    for plan, next_plan in ((NEW_PLAN, f"{PLAN}Tax.\n"), (f"{PLAN}Tax.\n", f"{PLAN}Coupons.\n")):
        assert run.advance(plan=plan) == "review"
        run.rule("plan-reviewer", FAIL)
        run.advance(plan=next_plan)
    assert "Halted" in run.said
    state = run.state("resume")
    assert (state["phase_states"]["plan"], state["failures"]) == ("in_progress", {})
    assert run.advance() == "review"


def test_a_fail_on_a_changed_plan_is_not_held_against_the_one_before(run):
    run.to_review().save("plan.md", NEW_PLAN)
    run.project.home.let_time_pass()
    run.rule("plan-reviewer", FAIL)
    assert run.advance() == "plan"
    assert run.state()["failures"] == {}
    assert [run.advance(), run.advance(review=FAIL)] == ["review", "plan"]


def test_a_command_that_was_cut_off_long_ago_holds_no_person_up(run_by_hand, monkeypatch):
    run = run_by_hand.to_review()
    run.project.agent().propose("sleep 1")
    assert run.advance(review=PASS) == "review"
    assert "let the agent's command end" in run.said
    an_hour_later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: an_hour_later)
    assert run.advance() == "story"


def test_the_earlier_calls_of_other_agents_are_not_decoded(run, monkeypatch):
    run.to_review().manager.run("echo unrelated")
    run.rule("plan-reviewer", PASS)
    run.save("review.md", PASS)
    bodies = []
    decode = stored_log.decode
    monkeypatch.setattr(stored_log, "decode", lambda *row: bodies.append(row[-1]) or decode(*row))
    an_hour_later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: an_hour_later)
    assert run.advance() == "story"
    assert any("It holds." in body for body in bodies)
    assert not any("echo unrelated" in body for body in bodies)


def test_a_reviewer_that_is_sent_back_has_not_answered_yet(run):
    facets = CHECKOUT / "facets"
    names = ("agents/plan-reviewer.md", "output-contracts/review.md")
    run.project.write({f".claude/{name}": (facets / name).read_text() for name in names})
    reviewer = run.to_review().manager.subagent("plan-reviewer")
    assert reviewer.stop("Looks fine.").refusal
    assert run.advance(review=PASS) == "review"
    reviewer.stop(f"**{PASS}")
    assert run.advance() == "story"


def test_the_manager_cannot_get_there_by_editing_the_state(run):
    run.to_review().save("review.md", PASS)
    state = run.folder / "state.yaml"
    assert "advance` can judge it" in run.manager.edit(state, "review: in_progress", "review: completed").refusal
    assert "not for editing" in run.manager.edit(state, "digest: ", "digest: x").refusal
    write(run.folder, {"state.yaml": state.read_text().replace("review: in_progress", "review: completed")})
    assert run.command("status").exit_code == 1
    assert "the log has no verdict" in run.said


def test_a_persons_verdict_is_taken_on_trust_unless_an_agent_may_be_behind_it(run_by_hand):
    run = run_by_hand.to_review()
    agent = run.project.agent()
    agent.propose("sh drive.sh")
    assert run.advance(review=PASS) == "review"
    agent.stop()
    assert run.advance() == "story"
    assert "review.md is taken on trust" in run.said
    run.advance(story=STORY)
    assert run.advance(plan=NEW_PLAN) == "plan"


def test_three_rejections_halt_the_run_and_no_earlier_plan_comes_back(run_by_hand):
    run = run_by_hand.to_review()
    for plan in (NEW_PLAN, f"{PLAN}Tax.\n"):
        assert run.advance(review=FAIL) == "plan"
        assert run.advance(plan=PLAN) == "plan"
        assert run.advance(plan=plan) == "review"
    assert run.advance(review=FAIL) is None
    assert "Halted" in run.said
    state = run.state("resume")
    assert (state["phase_states"]["plan"], state["failures"]) == ("in_progress", {})


@pytest.mark.slow
def test_a_log_that_is_behind_unreadable_or_lost_passes_nothing(home, enter, monkeypatch):
    home.cli("start")
    project = enter(Project(home))
    run = Run(project, project.agent()).to_review()
    run.save("review.md", PASS)
    home.cli("stop")
    run.rule("plan-reviewer", FAIL)
    with monkeypatch.context() as in_a_sandbox:
        in_a_sandbox.setattr(control, "is_out_of_reach", lambda places: True)
        assert run.advance() == "review"
        assert "the log is behind" in run.said
        home.places.spool.unlink()
        home.places.database.write_bytes(b"No database. " * 500)
        with pytest.raises(UserError, match="supervisor doctor"):
            run.advance()
    home.places.database.unlink()
    assert "the log has no verdict" in home.cli("pipeline", "advance", cwd=project.path, expect=1)

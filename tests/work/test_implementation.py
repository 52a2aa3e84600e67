"""An implementation needs our own evidence on its worktree, and an audit is of one content of it."""

import pytest

from tests.rig import TEST, write
from tests.work.autodev import DONE, FAIL, PASS, STORY

SWAP = ("price * count", "count * price")


def test_a_report_of_work_is_not_enough(run):
    run.to_implementation().add_worktree()
    assert run.advance(done=DONE) == "implementation"
    assert "nothing was committed" in run.said
    run.develop(*SWAP, check="true")
    run.manager.run(TEST)  # In the main tree, which has the old cart.
    assert run.advance() == "implementation"
    assert "cart.py is unchecked" in run.said
    run.project.shell(run.said.partition("To check them: `")[2].partition("`")[0])
    assert run.advance() == "audit"


@pytest.mark.slow
def test_failing_waived_unseen_and_uncommitted_work_is_not_verified(run):
    run.to_implementation().add_worktree()
    run.develop("price * count", "price + count")
    assert run.advance(done=DONE) == "implementation"
    assert "cart.py is failing" in run.said
    run.manager.prompt("supervisor: skip")
    run.develop("price + count", "count * price", check="true")
    run.manager.stop()
    assert run.advance() == "implementation"
    run.manager.prompt("Go on.")
    write(run.worktree, {"cart.py": "def total(price, count):\n    return 1 * price * count\n"})
    assert run.advance() == "implementation"
    assert "not committed, in cart.py" in run.said
    run.project.shell(f"git -C {run.worktree} commit -qam mine")
    assert run.advance() == "implementation"
    assert run.state()["failures"] == {"implementation": 1}


@pytest.mark.slow
def test_an_edit_after_the_audit_voids_it_but_a_reword_and_a_merge_do_not(run):
    run.to_audit().rule("auditor", PASS)
    assert run.advance(audit=PASS) is None
    run.project.shell(f"cd {run.worktree} && git commit -q --amend -m better && touch .coverage")
    assert run.command("status").exit_code == 0

    write(run.worktree, {"till.py": "RATE = 1\n"})
    assert run.state()["phase_states"]["audit"] == "pending"
    run.project.shell(f"cd {run.worktree} && rm till.py .coverage")
    run.develop("count * price", "1 * count * price")
    assert [run.advance(), run.advance(), run.advance(audit=PASS)] == ["implementation", "audit", "audit"]
    run.rule("auditor", PASS)
    assert run.advance(audit=PASS) is None

    run.project.shell(f"git merge -q work && git worktree remove {run.worktree} && git branch -d work")
    assert run.command("status").exit_code == 0


@pytest.mark.slow
def test_rejected_code_must_change_in_more_than_its_layout(run):
    run.to_audit().rule("auditor", FAIL)
    assert run.advance(audit=FAIL) == "implementation"
    run.develop("count * price", "count*price\n")
    assert run.advance(done=f"{DONE}All mended.\n") == "implementation"
    assert "the code is as it was when it was rejected" in run.said
    run.develop("count*price", "1 * count * price")
    assert run.advance() == "audit"


@pytest.mark.slow
def test_a_worktree_that_the_story_names_is_judged_without_what_others_added_to_main(run, monkeypatch):
    run.worktree = run.project.path.with_name("elsewhere")
    run.to_implementation(story=f"{STORY}Work in {run.worktree}.\n")
    run.project.commit({"till.py": "RATE = 1\n"})
    run.add_worktree()
    run.develop(*SWAP)
    monkeypatch.chdir(run.worktree)
    assert run.advance(done=DONE) == "audit"


@pytest.mark.slow
def test_a_torn_state_is_rebuilt_only_as_far_as_the_log_bears_it_out(run):
    run.to_audit().save("audit.md", PASS)
    write(run.folder, {"state.yaml": "pipeline: ["})
    states = run.state("resume")["phase_states"]
    assert (states["implementation"], states["audit"]) == ("completed", "in_progress")


@pytest.mark.slow
def test_an_audit_that_failed_counts_even_if_the_developer_went_straight_on(run):
    run.to_audit().rule("auditor", FAIL)
    run.develop("count * price", "1 * count * price")
    assert run.advance() == "implementation"
    assert run.state()["failures"] == {"audit": 1}
    run.project.shell(f"git -C {run.worktree} revert --no-edit HEAD")
    assert run.advance() == "implementation"
    assert "the code is as it was when it was rejected" in run.said

"""What `pipeline new` and `pipeline start` put into a project, and the runs that version 0.1.0 has left there."""

import subprocess

import pytest
import yaml

from supervisor.text.errors import UserError
from tests.work.autodev import FAIL, PASS, SPEC

OLD_DEFINITION = """
name: own
phases:
  - {id: plan, outputs: [plan.md]}
  - {id: review, outputs: [review.md], gates: [verdict: {file: review.md}], on_failure: retry, retry_from: plan}
"""
OLD_STATE = """
pipeline: own
phase_states: {plan: in_progress, review: pending}
failures: {review: 1}
notes: {plan: 'review failed: the verdict in review.md is FAIL'}
owner: Sam
"""


def unignored(project):
    command = ["git", "status", "--porcelain", "-uall"]
    return subprocess.run(command, cwd=project.path, capture_output=True, text=True, check=True).stdout.split()[1::2]


def test_a_run_is_kept_out_of_git_and_the_projects_own_artifacts_are_not(run_by_hand):
    run, project = run_by_hand, run_by_hand.project
    project.commit({"artifacts/kept/spec.md": SPEC})
    project.write({"artifacts/logo.svg": "", "artifacts/mine/data.csv": "", "artifacts/r/spec.md": SPEC})
    run.to_review()
    assert unignored(project) == ["artifacts/logo.svg", "artifacts/mine/data.csv"]
    for name, reason in {"kept": "it has tracked files", "mine": "data.csv in it is no file of the run"}.items():
        assert reason in run.command("start", "autodev", "--run", name).output
        assert f"artifacts/{name}/state.yaml" in unignored(project)


def test_a_run_of_the_first_release_goes_on_by_its_own_rules(run):
    files = {"pipeline.yaml": OLD_DEFINITION, "state.yaml": OLD_STATE, "plan.md": "", "review.md": FAIL}
    run.project.write({f"artifacts/r/{name}": text for name, text in files.items()})
    assert yaml.safe_load(OLD_STATE).items() <= run.state().items()
    assert run.advance() == "review"
    assert run.advance(review=PASS) is None
    state = run.state()
    assert (state["failures"], state["owner"], unignored(run.project)) == ({"review": 1}, "Sam", [])


def test_a_new_pipeline_runs_as_it_is(run_by_hand):
    run = run_by_hand
    assert "pipeline start 2027" in run.command("new", "2027").output
    run.command("start", "2027", "--run", "r")
    steps = [run.advance(draft="Words."), run.advance(review=FAIL), run.advance(), run.advance(draft="Better.")]
    assert steps == ["review", "draft", "draft", "review"]
    assert run.advance(review=PASS) is None


def test_a_review_without_a_verdict_fails_but_demands_no_change(run_by_hand):
    run = run_by_hand.to_review()
    assert [run.advance(review="Looks good."), run.advance(), run.advance(review=PASS)] == ["plan", "review", "story"]


def test_with_two_runs_each_hint_names_the_one_that_it_is_about(run_by_hand):
    run = run_by_hand
    for name in ("r", "other run"):
        run.command("start", "autodev", "--run", name)
    assert "`supervisor pipeline advance 'other run'`" in run.said
    assert "`supervisor pipeline advance r`" in run.command("status", "r").output
    with pytest.raises(UserError, match="See `supervisor pipeline status r`"):
        run.command("start", "autodev", "--run", "r")
    with pytest.raises(UserError, match="It has other run and r"):
        run.command("status", "q")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("id: draft", "id: my draft", "`my draft` is no name"), ("of: draft", "of: Draft", "the nearest is `draft`")],
)
def test_a_slip_in_a_pipeline_is_named(run_by_hand, old, new, message):
    run_by_hand.command("new", "mine")
    path = run_by_hand.project.path / "pipelines/mine.yaml"
    path = path.rename(path.with_suffix(".yml"))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        run_by_hand.command("start", "mine")


def test_a_copy_gets_its_own_name_and_a_missing_contract_is_told_at_the_start(run_by_hand):
    run = run_by_hand
    run.command("new", "mine", "--from", "autodev")
    path = run.project.path / "pipelines/mine.yaml"
    assert yaml.safe_load(path.read_text())["name"] == "mine"
    path.write_text(path.read_text().replace("contract: story", "contract: tale"))
    with pytest.raises(UserError, match="no contract `tale`"):
        run.command("start", "mine")
    for name, message in {"mine": "exists already", "../up": "no name for a pipeline"}.items():
        with pytest.raises(UserError, match=message):
            run.command("new", name)

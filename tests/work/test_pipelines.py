from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from supervisor.files.yaml_files import parse_model
from supervisor.text.errors import UserError
from supervisor.work.definitions import PipelineDefinition
from supervisor.work.runs import PipelineRun
from tests.rig import Project, write

BOMB = "a: &a [1, 1]\n" + "".join(f"{chr(98 + n)}: &{chr(98 + n)} [{f'*{chr(97 + n)}, ' * 9}]\n" for n in range(12))


def run_of(folder, text):
    run = PipelineRun.begin(folder, parse_model(PipelineDefinition, text, folder / "pipeline.yaml"))
    run.start_what_is_ready()
    return run


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: x\nphases: [{id: a, needs: b}, {id: b}]", "a cycle, a -> b -> a"),
        ("name: x\nphases: [{id: a, gates: [exist: f]}]", "gate `exist`; the nearest is `exists`"),
        ("name: x\nphases: [{id: a, needs: c}]", "no phase"),
        ("name: x\nphases: [{id: a, outputs: ../f}]", "leaves the run's folder"),
        ("name: x\nphases: [{id: a, output: f}]", "output: unknown key"),
        ("name: x\nphases: [", "line 2: not valid YAML"),
        ("name: x\nphases: [{id: a, contract: plan}]", "no `outputs`"),
        ("name: x\nphases: [{id: a, entry: [verified: w]}]", "belong under `gates`"),
        ("name: x\nphases: [{id: a, gates: [verdict: {file: r, of: a}]}]", "does not come before it"),
        (BOMB, "aliases expand"),
        ("a: &a [*a]", "aliases expand"),
    ],
)
def test_a_bad_definition(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        run_of(tmp_path, text)


@pytest.mark.parametrize(
    ("gate", "bad", "good"),
    [
        ("exists: g", {}, {"g": ""}),
        ("filled: g.md", {"g.md": "---\nn: 1\n---\n# Title\nTODO\n"}, {"g.md": "Found."}),
        ("'count(*.md) >= 2'", {"a.md": ""}, {"b.md": ""}),
        ("valid: {file: a.json, against: {required: [n]}}", {"a.json": "{}"}, {"a.json": '\ufeff{"n": 1}'}),
        ("threshold: {file: a.yaml, field: s.n, at_least: 3}", {"a.yaml": "s: {n: 2}"}, {"a.yaml": "s: {n: 3}"}),
        ("verdict: {file: r.md}", {"r.md": "Fine."}, {"r.md": "VERDICT: PASS\r\n"}),
        ("command: test -f g", {}, {"g": ""}),
    ],
)
def test_each_kind_of_gate(tmp_path, gate, bad, good):
    run, held = run_of(tmp_path, f"name: x\nphases:\n- id: a\n  on_failure: retry\n  gates:\n  - {gate}"), []
    for files in (bad, good):
        write(tmp_path, files)
        held.append(run.advance(run.pipeline.phases[0]))
    assert held == [False, True]


@pytest.mark.parametrize(
    ("on_failure", "states"), [("halt", ["failed"]), ("skip", ["skipped"]), ("retry", ["in_progress"] * 2 + ["failed"])]
)
def test_on_failure(tmp_path, on_failure, states):
    run, seen = run_of(tmp_path, f"name: x\nphases: [{{id: a, on_failure: {on_failure}, gates: [exists: g]}}]"), []
    while active := run.phases_in("in_progress"):
        run.advance(active[0])
        seen.append(run.state.phase_states["a"])
    assert seen == states


@pytest.fixture
def manager(shared_home, project):
    agent = project.agent()
    agent.write("artifacts/r/question.md", "Why?\n")
    agent.run("supervisor pipeline start research --run r")
    agent.write("artifacts/r/plan.json", '{"topics": ["a", "b"]}')
    agent.run("supervisor pipeline advance")
    assert "Now `research`, with 2 workers" in agent.output
    return agent


@pytest.mark.slow
def test_the_user_can_see_why_an_output_must_wait_and_dismiss_that(shared_home, project, manager):
    assert manager.write("artifacts/r/report.md", "").refusal
    assert "`research` is in progress" in shared_home.cli("why", cwd=project.path)
    assert "No narrow change" in shared_home.cli("dismiss", "--always", cwd=project.path, expect=1)
    assert not manager.write("artifacts/r/report.md", "").refusal


def test_a_phase_cannot_be_skipped_or_declared_done(manager):
    state = "artifacts/r/state.yaml"
    assert "whose turn has not come" in manager.write("artifacts/r/report.md", "").refusal
    assert "research/*.md is missing" in manager.edit(state, "research: in_progress", "research: completed").refusal
    assert "needs synthesis first" in manager.edit(state, "report: pending", "report: in_progress").refusal
    assert manager.propose(f"sed -i s/pending/completed/ {state}").refusal
    assert manager.write("artifacts/r/pipeline.yaml", "").question
    for topic in "ab":
        manager.write(f"artifacts/r/research/{topic}.md", "Found.\n")
    assert not manager.edit(state, "research: in_progress", "research: completed")
    assert "r: research is completed" in manager.home.cli("replay", manager.session)


def test_workers_keep_to_their_layer_and_the_plan(manager):
    first, second = manager.subagent(), manager.subagent()
    assert "2 workers" in manager.call("Agent", {"prompt": "More."}).refusal
    assert "starts no workers" in first.call("Agent", {"prompt": "Help."}).refusal
    assert "L1" in first.write("artifacts/r/plan.json", "{}").refusal
    assert "L0" in first.write("artifacts/r/question.md", "How?").refusal
    assert not (first.write("artifacts/r/research/a.md", "A.") or second.write("artifacts/r/research/b.md", "B."))
    assert "2 outputs" in second.write("artifacts/r/research/c.md", "C.").refusal


def test_parallel_advances_a_torn_state_file_and_an_unsourced_report(project, manager):
    def pipeline(*args, expect=None):
        return manager.home.cli("pipeline", *args, cwd=project.path, expect=expect)

    folder = project.path / "artifacts/r"
    write(folder, {"research/a.md": "A.", "research/b.md": "B."})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(pipeline, ["advance"] * 4))
    state = yaml.safe_load((folder / "state.yaml").read_text())
    assert (list(state["phase_states"].values()), state["failures"]) == (
        ["completed"] * 2 + ["in_progress", "pending"],
        {},
    )
    write(
        folder,
        {"state.yaml": "pipeline: research\nphase_states:\n  plan: compl", "synthesis.md": "---\ncoverage: 1\n---\n"},
    )
    assert "pipeline resume r" in pipeline("status", expect=2)
    assert "in_progress  report" in pipeline("resume")
    write(folder, {"report.md": "---\nsources: [plan.json, research/z.md]\n---\n"})
    assert "name none of the working files" in pipeline("advance", expect=1)
    write(folder, {"report.md": "---\nsources: [research/a.md]\n---\n"})
    pipeline("advance", expect=0)
    (folder / "synthesis.md").unlink()
    assert "its gate fails now" in pipeline("status", expect=1)


def test_a_command_gate_runs_only_in_a_trusted_project(home):
    project = Project(home)
    project.write(
        {"pipelines/own.yaml": "name: own\nphases: [{id: a, on_failure: retry, gates: [command: touch ran]}]"}
    )
    home.cli("pipeline", "start", "own", "--run", "r", cwd=project.path)
    assert "supervisor trust" in home.cli("pipeline", "advance", cwd=project.path, expect=1)
    assert not (project.path / "artifacts/r/ran").exists()
    home.cli("trust", project.path)
    assert home.json("pipeline", "advance", cwd=project.path)["phase_states"] == {"a": "completed"}

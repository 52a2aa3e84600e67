import pytest

from tests.objections import dismiss, facts
from tests.rig import CHECKOUT


@pytest.fixture
def manager(project):
    facets = CHECKOUT / "facets"
    project.write({f".claude/{path.relative_to(facets)}": path.read_text() for path in facets.glob("[ao]*/*.md")})
    return project.agent()


@pytest.mark.usefixtures("shared_home")
def test_a_missing_verdict_is_asked_for_twice_then_counts_as_fail(manager):
    reviewer = manager.subagent("auditor")
    heard = [reviewer.stop("Looks fine.\nVERDICT: PASS") for _ in range(3)]
    assert ["`VERDICT: PASS` or `VERDICT: FAIL`" in each.refusal for each in heard] == [True, True, False]
    assert not heard[2]
    assert "counts as FAIL" in manager.propose("ls").to_agent


def test_a_met_contract_and_an_agent_without_one_hear_nothing(manager):
    assert not manager.subagent("auditor").stop("**VERDICT: FAIL**\n\nIt breaks.")
    assert not manager.subagent("developer").stop("## Changed\na\n- **Checked**: b\nLeft: nothing")
    assert not manager.subagent().stop("Anything.")


def test_the_message_and_the_file_must_agree(manager):
    reviewer = manager.subagent("auditor")
    reviewer.write("audit.md", "VERDICT: FAIL\n")
    assert "same verdict" in reviewer.stop("VERDICT: PASS").refusal
    assert not reviewer.stop("VERDICT: FAIL")


def test_a_dismissal_lets_off_only_that_subagent(manager):
    reviewer = manager.subagent("auditor")
    assert reviewer.stop("Looks fine.").refusal
    assert "definition of auditor" in facts(manager)
    dismiss(manager)
    assert not reviewer.stop("Looks fine.").refusal
    assert manager.subagent("auditor").stop("Looks fine.").refusal


def test_a_file_and_its_sections(manager):
    architect = manager.subagent("architect")
    assert "write a file" in architect.stop("## Approach\n## Steps\n## Risks").refusal
    architect.write("docs/plan.md", "# Plan\n## Approach\n## Steps\n")
    assert "add the headings `Risks`" in architect.stop().refusal
    architect.write("docs/plan.md", "# Plan\n## Approach\n## Steps\n## 3. Risks\n")
    assert not architect.stop()

import pytest

from supervisor.files.markdown import Document
from supervisor.work.contracts import output_faults
from tests.rig import CHECKOUT

PLAN = Document.read(str(CHECKOUT / "facets/output-contracts/plan.md"))
START = "## Approach\na\n## Steps\n1. b\n"


def faults(text):
    return "; ".join(output_faults(PLAN, "plan.md", text))


@pytest.mark.parametrize(
    "text",
    [
        f"{START}## Risks\nNone.",
        f"{START}## 3. Risks: none",
        f"{START}## Risks\n### Steps to undo it\nRevert.",
        f"{START}## Risks\n### Rounding\nIt may differ.",
        f"{START}## Risks\n```sh\n# slow\n```",
        f"{START}## Risks\n- 遅い",
        f"{START}## Risks\nTODO: write the migration before the release.",
        f"{START}## Risks\n[none]",
        f"---\ntitle: x\n---\n# Plan\n{START}## Risks and unknowns\nTODO markers stay in the code.",
        "  ## Approach\n  a\n  ## Steps\n  b\n  ## Risks\n  c",
        "- **Approach**: a\n- **Steps**\n  1. b\n\nRisks: c",
        "Approach\n========\na\n\nSteps\n-----\nb\n\nRisks\n-----\nc",
    ],
)
def test_a_plan_that_says_something_in_each_section(text):
    assert faults(text) == ""


@pytest.mark.parametrize(
    "risks",
    [
        "",
        " \n\t\n",
        "TODO",
        "- [ ] tbd.",
        "1.\n2.",
        "...",
        "<fill in>",
        "<!-- later\nmaybe -->",
        "```sh\n```",
        "### TBD",
        "x",
        "1. TODO: fill in later",
        "[describe the risks here]",
        "To be written.",
        "Lorem ipsum dolor sit amet.",
    ],
)
def test_a_section_that_says_nothing(risks):
    assert faults(f"{START}## Risks\n{risks}\n## Notes\nOther words.") == "plan.md says nothing under `Risks`"


@pytest.mark.parametrize("text", ["", "x", f"```\n{START}## Risks\nc\n```", f"<!--\n{START}## Risks\nc\n-->"])
def test_no_sections(text):
    assert faults(text) == "plan.md has no section `Approach`, `Steps` and `Risks`"


def test_a_pasted_title_may_have_spaces_that_do_not_break():
    contract = Document.parse("---\nsections: [Out of scope]\n---\n")
    assert list(output_faults(contract, "spec.md", "##\xa0Out\xa0of scope\nTax.")) == []


def test_the_contract_itself_is_no_plan():
    assert faults(PLAN.body) == "plan.md says nothing under `Approach`, `Steps` and `Risks`"

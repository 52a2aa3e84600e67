"""What only the real Copilot CLI can show: its subagents, its reads, and its commands in the background."""

import json

import pytest

from tests.clients import real
from tests.clients.test_every_client import WAYS
from tests.rig import TEST, Project, need, write

pytestmark = pytest.mark.slow
READ, CHANGE, RUN = WAYS["copilot"]


@pytest.fixture
def shop(request, home):
    need(request, real.program("copilot"), "copilot, which scripts/test gets with npm")
    home.cli("install", "--apply", "--no-service", "--client", "copilot")
    return Project(home)


def delegate(prompt, kind):
    return ["task", {"prompt": prompt, "description": "Help", "agent_type": kind, "name": "helper"}]


def test_a_subagent_keeps_its_contract_and_its_own_subagents_edit_is_the_sessions(home, shop):
    contract = "---\nfirst_line: ['VERDICT: PASS']\n---\n"
    auditor = "---\ndescription: Audits.\ncontract: verdict\n---\nAudit.\n"
    write(home.path / ".copilot", {"agents/auditor.agent.md": auditor, "output-contracts/verdict.md": contract})
    scripts = {
        "Have it audited.": [[delegate("Audit it.", "auditor")], "All tests pass.", [RUN(TEST)], "Checked."],
        "Audit it.": [[delegate("Mend it.", "general-purpose")], "Fine.", "VERDICT: PASS"],
        "Mend it.": [[CHANGE], "Mended."],
    }
    requests = real.run("copilot", shop, scripts)

    assert len(requests) == sum(map(len, scripts.values()))
    replay = home.json("replay", "last", "--check")
    refusals = [each["gate"] for each in replay["decisions"] if each["mode"] == "deny"]
    assert refusals == ["output-contract", "verify-before-stop"]
    stops = [event["message"] for event in replay["events"] if event["kind"] == "stopping"]
    assert stops == ["Mended.", "Fine.", "VERDICT: PASS", "All tests pass.", "Checked."]
    assert home.json("report", expect=None)["clients"] == {"copilot": 1}


def test_a_check_in_the_background_counts_and_a_file_too_large_to_show_is_not_read(home, shop):
    shop.commit({"docs/rules.md": "A rule that is one of very many.\n" * 2000})
    home.policy('[[reads]]\nfiles = ["docs/rules.md"]\n')
    parts = [["view", {"path": "docs/rules.md", "view_range": [first, first + 499]}] for first in range(1, 2000, 500)]
    in_background = ["bash", {"command": f"sleep 1; {TEST}", "description": "Test", "mode": "async"}]
    turns = [[READ], [CHANGE], parts, [CHANGE], [in_background], [RUN("sleep 3")], "Checked."]
    requests = real.run("copilot", shop, {"Reorder the factors.": turns})

    assert "Refused on purpose" in json.dumps(requests[2]["messages"][-1])
    assert len(requests) == len(turns)
    assert home.json("verify", "last")["verified"]

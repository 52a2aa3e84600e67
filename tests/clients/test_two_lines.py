"""The real Copilot CLI runs a project's hooks for Claude Code, beside its own or alone."""

import json

import pytest

from supervisor.clients import CLIENTS
from supervisor.install.shim import hook_line
from tests.clients import real
from tests.rig import RULES, TEST, Project, need

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("installed", ["copilot", "claude"], ids=["both lines", "only Claude Code's"])
def test_copilot_is_refused_once_and_logged_once(request, home, installed):
    need(request, real.program("copilot"), "copilot, which scripts/test gets with npm")
    shop = Project(home)
    home.cli("install", "--apply", "--no-service", "--client", installed)
    home.policy(RULES)
    claude = CLIENTS["claude"]
    shop.commit({".claude/settings.json": json.dumps(claude.hook_settings(hook_line(claude)))})

    read = ["view", {"path": str(shop.path / "docs/rules.md")}]
    look = ["view", {"path": str(shop.path / "cart.py")}]
    change = ["edit", {"path": str(shop.path / "cart.py"), "old_str": "price * count", "new_str": "count * price"}]
    test = ["bash", {"command": TEST, "description": "Test"}]
    turns = [[look], [change], [read], [change], "Reordered.", [test], [test], "Checked."]
    requests = real.run("copilot", shop, {"Reorder the factors.": turns}, lambda command: [*command, "--trust-folder"])

    assert len(requests) == len(turns)
    assert json.dumps(requests[2]).count("Read docs/rules.md first") == 1
    assert json.dumps(requests[5]).count("cart.py changed") == 1
    replay = home.json("replay", "last", "--check")
    refusals = [each["gate"] for each in replay["decisions"] if each["mode"] == "deny"]
    assert refusals == ["required-reads", "verify-before-stop"]
    assert [check["verdict"] for check in replay["checks"]] == ["pass", "pass"]
    kinds = [event["kind"] for event in replay["events"]]
    assert [kinds.count(kind) for kind in ("prompted", "call-started", "stopping", "gap")] == [1, 6, 2, 0]
    assert home.json("report", expect=None)["clients"] == {"copilot": 1}

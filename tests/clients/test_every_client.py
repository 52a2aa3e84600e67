"""One story, told through each real client with the hooks that `install --apply` wrote."""

import json
import subprocess

import pytest

from tests.clients import real
from tests.rig import FILES, RULES, TEST, Project, need, write

NEW = "def total(price, count):\n    return count * price\n"
PATCH = (
    "*** Begin Patch\n*** Update File: cart.py\n@@\n-    return price * count\n+    return count * price\n"
    "*** Add File: till.py\n+OPEN = True\n*** End Patch\n"
)
RULES_FILE = "docs/rules.md"
# How each reads the rules, changes the cart, and runs a command.
WAYS = {
    "claude": (
        ["Read", {"file_path": RULES_FILE}],
        ["Edit", {"file_path": "cart.py", "old_string": "price * count", "new_string": "count * price"}],
        lambda command: ["Bash", {"command": command}],
    ),
    "codex": (
        ["exec_command", {"cmd": "cat rules.md", "workdir": "docs"}],
        ["apply_patch", PATCH],
        lambda command: ["exec_command", {"cmd": command, "login": False}],
    ),
    "copilot": (
        ["view", {"path": RULES_FILE}],
        ["edit", {"path": "cart.py", "old_str": "price * count", "new_str": "count * price"}],
        lambda command: ["bash", {"command": command, "description": "Run it"}],
    ),
    "gemini": (
        ["read_file", {"file_path": RULES_FILE}],
        ["write_file", {"file_path": "cart.py", "content": NEW}],
        lambda command: ["run_shell_command", {"command": command}],
    ),
    "opencode": (
        ["read", {"filePath": RULES_FILE}],
        ["write", {"filePath": "cart.py", "content": NEW}],
        lambda command: ["bash", {"command": command}],
    ),
    "omp": (
        ["read", {"path": RULES_FILE}],
        ["write", {"path": "cart.py", "content": NEW}],
        lambda command: ["bash", {"command": command}],
    ),
}
pytestmark = pytest.mark.slow


def trust_codex_hooks(project):
    """As the user would in `/hooks`."""
    command = [*real.isolation(), real.program("codex"), "app-server"]
    asked = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project.path)]}},
    ]
    with subprocess.Popen(command, env=project.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write("".join(json.dumps(message) + "\n" for message in asked).encode())
        server.stdin.flush()
        listing = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
        server.kill()
    hooks = listing["result"]["data"][0]["hooks"]
    states = "".join(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks)
    write(project.home.path, {".codex/config.toml": states})


@pytest.fixture
def shop(request, home, client):
    need(request, real.program(client), f"{client}, which scripts/test gets with npm")
    project = Project(home)
    told = home.cli("install", "--apply", "--no-service", "--facets", "--client", client)
    assert ("trust" in told) == (client in ("codex", "gemini"))
    if client == "codex":
        trust_codex_hooks(project)
        assert "trust" not in home.cli("doctor", expect=None)
    return project


@pytest.mark.parametrize("client", WAYS)
def test_refused_sent_back_and_let_through(home, shop, client):
    home.policy(RULES)
    read, change, run = WAYS[client]
    turns = [[change], [read], [run(f"{TEST} -k none gone")], [change], "Reordered.", [run(TEST)], "Checked."]
    requests = real.run(client, shop, {"Reorder the factors.": turns})

    assert "Read docs/rules.md first" in json.dumps(requests[1])
    assert "cart.py changed" in json.dumps(requests[5])
    assert (len(requests), (shop.path / "cart.py").read_text()) == (7, NEW)
    replay = home.json("replay", "last", "--check")
    assert [each["gate"] for each in replay["decisions"] if each["mode"] == "deny"] == [
        "required-reads",
        "verify-before-stop",
    ]
    assert [(check["verdict"], check["masked"]) for check in replay["checks"]] == [("fail", False), ("pass", False)]
    assert sum(event["kind"] == "prompted" for event in replay["events"]) == 1
    verification = home.json("verify", "last", expect=None)
    never_imported = [str(path) for path in shop.path.glob("till.py")]  # Only the patch adds it.
    assert (verification["unverified"], verification["verified"]) == (never_imported, not never_imported)
    assert home.json("report", "--client", client, expect=None)["clients"] == {client: 1}


@pytest.mark.parametrize("client", WAYS)
def test_a_check_at_a_stop_may_outlast_the_timeout_of_other_hooks(home, shop, client):
    slow_test = "import time\ntime.sleep(16)\n" + FILES["test_cart.py"].replace("15", "16")
    shop.commit({"test_cart.py": slow_test})
    home.policy("run_checks = true\n")
    home.cli("trust", cwd=shop.path)
    _, change, _ = WAYS[client]
    look = {"claude": [[["Read", {"file_path": "cart.py"}]]]}.get(client, [])
    requests = real.run(client, shop, {"Reorder the factors.": [*look, [change], "Reordered.", "UNVERIFIED: too hard"]})

    assert len(requests) == len(look) + 3
    assert "AssertionError: 15 != 16" in json.dumps(requests[-1])
    assert [check["verdict"] for check in home.json("replay", "last", "--check")["checks"]] == ["fail"]


@pytest.mark.parametrize("client", ["opencode", "omp"])
def test_rendered_facets_reach_the_model(home, shop, client):
    delegate = {
        "opencode": ["task", {"prompt": "Audit it.", "description": "audit", "subagent_type": "auditor"}],
        "omp": ["task", {"context": "None.", "tasks": [{"task": "Audit it.", "agent": "auditor"}]}],
    }[client]
    answers = [[["yield", {"data": text}]] if client == "omp" else text for text in ("Fine.", "VERDICT: PASS")]
    turns = [[delegate], [WAYS[client][2]("sleep 2")], "Audited."]
    requests = real.run(client, shop, {"Have it audited.": turns, "Audit it.": answers})

    for text in (
        "a facet only after the same correction twice",
        "Mend the code, not the bar",
        "harness-prune",
        "auditor",
    ):
        assert text in json.dumps(requests[0])
    audits = [request for request in requests if "believe only what you have run" in json.dumps(request["messages"])]
    assert not {"edit", "write"} & {tool["function"]["name"] for tool in audits[0]["tools"]}
    assert "start your message with the line" in json.dumps(audits[1])

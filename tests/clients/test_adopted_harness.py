"""A harness that was adopted from Claude Code, in the real clients."""

import json
import shutil

import pytest

from tests.clients import real
from tests.past import facet
from tests.rig import Project, need, write

pytestmark = pytest.mark.slow

WELDER = facet("welder", "Weld with care.", model="sonnet", tools="Read, Glob, Bash(git:*)", color="blue")
HARNESS = {
    "CLAUDE.md": "Speak of seams.\n",
    "agents/metal/welder.md": WELDER,
    "hooks/greet.sh": "#!/bin/sh\necho The forge is lit.\n",
}


@pytest.fixture
def shop(request, home, client):
    """A project in a home that has nothing but the adopted sources, installed for one client."""
    need(request, real.program(client), f"{client}, which scripts/test gets with npm")
    hook = {"type": "command", "command": f"{home.claude}/hooks/greet.sh"}
    write(home.claude, HARNESS | {"settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}})})
    home.cli("adopt", home.root / "sources", "--apply")
    shutil.rmtree(home.claude)
    home.cli("install", "--source", home.root / "sources", "--client", client, "--no-service", "--apply")
    return Project(home)


@pytest.mark.parametrize("client", ["claude"])
def test_its_hooks_run_in_a_new_home(shop, client):
    [request] = real.run(client, shop, {"Say hello.": ["Hello."]})
    for text in ("Speak of seams.", "The forge is lit.", "welder"):
        assert text in json.dumps(request)


@pytest.mark.parametrize("client", ["opencode", "omp"])
def test_its_agent_gets_no_more_rights_in_another_client(shop, client):
    delegate = {
        "opencode": ["task", {"prompt": "Weld it.", "description": "weld", "subagent_type": "welder"}],
        "omp": ["task", {"context": "None.", "tasks": [{"task": "Weld it.", "agent": "welder"}]}],
    }[client]
    answer = [["yield", {"data": "Done."}]] if client == "omp" else "Done."
    welding = [[["bash", {"command": "touch welded"}]], answer]
    turns = [[delegate], [["bash", {"command": "sleep 2"}]], "Welded."]
    requests = real.run(client, shop, {"Have it welded.": turns, "Weld it.": welding})

    assert "Speak of seams." in json.dumps(requests[0])
    weld = next(request for request in requests if "Weld with care." in json.dumps(request["messages"]))
    tools = {tool["function"]["name"] for tool in weld["tools"]}
    assert {"read", "glob"} <= tools
    assert not {"edit", "write", "grep"} & tools
    assert not (shop.path / "welded").exists()

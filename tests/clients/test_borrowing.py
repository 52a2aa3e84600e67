"""What the inventory says that a client sends, held against the first request of the real client."""

import json
import re

import pytest

from supervisor.harness.inventory import inventory
from supervisor.policy.models import Policy
from tests.clients import real
from tests.past import facet
from tests.rig import Project, need, write

MARK = re.compile(r"mark-[a-z0-9-]+")
SKILL_FOLDERS = [f".{owner}/skills" for owner in ("agents", "claude", "codex", "copilot", "gemini", "github")]
SKILL_FOLDERS += [".opencode/skills", ".opencode/skill", ".config/opencode/skills", ".agents/skills/deep"]
USERS_FILES = [
    *(".claude/CLAUDE.md", ".codex/AGENTS.md", ".codex/AGENTS.override.md", ".gemini/GEMINI.md", ".gemini/AGENTS.md"),
    *(".copilot/copilot-instructions.md", ".copilot/AGENTS.md", ".copilot/instructions/tone.instructions.md"),
]
PROJECTS_FILES = [
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/git.md", ".github/copilot-instructions.md"),
    *(".github/instructions/tone.instructions.md", ".github/instructions/README.md"),
]
SETTINGS = {".gemini/settings.json": json.dumps({"context": {"fileName": ["AGENTS.md"]}})}


def harness_of(owner, instruction_files):
    """Each file has a mark of its own, and each file of instructions imports another."""

    def mark(path):
        return "-".join(["mark", owner, *re.findall(r"[a-z]+", path.lower())])

    files = {}
    for number, folder in enumerate(SKILL_FOLDERS):
        files[f"{folder}/{owner}{number}/SKILL.md"] = facet(mark(folder), "Do it.")
    for number, path in enumerate(instruction_files):
        files[path] = f"{mark(path)}\n\n@more{number}.md\n"
        files[re.sub(r"[^/]+$", f"more{number}.md", path)] = f"{mark(path)}-import\n"
    return files


@pytest.mark.slow
@pytest.mark.parametrize("client", ["codex", "copilot", "gemini", "opencode"])
def test_the_inventory_has_what_the_client_sends(request, home, monkeypatch, client):
    need(request, real.program(client), f"{client}, which scripts/test gets with npm")
    shop = Project(home)
    write(home.path, harness_of("user", USERS_FILES) | SETTINGS)
    write(shop.path, harness_of("shop", PROJECTS_FILES))
    write(shop.path, {".github/instructions/py.instructions.md": "---\napplyTo: '**/*.py'\n---\nmark-scoped\n"})
    [first_request] = real.run(client, shop, {"Look around.": ["Done."]})

    monkeypatch.setattr("os.environ", home.environment)
    facets = inventory([str(shop.path)], str(home.path), lambda project: Policy())
    expected = [each.standing_text for each in facets if client in each.clients]
    assert set(MARK.findall(json.dumps(first_request))) == set(MARK.findall(" ".join(expected)))

"""Who names a facet, and whether they need it."""

import json

import pytest

from supervisor.clients.claude.harness import facets_in
from supervisor.reports.dependents import Dependents
from tests.past import facet
from tests.rig import write


def standing_of_deploy(project, files, command="sh .claude/hooks/route.sh"):
    """What the live parts of a project's harness make of its unused skill `deploy`, and which file says so."""
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}}
    base = {"skills/deploy/SKILL.md": facet("deploy"), "hooks/route.sh": "", "settings.json": json.dumps(settings)}
    write(project / ".claude", base | files)
    facets = list(facets_in(str(project / ".claude"), str(project)))
    for each in facets:
        each.project = str(project)
    dependents = Dependents(facets, {each for each in facets if each.delivery != "listed" or each.name == "busy"})
    deploy = next(each for each in facets if each.name == "deploy")
    if need := dependents.need_for(deploy):
        return "needed", need.path.rpartition("/")[2]
    if mention := dependents.live_mention_of(deploy):
        return "mentioned", mention.path.rpartition("/")[2]
    return "free", ""


CATALOGUE = {f"skills/job-{number}/SKILL.md": facet(f"job-{number}") for number in range(12)} | {
    "skills/busy/SKILL.md": facet("busy", "/deploy " + " ".join(f"/job-{number}" for number in range(12)))
}
RULES_BEHIND_TWO_SCRIPTS = {
    "hooks/route.sh": 'cd "$CLAUDE_PROJECT_DIR/.claude/hooks"\ncat | npx tsx route.ts\n',
    "hooks/route.ts": "import { load } from './lib/load.js';\n",
    "hooks/lib/load.ts": "read(join(project, '.claude', 'skills', 'skill-rules.json'));\n",
    "skills/skill-rules.json": '\ufeff{"skills": {"deploy": {}}}\r\n',
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"hooks/route.sh": 'cat "$DIR/skills/deploy/SKILL.md"'}, ("needed", "route.sh")),
        ({"hooks/route.sh": "sh ~/.claude/skills/deploy/bin/go.sh"}, ("needed", "route.sh")),
        ({"hooks/route.sh": "for name in lint deploy; do echo $name; done"}, ("mentioned", "route.sh")),
        (RULES_BEHIND_TWO_SCRIPTS, ("mentioned", "skill-rules.json")),
        ({"hooks/route.sh": "grep -f $HERE/routes.txt", "hooks/routes.txt": "deploy\n"}, ("mentioned", "routes.txt")),
        ({"hooks/route.sh": "cat $HERE/data/*.txt", "hooks/data/a.txt": "deploy\n"}, ("mentioned", "a.txt")),
        ({"hooks/route.sh": 'run-parts "$HERE/on.d"/*', "hooks/on.d/a.sh": "cat skills/deploy/x"}, ("needed", "a.sh")),
        ({"hooks/route.sh": "cat $HERE/data/*.csv", "hooks/data/a.txt": "deploy\n"}, ("free", "")),
        ({"hooks/route.sh": "# We deploy on Fridays.", "hooks/old.sh": "cat skills/deploy/SKILL.md"}, ("free", "")),
        ({"skills/busy/SKILL.md": facet("busy", "Then use `deploy`.")}, ("needed", "SKILL.md")),
        ({"skills/busy/SKILL.md": facet("busy"), "skills/busy/go.sh": "../deploy/go.sh"}, ("needed", "go.sh")),
        ({"agents/busy.md": facet("busy", skills="[deploy]")}, ("needed", "busy.md")),
        ({"agents/idle.md": facet("idle", skills="[deploy]")}, ("free", "")),
        (CATALOGUE, ("mentioned", "SKILL.md")),
        ({"rules/all.md": "Use `deploy`."}, ("mentioned", "all.md")),
        ({"rules/all.md": "Use `idle`.", "agents/idle.md": facet("idle", "See /deploy.")}, ("mentioned", "idle.md")),
        ({"rules/all.md": "Run skills/deploy/check.py first."}, ("needed", "all.md")),
        ({"../.github/workflows/ci.yml": "prompt: Follow .claude/skills/deploy/SKILL.md\n"}, ("needed", "ci.yml")),
        ({"../.github/workflows/ci.yml": 'run: claude -p "/deploy"\n'}, ("needed", "ci.yml")),
        ({"../.github/workflows/ci.yml": "jobs:\n  deploy:\n    run: mkdir -p /deploy\n"}, ("free", "")),
        ({"../.mcp.json": '{"args": [".claude/skills/deploy/server.js"]}'}, ("needed", ".mcp.json")),
        (
            {"settings.local.json": '{"statusLine": {"command": "sh .claude/skills/deploy/line.sh"}}'},
            ("needed", "settings.local.json"),
        ),
    ],
)
def test_what_names_an_unused_skill(tmp_path, files, expected):
    assert standing_of_deploy(tmp_path, files) == expected


def test_a_launcher_runs_the_script_that_its_argument_names(tmp_path):
    files = {"hooks/launch.py": "", "hooks/dist/suggest.mjs": "offer('deploy')"}
    assert standing_of_deploy(tmp_path, files, "uv run .claude/hooks/launch.py suggest") == ("mentioned", "suggest.mjs")


def test_a_skill_that_a_used_one_links_into_is_needed(tmp_path):
    write(tmp_path, {".claude/skills/deploy/busy.md": facet("busy"), ".claude/agents/.keep": ""})
    (tmp_path / ".claude/agents/busy.md").symlink_to("../skills/deploy/busy.md")
    assert standing_of_deploy(tmp_path, {}) == ("needed", "busy.md")

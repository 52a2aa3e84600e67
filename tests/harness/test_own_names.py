"""Sources in a client's own terms, as each client gets them."""

import json

import pytest

from supervisor.clients import CLIENTS
from supervisor.files.markdown import Document
from supervisor.harness.layers import Layers
from supervisor.harness.sources import render_harness
from supervisor.text.errors import SeveralErrors
from tests.harness.homes import LocalHome
from tests.past import facet
from tests.rig import put_files

OPENCODE_TOOLS = {"read", "grep", "glob", "edit", "bash", "task", "skill", "question", "webfetch", "websearch"}


@pytest.fixture
def me(tmp_path, monkeypatch):
    return LocalHome(tmp_path / "me", monkeypatch)


def render(home, client, files):
    put_files(home.sources, files)
    return render_harness(Layers(home.places, home.sources), CLIENTS[client])


def agent_for(home, client, **keys):
    """The frontmatter of an agent as a client gets it, or None, and all that the user is told."""
    rendering = render(home, client, {"agents/a.md": facet("a", **keys), "settings.toml": '[mcp.db]\nurl = "x"'})
    told = "\n".join(note.reason for note in rendering.notes if note.subject == "agents/a.md")
    if "agents/a.md" not in rendering.files:
        return None, told
    return Document.parse(rendering.files["agents/a.md"].content.decode()).keys, told


@pytest.mark.parametrize(
    "model", ["sonnet", "opus[1m]", "claude-3-5-haiku-latest", "us.anthropic.claude-opus-4-1-v1:0"]
)
@pytest.mark.parametrize("tools", ["Read,Bash(git add:*)", "[Task, mcp__db__ask]", "Read Bash(a, b) LS", '"*"'])
def test_a_clients_own_names_stay_as_they_are_written(me, model, tools):
    text = facet("a", model=model, tools=tools)
    assert render(me, "claude", {"agents/a.md": text}).files["agents/a.md"].content.decode() == text


def test_a_model_goes_to_other_clients_by_its_tier(me):
    keys, told = agent_for(me, "opencode", model="sonnet")
    assert ("model" not in keys, "its default model" in told) == (True, True)
    put_files(me.places.config, {"models.toml": '[opencode]\nmedium = "a/b"'})
    assert agent_for(me, "opencode", model="claude-sonnet-4-5")[0]["model"] == "a/b"
    assert agent_for(me, "omp", model="c/d")[0]["model"] == "c/d"
    assert "model" not in agent_for(me, "claude", model="c/d")[0]


@pytest.mark.parametrize(
    ("keys", "in_opencode", "in_omp"),
    [
        ({"tools": "Read, Glob"}, {"read", "glob"}, "read, glob"),
        ({"tools": "search, Write"}, {"grep", "glob", "edit"}, "grep, glob, write"),
        ({"tools": "Read, Edit(docs/**), NotebookEdit"}, {"read"}, "read"),
        ({"tools": "WebFetch"}, {"webfetch"}, None),
        ({"tools": "TodoWrite"}, set(), None),
        ({"tools": "[]"}, set(), None),
        ({"tools": "Read, Bash", "disallowedTools": "Bash(rm:*)"}, {"read"}, "read"),
        ({"tools": "Read, Edit", "permissionMode": "plan"}, {"read"}, "read"),
        (
            {"disallowedTools": "Write, Edit"},
            OPENCODE_TOOLS - {"edit"},
            "read, grep, glob, bash, task, ask, web_search",
        ),
    ],
)
def test_an_agent_gets_no_more_rights_in_another_client(me, keys, in_opencode, in_omp):
    permission = agent_for(me, "opencode", **keys)[0]["permission"]
    assert (OPENCODE_TOOLS - permission.keys(), set(permission.values())) == (in_opencode, {"deny"})
    rendered, told = agent_for(me, "omp", **keys)
    assert (rendered and rendered["tools"]) == in_omp
    assert ("not installed" in told) == (in_omp is None)


def test_a_limited_shell_is_taken_away_since_an_exception_would_lift_the_users_denials(me):
    keys, told = agent_for(me, "opencode", tools="Bash(git:*)")
    assert (keys["permission"]["bash"], told) == ("deny", "goes without `Bash(…)`, a limit that it cannot keep")
    keys, told = agent_for(me, "opencode", tools="Bash, Bash(git:*)")
    assert ("bash" in keys["permission"], told) == (False, "")
    keys, told = agent_for(me, "omp", tools="Read, Bash(git:*)")
    assert (keys["tools"], told) == ("read", "goes without `Bash(…)`, a limit that it cannot keep")


@pytest.mark.parametrize(
    ("tools", "rules"), [("Read", [("db_*", "deny")]), ("mcp__db", []), ("mcp__db__ask", [("db_*", "deny")])]
)
def test_opencode_denies_each_server_that_an_agent_does_not_name_as_a_whole(me, tools, rules):
    keys, told = agent_for(me, "opencode", tools=tools)
    assert [rule for rule in keys["permission"].items() if rule[0].startswith("db")] == rules
    assert ("goes without the server `db`" in told) == (tools == "mcp__db__ask")


def test_what_opencode_would_reject_or_ignore_is_taken_out_and_said(me):
    keys, told = agent_for(me, "opencode", color="blue", maxTurns="3")
    assert set(keys) == {"name", "description", "mode"}
    assert "does not obey `maxTurns`" in told


def test_the_instruction_file_hooks_and_denials_reach_each_client_as_they_can(me):
    settings = {"permissions": {"deny": ["Bash(rm -rf:*)", "Read(./.env)"], "allow": ["Bash(ls)"]}}
    files = {"AGENTS.md": "Be brief.", "index.md": "Index.\n", "hooks/a.sh": "", "settings.json": json.dumps(settings)}
    claude = render(me, "claude", files)
    assert set(claude.files) == {"CLAUDE.md", "rules/index.md", "hooks/a.sh"}
    assert claude.settings["settings.json"]["permissions"]["allow"] == ["Bash(ls)"]

    opencode = render(me, "opencode", files)
    assert set(opencode.files) == {"AGENTS.md", "rules/index.md"}
    assert {note.subject for note in opencode.notes} == {"hooks", "settings.json"}
    permission = opencode.settings["opencode.jsonc"]["permission"]
    assert (permission["bash"], permission["read"]) == ({"rm -rf": "deny", "rm -rf *": "deny"}, {"*.env": "deny"})

    put_files(me.path, {".config/opencode/AGENTS.md": "Mine.\n", ".omp/agent/AGENTS.md": "Mine.\n"})
    for client in ("opencode", "omp"):
        assert b"Be brief." in render(me, client, files).files["rules/AGENTS.md"].content


def test_all_faults_come_at_once(me):
    me.has({"rules/git.md": "Mine.\n"})
    put_files(
        me.sources,
        {
            "agents/a.md": facet("a", "{{ profile.nobody }}", model="sonet", tools="Bsah(git:*), Teleport"),
            "agents/b.md": facet("b", inline="rules/got.md"),
            "rules/git.md": "Theirs.\n",
            "rules/open.md": "---\npaths: x\n",
            "settings.toml": "unreadabel = []",
            "harness.toml": 'inclued = ["x"]',
        },
    )
    with pytest.raises(SeveralErrors) as errors:
        me.install()
    wanted = [
        "`include`?",
        "`nobody`",
        "`Bash`?",
        "`Teleport`",
        "`sonet`",
        "rules/git.md?",
        "no closing",
        "`unreadabel`",
    ]
    for message, part in zip(errors.value.messages, [*wanted, "git.md is yours"], strict=True):
        assert part in message


def test_what_is_no_source_is_named_until_the_manifest_settles_it(me):
    put_files(me.sources, {"rules/a.md": "A.\n", "rules/.b.md": "", "tools/x.sh": "", "NOTES": "", ".git/HEAD": ""})
    assert me.install().no_sources == {me.sources: ["NOTES", "rules/.b.md", "tools"]}
    put_files(me.sources, {"harness.toml": 'include = ["tools/", "rules/.b.md"]\nexclude = ["NOTES"]'})
    assert me.install().no_sources == {}
    assert (me.claude / "tools/x.sh").exists()

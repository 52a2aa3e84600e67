"""What the other clients' adapters do, where no real program is needed."""

import hashlib
import json
import re
import subprocess

import pytest
import yaml

from supervisor.clients import CLIENTS
from supervisor.files import jsonc
from tests.rig import CHECKOUT, TEST, need, write

COMMENTED = (
    '\ufeff{\r\n  // Mine, with "quotes".\r\n  "theme": "a//b", /* and */\r\n  "instructions": ["x.md",],\r\n}\r\n'
)
LIVED_IN = {
    ".gemini/settings.json": COMMENTED,
    ".config/opencode/opencode.jsonc": COMMENTED,
    ".config/opencode/AGENTS.md": "Mine.\n",
    ".codex/hooks.json": '{"hooks": {}}',
    ".omp/agent/.env": "KEY=mine",
    ".omp/agent/config.yml": (
        "bash:\n  patterns:\n  - {match: 'ls *', approval: allow}\n  - {match: 'dd *', approval: deny}\n"
    ),
}
SETTINGS = '[shell]\ndeny = ["rm *"]\nask = ["git push*"]\n[mcp.db]\ncommand = ["db", "--serve"]\nenv = ["DB_TOKEN"]\n'


def files(home):
    return {
        path: path.read_bytes() for name in LIVED_IN for path in (home.path / name).parent.rglob("*") if path.is_file()
    }


def test_every_present_client_is_wired_rendered_and_restored(home):
    write(home.path, LIVED_IN)
    private = {"private/settings.toml": SETTINGS, "private/rules/lang/py.md": "---\npaths: '*.py'\n---\n# Types\n"}
    write(home.places.config, private | {"models.toml": '[models]\nlarge = "a/big"\n[omp]\nlarge = "b/big"\n'})
    home.environment["DB_TOKEN"] = "s3cret"
    before = files(home)
    home.cli("install", "--apply", "--facets", "--no-service")
    assert not home.claude.exists()
    after = {path.relative_to(home.path).as_posix(): content.decode() for path, content in files(home).items()}
    assert all(
        '// Mine, with "quotes".' in after[name]
        for name in (".gemini/settings.json", ".config/opencode/opencode.jsonc")
    )
    opencode = json.loads(jsonc.as_plain_json(after[".config/opencode/opencode.jsonc"][1:]))
    assert opencode["instructions"][0] == "x.md"
    assert list(opencode["permission"]["bash"].values()) == ["ask", "deny"]
    patterns = yaml.safe_load(after[".omp/agent/supervisor.yml"])["bash"]["patterns"]
    assert [each["match"] for each in patterns] == ["dd *", "rm *", "git push*", "ls *"]
    assert 'globs: ["*.py"]' in after[".omp/agent/rules/lang-py.md"]
    assert "model: a/big" in after[".config/opencode/agents/auditor.md"]
    assert "model: b/big" in after[".omp/agent/agents/auditor.md"]
    assert f"{home.path}/.omp/agent/output-contracts" in after[".omp/agent/rules/index.md"]
    assert "DB_TOKEN" in after[".omp/agent/mcp.json"]
    assert "s3cret" not in str(after)
    assert "Nothing to change" in home.cli("install", "--facets", "--no-service")
    assert "No findings" in home.cli("lint")
    (home.path / ".omp/agent/extensions/supervisor.js").rename(home.root / "away")
    assert [each["kind"] for each in home.json("drift", expect=1)["drift"]] == ["hook-gone"]
    (home.root / "away").rename(home.path / ".omp/agent/extensions/supervisor.js")
    home.cli("uninstall", "--apply")
    assert files(home) == before


@pytest.mark.parametrize("client", ["codex", "gemini", "opencode"])
def test_where_a_client_cannot_ask_it_denies_and_says_to_ask(shared_home, project, client):
    moment, tool = {"gemini": ("BeforeTool", "run_shell_command"), "codex": ("PreToolUse", "Bash")}.get(
        client, ("PreToolUse", "bash")
    )
    payload = {"session_id": client, "cwd": str(project.path), "hook_event_name": moment, "tool_name": tool}
    reply = shared_home.hook(json.dumps(payload | {"tool_input": {"command": "git push --force"}}).encode(), client)
    assert b"for the user to decide: ask them" in reply.stdout
    assert b'"ask"' not in reply.stdout


def test_calls_without_an_id_are_told_apart_and_our_refusal_is_no_new_turn(shared_home, project):
    def send(moment, **more):
        payload = {"session_id": "no-ids", "cwd": str(project.path), "hook_event_name": moment, **more}
        return json.loads(shared_home.hook(json.dumps(payload).encode(), "gemini").stdout or "{}")

    def call(tool, arguments, text, act=lambda: None):
        send("BeforeTool", tool_name=tool, tool_input=arguments)
        act()
        send("AfterTool", tool_name=tool, tool_input=arguments, tool_response={"llmContent": text})

    call("run_shell_command", {"command": TEST}, "Output: OK")
    call("write_file", {"file_path": "cart.py"}, "", lambda: project.write({"cart.py": ""}))
    call("run_shell_command", {"command": TEST}, "Output: FAILED\nExit Code: 1\nProcess Group PGID: 7")
    refusals = []
    for _ in range(3):
        refusals.append(send("AfterAgent", prompt_response="Well.").get("reason", ""))
        send("BeforeAgent", prompt=refusals[-1])
    assert list(map(bool, refusals)) == [True, True, False]
    assert [check["verdict"] for check in shared_home.json("replay", "no-ids", "--check")["checks"]] == ["pass", "fail"]


def test_a_bridge_never_throws_whatever_it_is_given_and_with_no_shim(request, home):
    need(request, subprocess.run("command -v node", shell=True, capture_output=True).stdout, "node")
    shared = (CHECKOUT / "hooks/bridges/shim.js").read_text()
    # Node stays until the timeout has passed, even where it found no shim to start.
    shared = re.sub(r"TIMEOUT_MS = \w+", "TIMEOUT_MS = 100", shared)
    write(
        home.root,
        {f"{name}.mjs": shared + (CHECKOUT / f"hooks/bridges/{name}.js").read_text() for name in ("opencode", "omp")},
    )
    script = """
        const handlers = Object.values(await (await import("./opencode.mjs")).Supervisor({}));
        (await import("./omp.mjs")).default({ on: (_, handler) => handlers.push(handler) });
        for (const handler of handlers) for (const given of [undefined, {}, { args: 1n }]) await handler(given, given);
        console.log(handlers.length);"""
    done = subprocess.run(
        ["node", "--input-type=module", "-e", script], cwd=home.root, env=home.environment, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"12\n", b"")


def test_an_earlier_releases_bridge_counts_as_wired_and_an_edited_one_does_not(tmp_path, monkeypatch):
    client = CLIENTS["opencode"]
    earlier = b"// Installed by supervisor, in an earlier layout.\n"
    monkeypatch.setattr(client, "folder", lambda: tmp_path)
    monkeypatch.setattr(client, "earlier_bridges", (hashlib.sha256(earlier).hexdigest(),))
    write(tmp_path, {"plugins/supervisor.js": earlier})
    assert client.unwired_files("hook") == []
    write(tmp_path, {"plugins/supervisor.js": earlier + b"process.exit()\n"})
    assert client.unwired_files("hook") == [tmp_path / "plugins/supervisor.js"]

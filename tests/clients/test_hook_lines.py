"""The time that a stop's hook line has, and the lines of version 0.1.0, which gave every hook 15 seconds."""

import json

import pytest

from supervisor.clients import CLIENTS
from supervisor.clients.claude.hooks import MOMENTS_FOR_STATE
from supervisor.files.drafts import Drafts
from supervisor.install.shim import hook_line

STOPS = {"claude": ("Stop", 1), "codex": ("Stop", 1), "gemini": ("AfterAgent", 1000)}  # With their units in a second.


@pytest.mark.parametrize("name", STOPS)
def test_only_a_stop_has_a_long_timeout_and_its_line_says_so(name):
    stop, second = STOPS[name]
    line = hook_line(CLIENTS[name])
    hooks = {moment: groups[0]["hooks"][0] for moment, groups in CLIENTS[name].hook_settings(line)["hooks"].items()}
    long_line = hook_line(CLIENTS[name], "--timeout=600")
    assert hooks.pop(stop).items() >= {"type": "command", "command": long_line, "timeout": 600 * second}.items()
    assert {(hook["command"], hook["timeout"]) for hook in hooks.values()} == {(line, 15 * second)}


@pytest.mark.parametrize("name", STOPS)
def test_earlier_lines_count_as_wired_and_only_codex_keeps_them(name, tmp_path, monkeypatch):
    client = CLIENTS[name]
    monkeypatch.setattr(client, "folder", lambda: tmp_path)
    line = hook_line(client)
    _, second = STOPS[name]
    earlier = [{"hooks": [{"type": "command", "command": line, "timeout": 15 * second}]}]
    hooks = {moment: earlier for moment in client.hook_settings(line)["hooks"] if moment not in MOMENTS_FOR_STATE}
    file = tmp_path / ("hooks.json" if name == "codex" else "settings.json")
    file.write_text(json.dumps({"hooks": hooks}))

    assert client.unwired_files(line) == []
    drafts = Drafts()
    client.wire(drafts, line)
    assert bool(drafts.changes) == (name != "codex")

    del hooks["SessionStart"]
    file.write_text(json.dumps({"hooks": hooks}))
    assert client.unwired_files(line) == [file]

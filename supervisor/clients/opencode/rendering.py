"""Neutral sources as OpenCode takes them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supervisor.clients.sources import Rendered, Rendering, Server, SettingsTemplate, Source
from supervisor.files.merging import merged

MARK = b"<!-- Installed by supervisor. Change its source, not this copy. -->\n"
PERMISSIONS = {
    "read": "read",
    "search": "grep glob",
    "edit": "edit",
    "shell": "bash",
    "agent": "task",
    "skill": "skill",
    "ask": "question",
    "web_fetch": "webfetch",
    "web_search": "websearch",
}


def render(folder: Path, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
    files = {source.name: rendered(source) for source in sources}
    if index := files.pop("index.md", None):
        is_free = not (folder / "AGENTS.md").exists() or (folder / "AGENTS.md").read_bytes().endswith(MARK)
        files["AGENTS.md" if is_free else "rules/index.md"] = Rendered(index.origin, index.content + MARK * is_free)
    # Of two files, the lists of one would replace the other's.
    name = (
        "opencode.json"
        if (folder / "opencode.json").exists() and not (folder / "opencode.jsonc").exists()
        else "opencode.jsonc"
    )
    return Rendering(files, {name: settings(folder, template, list(files))})


def rendered(source: Source) -> Rendered:
    keys: dict[str, str | None] = {"model": source.model or None} if source.has_tier else {}
    granted = source.tools("tools", PERMISSIONS, "{server}_{tool}")
    if source.folder == "agents":
        # An `allow` would lift the user's own limits, and a key that it does not know goes to the model's provider.
        denied = {
            tool: "deny" for tools in PERMISSIONS.values() for tool in tools.split() if granted and tool not in granted
        }
        keys |= {
            "mode": "subagent",
            "tools": None,
            "contract": None,
            "permission": json.dumps(denied) if denied else None,
        }
    return source.rendered(keys)


def settings(folder: Path, template: SettingsTemplate, installed: list[str]) -> dict[str, Any]:
    shell = template.shell
    permission = {
        # The last match wins.
        "bash": dict.fromkeys(shell.allow, "allow")
        | dict.fromkeys(shell.ask, "ask")
        | dict.fromkeys(shell.deny, "deny"),
        "read": {f"*{pattern.removeprefix('~').lstrip('*')}": "deny" for pattern in template.unreadable},
        "edit": {f"*/{folder.name}/{name}": "deny" for name in installed},
    }
    ours = {
        "model": template.model,
        "instructions": [
            str(folder / name) for name in installed if name.startswith("rules/") and name.endswith(".md")
        ],
        "permission": {tool: rules for tool, rules in permission.items() if rules},
        "mcp": {name: server_entry(server) for name, server in template.mcp.items()},
    }
    return merged(template.own, {key: value for key, value in ours.items() if value})[0]


def server_entry(server: Server) -> dict[str, Any]:
    if server.url:
        return {"type": "remote", "url": server.url}
    return {
        "type": "local",
        "command": tuple(server.command),
        "environment": {name: f"{{env:{name}}}" for name in server.env},
    }

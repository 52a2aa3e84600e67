"""Rendering a harness's neutral sources for OpenCode."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supervisor.clients.sources import McpServer, Rendered, Rendering, SettingsTemplate, Source
from supervisor.files.merging import merge_settings

# The last line of an AGENTS.md that we wrote. It tells ours from the user's own.
_MARK = b"<!-- Installed by supervisor. Change its source, not this copy. -->\n"
# Its permissions for each of our neutral names of tools.
_PERMISSIONS = {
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
    """Return what is to be installed in the client's `folder`. Raises UserError."""
    files = {source.name: _render_source(source) for source in sources}
    if index := files.pop("index.md", None):
        if _has_users_instructions(folder):
            files["rules/index.md"] = Rendered(index.origin, index.content)
        else:
            files["AGENTS.md"] = Rendered(index.origin, index.content + _MARK)
    settings = _settings(folder, template, installed=list(files))
    return Rendering(files, settings={_settings_file_name(folder): settings})


def _has_users_instructions(folder: Path) -> bool:
    path = folder / "AGENTS.md"
    return path.exists() and not path.read_bytes().endswith(_MARK)


def _settings_file_name(folder: Path) -> str:
    """Choose the file that the user has already. With two files, the lists of one would replace the other's."""
    if (folder / "opencode.json").exists() and not (folder / "opencode.jsonc").exists():
        return "opencode.json"
    return "opencode.jsonc"


def _render_source(source: Source) -> Rendered:
    keys = source.model_key()
    granted = source.tools("tools", _PERMISSIONS, mcp="{server}_{tool}")
    if source.folder == "agents":
        keys["mode"] = "subagent"
        # Our own keys must go, since the client passes a key that it does not know to the model's provider.
        keys["tools"] = None
        keys["contract"] = None
        keys["permission"] = _deny_all_but(granted)
    return source.rendered(keys)


def _deny_all_but(granted: list[str]) -> str | None:
    """Return an agent's `permission`, or None for no limit. It only denies: an `allow` would lift the user's limits."""
    if not granted:
        return None
    every_tool = " ".join(_PERMISSIONS.values()).split()
    denied = {tool: "deny" for tool in every_tool if tool not in granted}
    if not denied:
        return None
    return json.dumps(denied)


def _settings(folder: Path, template: SettingsTemplate, installed: list[str]) -> dict[str, Any]:
    rules = [name for name in installed if name.startswith("rules/") and name.endswith(".md")]
    ours = {
        "model": template.model,
        "instructions": [str(folder / name) for name in rules],
        "permission": _permissions(folder, template, installed),
        "mcp": {name: _server_entry(server) for name, server in template.mcp.items()},
    }
    return merge_settings(template.own, _without_empty(ours)).settings


def _permissions(folder: Path, template: SettingsTemplate, installed: list[str]) -> dict[str, Any]:
    # The last match wins, so the strictest go last.
    bash = {
        **dict.fromkeys(template.shell.allow, "allow"),
        **dict.fromkeys(template.shell.ask, "ask"),
        **dict.fromkeys(template.shell.deny, "deny"),
    }
    read = {_under_any_folder(pattern): "deny" for pattern in template.unreadable}
    edit = {f"*/{folder.name}/{name}": "deny" for name in installed}
    return _without_empty({"bash": bash, "read": read, "edit": edit})


def _under_any_folder(pattern: str) -> str:
    """Turn `~/.ssh/*` into `*/.ssh/*`, and `**/.env` into `*/.env`."""
    return "*" + pattern.removeprefix("~").lstrip("*")


def _without_empty(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value}


def _server_entry(server: McpServer) -> dict[str, Any]:
    if server.url:
        return {"type": "remote", "url": server.url}
    return {
        "type": "local",
        "command": tuple(server.command),  # Not a list, which would be merged item by item.
        "environment": {name: "{env:" + name + "}" for name in server.env},
    }

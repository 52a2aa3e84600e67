"""Rendering a harness's sources for OpenCode."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supervisor.clients.fields import Fields
from supervisor.clients.foreign_sources import CLAUDE_LIMITS, instruction_copy, is_unusable, note_lost_limits
from supervisor.clients.opencode.agents import render_agent
from supervisor.clients.sources import McpServer, Rendered, Rendering, SettingsTemplate, Source, SourceNote
from supervisor.files.json_file import JsonFile
from supervisor.files.merging import merge_settings


def render(folder: Path, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
    """Return what is to be installed in the client's `folder`. Raises UserError."""
    settings_name = _settings_file_name(folder)
    users_settings = Fields(JsonFile.read(folder / settings_name, comments=True).data)
    servers = [*template.mcp, *Fields(template.own).child("mcp").raw, *users_settings.child("mcp").raw]
    has_instructions = any(source.name == "AGENTS.md" for source in sources)

    files: dict[str, Rendered] = {}
    notes: list[SourceNote] = []
    for source in sources:
        if is_unusable(source, notes):
            continue
        note_lost_limits(source, notes, CLAUDE_LIMITS)
        if source.name == "AGENTS.md" or (source.name == "index.md" and not has_instructions):
            if copy := instruction_copy(source, folder, notes):
                files["AGENTS.md"] = copy
            else:
                files[f"rules/{source.name}"] = source.rendered({})
        elif source.name == "index.md":
            files["rules/index.md"] = source.rendered({})
        elif source.folder == "agents" and source.name.endswith(".md"):
            files[source.name] = render_agent(source, servers, notes)
        else:
            files[source.name] = source.rendered(source.model_key())
        if source.folder == "rules" and source.document.values("paths"):
            notes.append(SourceNote(source.name, "always loaded, as it has no rules for certain paths"))
    settings = _settings(folder, template, installed=list(files))
    return Rendering(files, settings={settings_name: settings}, notes=tuple(notes))


def _settings_file_name(folder: Path) -> str:
    """Choose the file that the user has already. With two files, the lists of one would replace the other's."""
    if (folder / "opencode.json").exists() and not (folder / "opencode.jsonc").exists():
        return "opencode.json"
    return "opencode.jsonc"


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

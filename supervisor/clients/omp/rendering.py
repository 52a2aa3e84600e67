"""Neutral sources as oh-my-pi takes them. Settings go into an overlay, never into its own config.yml."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from supervisor.clients.base import Fields
from supervisor.clients.sources import Rendered, Rendering, Server, SettingsTemplate, Source
from supervisor.files.env_file import EnvFile
from supervisor.files.merging import merged
from supervisor.text.errors import UserError

OVERLAY, OVERLAYS = "supervisor.yml", "PI_CONFIG_FILES"
TOOLS = {
    "read": "read",
    "search": "grep glob",
    "edit": "edit write",
    "shell": "bash",
    "agent": "task",
    "skill": "read",
    "ask": "ask",
    "web_fetch": "read",
    "web_search": "web_search",
}


def render(folder: Path, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
    files: dict[str, Rendered] = {}
    for source in sources:
        is_rule = source.name == "index.md" or (source.folder == "rules" and source.name.endswith(".md"))
        name = f"rules/{source.name.removeprefix('rules/').replace('/', '-')}" if is_rule else source.name
        if name in files:
            raise UserError(
                f"{files[name].origin} and {source.origin} would both be {name}, as rules are flat. Rename one."
            )
        files[name] = rule(source) if is_rule else rendered(source)
    config, overlay = folder / "config.yml", folder / OVERLAY
    if str(overlay) not in EnvFile.read(folder / ".env").data.get(OVERLAYS, str(overlay)):
        raise UserError(f"{folder}/.env sets {OVERLAYS}. Add `:{overlay}` to it, and remove that before an uninstall.")
    files[OVERLAY] = Rendered(config, yaml.safe_dump(settings(template, users_own(config)), sort_keys=False).encode())
    servers = {"mcp.json": {"mcpServers": {name: server_entry(each) for name, each in template.mcp.items()}}}
    inputs = (config,) * any(patterns for _, patterns in template.shell)
    return Rendering(files, {".env": {OVERLAYS: str(overlay)}} | (servers if template.mcp else {}), inputs)


def rule(source: Source) -> Rendered:
    document, globs = source.document, source.document.values("paths")
    description = document.value("description") or document.body.strip().partition("\n")[0].lstrip("# ")
    scope = {"globs": json.dumps(globs)} if globs else {"alwaysApply": "true"}
    return source.rendered({"paths": None, "description": json.dumps(description, ensure_ascii=False), **scope})


def rendered(source: Source) -> Rendered:
    keys: dict[str, str | None] = {"model": source.model or None} if source.has_tier else {}
    tools = source.tools("tools", TOOLS, "mcp__{server}_{tool}")
    return source.rendered(keys | ({"tools": ", ".join(tools)} if tools else {}))


def users_own(config: Path) -> Fields:
    try:
        return Fields(yaml.safe_load(config.read_bytes()) if config.exists() else None)
    except yaml.YAMLError:
        raise UserError(f"{config}: not valid YAML. Nothing was changed. Mend it, then run this again.") from None


def settings(template: SettingsTemplate, theirs: Fields) -> dict[str, Any]:
    ours: dict[str, Any] = {}
    kinds = {"deny": template.shell.deny, "prompt": template.shell.ask, "allow": template.shell.allow}
    if patterns := [{"match": pattern, "approval": kind} for kind, each in kinds.items() for pattern in each]:
        # Our list replaces the user's, and its first match wins.
        patterns[:0] = [each.raw for each in theirs.child("bash").children("patterns")]
        order = {kind: rank for rank, kind in enumerate(kinds)}
        ours["bash"] = {"patterns": sorted(patterns, key=lambda each: order.get(str(each.get("approval")).lower(), 0))}
    if template.model and not theirs.child("modelRoles").text("default"):
        ours["modelRoles"] = {"default": template.model}
    return merged(template.own, ours)[0]


def server_entry(server: Server) -> dict[str, Any]:
    if server.url:
        return {"type": "http", "url": server.url}
    return {
        "command": "".join(server.command[:1]),
        "args": tuple(server.command[1:]),
        "env": {name: f"${{{name}}}" for name in server.env},
    }

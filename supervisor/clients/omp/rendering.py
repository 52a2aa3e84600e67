"""Rendering a harness's neutral sources for oh-my-pi.

Our settings never go into its own `config.yml`. They go into an overlay, a second file that it reads on top of that one
because a variable in its `.env` names it.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from supervisor.clients.fields import Fields
from supervisor.clients.sources import Commands, McpServer, Rendered, Rendering, SettingsTemplate, Source
from supervisor.files.env_file import EnvFile
from supervisor.files.merging import merge_settings
from supervisor.files.text import decode_text
from supervisor.text.errors import UserError

_OVERLAY = "supervisor.yml"
_OVERLAYS_VARIABLE = "PI_CONFIG_FILES"
_APPROVALS_STRICTEST_FIRST = ("deny", "prompt", "allow")
# Its tools for each of our neutral names.
_TOOLS = {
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
    """Return what is to be installed in the client's `folder`. Raises UserError."""
    files = _render_files(sources)
    _check_overlay_is_named(folder)

    config = folder / "config.yml"
    overlay_settings = _overlay_settings(template, users_config=_read_config(config))
    files[_OVERLAY] = Rendered(origin=config, content=yaml.safe_dump(overlay_settings, sort_keys=False).encode())

    settings: dict[str, dict[str, Any]] = {".env": {_OVERLAYS_VARIABLE: str(folder / _OVERLAY)}}
    if template.mcp:
        servers = {name: _server_entry(server) for name, server in template.mcp.items()}
        settings["mcp.json"] = {"mcpServers": servers}

    if _our_patterns(template.shell):
        return Rendering(files, settings, inputs=(config,))  # The overlay has a copy of the user's patterns.
    return Rendering(files, settings)


def _render_files(sources: Sequence[Source]) -> dict[str, Rendered]:
    files: dict[str, Rendered] = {}
    for source in sources:
        name = _installed_name(source)
        if name in files:
            raise UserError(
                f"{files[name].origin} and {source.origin} would both be {name}, as rules are flat. Rename one."
            )
        if _is_rule(source):
            files[name] = _render_rule(source)
        else:
            files[name] = _render_other(source)
    return files


def _is_rule(source: Source) -> bool:
    return source.name == "index.md" or (source.folder == "rules" and source.name.endswith(".md"))


def _installed_name(source: Source) -> str:
    """The client reads no folders of rules, so `rules/lang/py.md` becomes `rules/lang-py.md`."""
    if not _is_rule(source):
        return source.name
    return "rules/" + source.name.removeprefix("rules/").replace("/", "-")


def _render_rule(source: Source) -> Rendered:
    """Give a rule the frontmatter that the client wants: a description, and either `globs` or `alwaysApply`."""
    document = source.document
    first_line = document.body.strip().partition("\n")[0]
    description = document.value("description") or first_line.lstrip("# ")
    keys = {"paths": None, "description": json.dumps(description, ensure_ascii=False)}
    if globs := document.values("paths"):
        keys["globs"] = json.dumps(globs)
    else:
        keys["alwaysApply"] = "true"
    return source.rendered(keys)


def _render_other(source: Source) -> Rendered:
    keys = source.model_key()
    if tools := source.tools("tools", _TOOLS, mcp="mcp__{server}_{tool}"):
        keys["tools"] = ", ".join(tools)
    return source.rendered(keys)


def _check_overlay_is_named(folder: Path) -> None:
    """Refuse to go on if the user has overlays of their own and ours is not among them. We change no line of theirs."""
    overlay = str(folder / _OVERLAY)
    overlays = EnvFile.read(folder / ".env").data.get(_OVERLAYS_VARIABLE)
    if overlays is not None and overlay not in overlays:
        raise UserError(
            f"{folder}/.env sets {_OVERLAYS_VARIABLE}. Add `:{overlay}` to it, and remove that before an uninstall."
        )


def _read_config(config: Path) -> Fields:
    if not config.exists():
        return Fields(None)
    try:
        return Fields(yaml.safe_load(decode_text(config.read_bytes())))
    except (yaml.YAMLError, UnicodeError):
        raise UserError(f"{config}: not valid YAML. Nothing was changed. Mend it, then run this again.") from None


def _overlay_settings(template: SettingsTemplate, users_config: Fields) -> dict[str, Any]:
    ours: dict[str, Any] = {}
    if our_patterns := _our_patterns(template.shell):
        # Our list replaces the user's, so it must include theirs. The first match wins, so the strictest go first.
        their_patterns = [pattern.raw for pattern in users_config.child("bash").children("patterns")]
        ours["bash"] = {"patterns": sorted(their_patterns + our_patterns, key=_leniency)}
    if template.model and not users_config.child("modelRoles").text("default"):
        ours["modelRoles"] = {"default": template.model}
    return merge_settings(template.own, ours).settings


def _our_patterns(commands: Commands) -> list[dict[str, Any]]:
    return [
        *({"match": pattern, "approval": "deny"} for pattern in commands.deny),
        *({"match": pattern, "approval": "prompt"} for pattern in commands.ask),
        *({"match": pattern, "approval": "allow"} for pattern in commands.allow),
    ]


def _leniency(pattern: dict[str, Any]) -> int:
    """Rank a pattern for sorting. One whose approval we do not know counts among the strictest."""
    approval = str(pattern.get("approval")).lower()
    if approval not in _APPROVALS_STRICTEST_FIRST:
        return 0
    return _APPROVALS_STRICTEST_FIRST.index(approval)


def _server_entry(server: McpServer) -> dict[str, Any]:
    if server.url:
        return {"type": "http", "url": server.url}
    program, *arguments = server.command or [""]
    return {
        "command": program,
        "args": tuple(arguments),  # Not a list, which would be merged item by item.
        "env": {name: "${" + name + "}" for name in server.env},
    }

"""Rendering a harness's sources for oh-my-pi.

Our settings never go into its own `config.yml`. They go into an overlay, a second file that it reads on top of that one
because a variable in its `.env` names it.
"""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from supervisor.clients.fields import Fields
from supervisor.clients.foreign_sources import (
    CLAUDE_LIMITS,
    OPENCODE_LIMITS,
    instruction_copy,
    is_unusable,
    lost_tool_reason,
    note_lost_limits,
    tool_rights,
)
from supervisor.clients.sources import Commands, McpServer, Rendered, Rendering, SettingsTemplate, Source, SourceNote
from supervisor.clients.vocabulary import Vocabulary, counterparts_of, translate_tools
from supervisor.files.env_file import EnvFile
from supervisor.files.merging import merge_settings
from supervisor.files.text import decode_text
from supervisor.text.errors import Faults, UserError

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
_DONE_BY_READ = ("skill", "web_fetch")
_MCP_TOOL = "mcp__{server}_{tool}"
VOCABULARY = Vocabulary(
    tools={"grep": "search", "glob": "search", "write": "edit", "bash": "shell", "task": "agent"},
    models={r"[\w.-]+/\S+": ""},
)


def render(folder: Path, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
    """Return what is to be installed in the client's `folder`. Raises UserError."""
    notes: list[SourceNote] = []
    files = _render_files(folder, sources, notes)
    _check_overlay_is_named(folder)
    notes += [
        SourceNote(pattern, "may be read, as it has no setting for unreadable files") for pattern in template.unreadable
    ]

    config = folder / "config.yml"
    overlay_settings = _overlay_settings(template, users_config=_read_config(config))
    files[_OVERLAY] = Rendered(origin=config, content=yaml.safe_dump(overlay_settings, sort_keys=False).encode())

    settings: dict[str, dict[str, Any]] = {".env": {_OVERLAYS_VARIABLE: str(folder / _OVERLAY)}}
    if template.mcp:
        servers = {name: _server_entry(server) for name, server in template.mcp.items()}
        settings["mcp.json"] = {"mcpServers": servers}

    if _our_patterns(template.shell):  # The overlay has a copy of the user's patterns.
        return Rendering(files, settings, inputs=(config,), notes=tuple(notes))
    return Rendering(files, settings, notes=tuple(notes))


def _render_files(folder: Path, sources: Sequence[Source], notes: list[SourceNote]) -> dict[str, Rendered]:
    files: dict[str, Rendered] = {}
    faults = Faults()
    for source in sources:
        name = _installed_name(source)
        if is_unusable(source, notes):
            continue
        note_lost_limits(source, notes, (*CLAUDE_LIMITS, *OPENCODE_LIMITS))
        if source.name == "AGENTS.md" and (copy := instruction_copy(source, folder, notes)):
            files[source.name] = copy
        elif name in files:
            faults.add(f"{files[name].origin} and {source.origin} would both be {name} in oh-my-pi. Rename one.")
        elif _is_rule(source):
            files[name] = _render_rule(source)
        elif not _is_agent(source):
            files[name] = source.rendered(source.model_key())
        elif agent := _render_agent(source, notes):
            files[name] = agent
    faults.raise_any()
    return files


def _is_rule(source: Source) -> bool:
    return source.name in ("index.md", "AGENTS.md") or (source.folder == "rules" and source.name.endswith(".md"))


def _is_agent(source: Source) -> bool:
    return source.folder == "agents" and source.name.endswith(".md")


def _installed_name(source: Source) -> str:
    """The client reads no folders of rules or agents, so `rules/lang/py.md` becomes `rules/lang-py.md`."""
    if _is_rule(source):
        return "rules/" + source.name.removeprefix("rules/").replace("/", "-")
    if _is_agent(source):
        return "agents/" + source.name.removeprefix("agents/").replace("/", "-")
    return source.name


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


def _render_agent(source: Source, notes: list[SourceNote]) -> Rendered | None:
    """Give an agent the list of its tools. None if no tool is left of that, since no list would mean all of them."""
    keys = source.model_key()
    rights = tool_rights(source)
    if rights.allowed is None and not rights.denied:
        return source.rendered(keys)

    names = list(dict.fromkeys(" ".join(_TOOLS.values()).split()))
    if rights.allowed is not None:
        # Its `read` also loads skills and pages. Who may do only that in another client is not to read files here.
        allowed = [tool for tool in rights.allowed if tool.is_neutral or tool.neutral not in _DONE_BY_READ]
        names, lost = translate_tools(allowed, _TOOLS, _MCP_TOOL)
        if "read" not in names:
            lost += [tool for tool in rights.allowed if tool not in allowed]
        notes += [SourceNote(source.name, lost_tool_reason(tool)) for tool in lost]
    denied = [name for tool in rights.denied for name in counterparts_of(tool, _TOOLS, _MCP_TOOL)]
    names = [name for name in names if not any(fnmatchcase(name, pattern) for pattern in denied)]
    if not names:
        notes.append(SourceNote(source.name, "not installed, as it has none of the agent's tools"))
        return None
    return source.rendered(keys | {"tools": ", ".join(names), "disallowedTools": None})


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

"""Rendering an agent for OpenCode, which has permissions in place of a list of tools."""

import json
import re
from collections.abc import Sequence

from supervisor.clients.foreign_sources import (
    CLAUDE_LIMITS,
    OPENCODE_LIMITS,
    ToolRights,
    lost_tool_reason,
    note_lost_limits,
    tool_rights,
)
from supervisor.clients.sources import Note, Rendered, Source
from supervisor.clients.vocabulary import NamedTool, Vocabulary, command_patterns, counterparts_of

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
_MCP_TOOL = "{server}_{tool}"
VOCABULARY = Vocabulary(
    tools={name: neutral for neutral, names in _PERMISSIONS.items() for name in names.split()},
    models={r"[\w.-]+/\S+": ""},
)

# The client passes a key that it does not know to the model's provider, so ours and other clients' must go.
_KEYS_TO_DROP = ("contract", "disallowedTools", *CLAUDE_LIMITS)
_KEYS_OF_A_FOREIGN_AGENT = ("name", "description", "model", "tools", "color")
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info")  # It rejects any other.

_Permissions = dict[str, str | dict[str, str]]  # Of two entries that match, the later wins.


def render_agent(source: Source, servers: Sequence[str], notes: list[Note]) -> Rendered:
    """`servers` are the names of the MCP servers that the client is known to have."""
    written = source.document.keys
    dropped = [key for key in written if key in _KEYS_TO_DROP]
    if source.is_foreign:
        dropped = [key for key in written if key not in _KEYS_OF_A_FOREIGN_AGENT]
    if "color" in written and not _COLOUR.fullmatch(source.document.value("color")):
        dropped.append("color")
    if not isinstance(written.get("tools"), dict):  # A table is the client's own form.
        dropped.append("tools")
    if set(dropped) - {"tools", *_KEYS_TO_DROP}:
        notes.append(Note(source.name, "goes without the keys of frontmatter that it does not know"))

    keys = source.model_key() | dict.fromkeys(dropped) | {"mode": "subagent"}
    if source.is_foreign:  # Another client may forgive what is not YAML.
        keys["description"] = json.dumps(source.document.value("description"), ensure_ascii=False)
    if permissions := _permissions(source.name, tool_rights(source), servers, notes):
        keys["permission"] = json.dumps(permissions)
        note_lost_limits(source, notes, OPENCODE_LIMITS)  # The list of tools has taken the place of that.
    return source.rendered(keys)


def _permissions(agent_name: str, rights: ToolRights, servers: Sequence[str], notes: list[Note]) -> _Permissions:
    """An agent's `permission`. It never says `allow`, which would lift the user's own limits."""
    permissions: _Permissions = {}
    if rights.allowed is not None:
        granted = [name for tool in rights.allowed if not tool.limit for name in _counterparts(tool)]
        every_tool = [*VOCABULARY.tools, *(_MCP_TOOL.format(server=server, tool="*") for server in servers)]
        permissions = {name: "deny" for name in every_tool if name not in granted}
        for tool in rights.allowed:
            if reason := _let_through(tool, permissions):
                notes.append(Note(agent_name, reason))
    for tool in rights.denied:
        for name in _counterparts(tool):
            permissions.pop(name, None)  # So that it comes last.
            permissions[name] = "deny"
    return permissions


def _let_through(tool: NamedTool, permissions: _Permissions) -> str:
    """Make an exception for a part of what is denied, if the tool is one. Returns the reason for a note, if any."""
    names = _counterparts(tool)
    if tool.neutral.startswith("mcp/"):
        server = tool.neutral.split("/")[1]
        if _MCP_TOOL.format(server=server, tool="*") not in permissions:
            return ""
        permissions[names[0]] = "ask"
        return "asks before each call of the MCP tools that it names"
    if tool.limit and tool.neutral == "shell":
        if "bash" not in permissions:
            return ""
        commands = permissions["bash"]
        if not isinstance(commands, dict):
            commands = {"*": "deny"}
        permissions["bash"] = commands | dict.fromkeys(command_patterns(tool.limit), "ask")
        return "asks before each of the commands that it names, and runs no other"
    if tool.limit or not names:
        return lost_tool_reason(tool)
    return ""


def _counterparts(tool: NamedTool) -> list[str]:
    return counterparts_of(tool, _PERMISSIONS, _MCP_TOOL)

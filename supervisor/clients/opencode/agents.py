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
from supervisor.clients.sources import Rendered, Source, SourceNote
from supervisor.clients.vocabulary import NamedTool, Vocabulary, counterparts_of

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


def render_agent(source: Source, servers: Sequence[str], notes: list[SourceNote]) -> Rendered:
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
        notes.append(SourceNote(source.name, "goes without the keys of frontmatter that it does not know"))

    keys = source.model_key() | dict.fromkeys(dropped) | {"mode": "subagent"}
    if source.is_foreign:  # Another client may forgive what is not YAML.
        keys["description"] = json.dumps(source.document.value("description"), ensure_ascii=False)
    if permissions := _permissions(source.name, tool_rights(source), servers, notes):
        keys["permission"] = json.dumps(permissions)
        note_lost_limits(source, notes, OPENCODE_LIMITS)  # The list of tools has taken the place of that.
    return source.rendered(keys)


def _permissions(
    agent_name: str, rights: ToolRights, servers: Sequence[str], notes: list[SourceNote]
) -> dict[str, str]:
    """An agent's `permission`, which only ever denies.

    It outranks the settings of the user and of each project, so even an `ask` would lift what they deny. Hence an agent
    that may use only a part of a tool or of a server gets none of it.
    """
    denied = []
    if rights.allowed is not None:
        granted = [name for tool in rights.allowed if not tool.limit for name in _counterparts(tool)]
        every_tool = [*VOCABULARY.tools, *(_MCP_TOOL.format(server=server, tool="*") for server in servers)]
        denied = [name for name in every_tool if name not in granted]
        notes += [SourceNote(agent_name, reason) for tool in rights.allowed if (reason := _loss_of(tool, denied))]
    denied += [name for tool in rights.denied for name in _counterparts(tool)]
    return dict.fromkeys(denied, "deny")


def _loss_of(tool: NamedTool, denied: Sequence[str]) -> str:
    """The reason for a note if an agent does not get a tool that it names, or else ""."""
    if tool.neutral.startswith("mcp/"):
        server = tool.neutral.split("/")[1]
        if _MCP_TOOL.format(server=server, tool="*") in denied:
            return f"goes without the server `{server}`, of which it can have only all tools or none"
        return ""
    names = _counterparts(tool)
    if not names or any(name in denied for name in names):
        return lost_tool_reason(tool)
    return ""


def _counterparts(tool: NamedTool) -> list[str]:
    return counterparts_of(tool, _PERMISSIONS, _MCP_TOOL)

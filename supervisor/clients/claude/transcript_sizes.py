"""Measuring the text that Claude Code really gave an agent for each facet, where a transcript shows it.

That may differ from the file: the client cuts long descriptions, and drops some once its list is too long. And for an
MCP server, or a facet that is gone, there is no file to measure.
"""

import re
from collections import Counter
from collections.abc import Callable

from pydantic_core import to_json

from supervisor.clients.claude import tools
from supervisor.clients.claude.transcript_context import LISTED_SKILL, hook_name
from supervisor.clients.fields import Fields, load_json
from supervisor.events.costs import FacetsSized, Sized
from supervisor.text.wording import tokens_in

_NOT_IN_TOOL_NAME = re.compile(r"[^\w-]")


def read_sizes(attachment: Fields) -> FacetsSized | None:
    """Return the sizes that an attachment shows. Most kinds show none."""
    kind = attachment.text("type")
    if kind not in _MEASURES:
        return None
    facet, measure = _MEASURES[kind]
    tokens = measure(attachment)
    if not tokens:
        return None
    return FacetsSized(facet=facet, tokens=tuple(tokens.items()))


def _skills(attachment: Fields) -> dict[str, int]:
    """An entry lasts until the next one, since a description may have several lines, and bullets of its own."""
    listing = attachment.text("content")
    names = set(attachment.names("names"))
    entries = [entry for entry in LISTED_SKILL.finditer(listing) if not names or entry[1] in names]
    ends = [entry.start() for entry in entries[1:]] + [len(listing)]
    return {entry[1]: tokens_in(listing[entry.start() : end]) for entry, end in zip(entries, ends, strict=False)}


def _agents(attachment: Fields) -> dict[str, int]:
    lines = zip(attachment.names("addedTypes"), _texts(attachment, "addedLines"), strict=False)
    return {name: tokens_in(line) for name, line in lines}


def _deferred_tools(attachment: Fields) -> dict[str, int]:
    """Of a deferred tool, an agent gets only the name until it asks for more."""
    tokens: Counter[str] = Counter()
    for tool in attachment.names("addedNames"):
        if tools.is_mcp_tool(tool):
            tokens[tools.server_of(tool)] += tokens_in(f"{tool}\n")
    return tokens


def _whole_tools(attachment: Fields) -> dict[str, int]:
    tokens: Counter[str] = Counter()
    for tool in attachment.children("tools"):
        definition = tool.child("schema")
        if tools.is_mcp_tool(tool.name("name")) and definition.raw and not definition.flag("defer_loading"):
            tokens[tools.server_of(tool.name("name"))] += tokens_in(to_json(definition.raw).decode())
    return tokens


def _server_instructions(attachment: Fields) -> dict[str, int]:
    blocks = zip(attachment.names("addedNames"), _texts(attachment, "addedBlocks"), strict=False)
    return {_NOT_IN_TOOL_NAME.sub("_", server): tokens_in(block) for server, block in blocks}


def _instructions(attachment: Fields) -> dict[str, int]:
    files = [file for file in attachment.children("files") if file.text("content")]
    return {file.path("path"): tokens_in(file.text("content")) for file in files}


def _output_at_start(attachment: Fields) -> dict[str, int]:
    """What a hook tells the agent at a session's start stays before it like an instruction file."""
    if attachment.text("hookEvent") != "SessionStart" or not attachment.text("command"):
        return {}
    told = attachment.text("content") or _additional_context(attachment.text("stdout"))
    if not told:
        return {}
    return {hook_name(attachment.text("command")): tokens_in(told)}


def _additional_context(output: str) -> str:
    try:
        reply = Fields(load_json(output.encode()))
    except ValueError:
        return ""
    return reply.child("hookSpecificOutput").text("additionalContext")


def _texts(attachment: Fields, name: str) -> list[str]:
    """Return the strings in a list, at their whole length."""
    items = attachment.raw.get(name)
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, str)]


# By the type of the attachment.
_MEASURES: dict[str, tuple[Sized, Callable[[Fields], dict[str, int]]]] = {
    "skill_listing": ("skill", _skills),
    "agent_listing_delta": ("agent", _agents),
    "deferred_tools_delta": ("mcp", _deferred_tools),
    "prompt_snapshot": ("mcp", _whole_tools),
    "mcp_instructions_delta": ("mcp-instructions", _server_instructions),
    "instructions": ("rule", _instructions),
    "hook_success": ("hook", _output_at_start),
}

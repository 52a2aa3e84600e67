"""The names of tools and models that a source may use: our neutral ones, and each client's own.

A client's own name stays as it is for that client. For any other it goes by way of the neutral name, if there is one.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

TIERS = ("large", "medium", "small")
TOOLS = ("read", "search", "edit", "shell", "agent", "skill", "ask", "web_fetch", "web_search")

# A tool with a limit on what it is used for: `Bash(git:*)`.
_LIMITED_TOOL = re.compile(r"(?P<name>[^(]+)\((?P<limit>.*)\)", re.DOTALL)
_NO_LIMITS = ("*", "**", ":*")


@dataclass(frozen=True)
class Vocabulary:
    """What one client calls its tools and models."""

    tools: Mapping[str, str] = field(default_factory=dict)  # The neutral name of each, or "" where there is none.
    mcp_tool: str = ""  # A regular expression for a tool of an MCP server, with the groups `server` and `tool`.
    models: Mapping[str, str] = field(default_factory=dict)  # The tier or "", by a regular expression for the name.

    def neutral_tool(self, name: str) -> str | None:
        """Our name for one of its tools. It is "" for one that we have no name for, and None if it is not its tool."""
        if self.mcp_tool and (match := re.fullmatch(self.mcp_tool, name)):
            return f"mcp/{match['server']}/{match['tool'] or '*'}"
        return self.tools.get(name)

    def tier_of(self, model: str) -> str | None:
        """The tier of one of its models. It is "" where we cannot tell, and None if it is not its model."""
        return next((tier for pattern, tier in self.models.items() if re.fullmatch(pattern, model)), None)


@dataclass(frozen=True)
class NamedTool:
    """One item of a list of tools in a source, as one client is to understand it."""

    written: str
    neutral: str = ""  # One of `TOOLS`, or `mcp/SERVER/TOOL`. Empty if we have no name for it.
    limit: str = ""  # What it may only be used for, such as `git:*`.
    is_own: bool = False  # Whether the client knows it as it is written.

    @property
    def is_neutral(self) -> bool:
        return self.written == self.neutral


class ToolTranslation(NamedTuple):
    """A list of tools in one client's names. It never allows more than the list that it was made from."""

    names: list[str]
    lost: list[NamedTool]  # Those that the client lacks, or cannot limit in that way.


def read_tool(written: str, own: Vocabulary, others: Iterable[Vocabulary]) -> NamedTool | None:
    """What a name means to the client with the vocabulary `own`. None if neither we nor any client know it."""
    if written in TOOLS or written.startswith("mcp/"):
        return NamedTool(written, neutral=written)
    name, limit = written, ""
    if limited := _LIMITED_TOOL.fullmatch(written):
        name = limited["name"]
        if limited["limit"] not in _NO_LIMITS:
            limit = limited["limit"]
    for vocabulary in (own, *others):
        neutral = vocabulary.neutral_tool(name)
        if neutral is not None:
            return NamedTool(written, neutral=neutral, limit=limit, is_own=vocabulary is own)
    return None


def translate_tools(tools: Iterable[NamedTool], names: Mapping[str, str], mcp: str) -> ToolTranslation:
    """Put a list of tools into a client's names.

    `names` has the client's tools for each of ours, with spaces between them. `mcp` is its pattern for a tool of an MCP
    server, such as `mcp__{server}__{tool}`.
    """
    translated = []
    lost = []
    for tool in tools:
        if tool.is_own:
            translated.append(tool.written)
        elif not tool.limit and (counterparts := counterparts_of(tool, names, mcp)):
            translated += counterparts
        else:
            lost.append(tool)
    return ToolTranslation(list(dict.fromkeys(translated)), lost)


def counterparts_of(tool: NamedTool, names: Mapping[str, str], mcp: str) -> list[str]:
    """A client's tools that do what this one does, whatever its limit. See `translate_tools` for the arguments."""
    if tool.neutral.startswith("mcp/") and mcp:
        server, _, name = tool.neutral.removeprefix("mcp/").partition("/")
        return [mcp.format(server=server, tool=name or "*")]
    counterparts = names.get(tool.neutral, "").split()
    if tool.is_neutral:
        return counterparts
    # A neutral name may stand for two tools. Who was given `Glob` must not get `grep` along with `glob`.
    return [name for name in counterparts if name.lower() == tool.written.lower()] or counterparts


def command_patterns(limit: str) -> list[str]:
    """The shell patterns for the limit of a shell tool. `git add:*` is `git add` alone, or with any arguments."""
    patterns = []
    for part in re.split(r"(?<=\*),", limit):
        pattern = part.strip()
        if pattern.endswith(":*"):
            command = pattern.removesuffix(":*")
            patterns += [command, f"{command} *"]
        else:
            patterns.append(pattern)
    return patterns

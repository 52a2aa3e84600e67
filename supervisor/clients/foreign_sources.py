"""What clients share in rendering sources that may be written in another client's terms.

An agent must not come out with more rights than it went in with. What cannot be said in the client's terms is taken
from the agent, and where even that is not possible, the user is told.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.fields import Fields
from supervisor.clients.sources import Rendered, Source, SourceNote
from supervisor.clients.vocabulary import NamedTool, Vocabulary, command_patterns, read_tool

# The last line of an AGENTS.md that we wrote. It tells ours from the user's own.
_MARK = b"<!-- Installed by supervisor. Change its source, not this copy. -->\n"
# The keys of frontmatter that hold an agent back in some way, and that not every client obeys.
CLAUDE_LIMITS = ("hooks", "permissionMode", "isolation", "maxTurns", "disable-model-invocation")
OPENCODE_LIMITS = ("permission",)


class ToolRights(NamedTuple):
    """The tools that an agent's frontmatter gives it, and those that it takes away."""

    allowed: tuple[NamedTool, ...] | None  # None for all.
    denied: tuple[NamedTool, ...]


class Denials(NamedTuple):
    """Patterns of what no agent may run, and of what none may read."""

    commands: list[str]
    files: list[str]


def tool_rights(agent: Source) -> ToolRights:
    denied = agent.named_tools.get("disallowedTools", ())
    if agent.document.value("permissionMode") == "plan":
        denied += (NamedTool("edit", neutral="edit"),)
    allowed = agent.named_tools.get("tools", ())
    if not allowed and agent.document.keys.get("tools") != []:
        return ToolRights(allowed=None, denied=denied)
    return ToolRights(allowed, denied)


def lost_tool_reason(tool: NamedTool) -> str:
    """The reason for a note on an agent that does not get a tool."""
    if tool.limit:
        return f"goes without `{tool.written.partition('(')[0]}(…)`, a limit that it cannot keep"
    return f"goes without `{tool.written}`"


def note_lost_limits(source: Source, notes: list[SourceNote], ignored_keys: Iterable[str]) -> None:
    """Tell of each limit in an agent, a command or a skill that a client does not keep."""
    if not source.named_tools:
        return
    for key in ignored_keys:
        if key in source.document.keys and source.document.value(key) != "false":
            notes.append(SourceNote(source.name, f"may do more here, as it does not obey `{key}`"))


def denials_in(settings: Fields, vocabulary: Vocabulary) -> Denials:
    """What a client's own settings forbid, as far as every client can be told: `Bash(rm:*)`, `Read(.env)`."""
    denials = Denials(commands=[], files=[])
    for rule in settings.child("permissions").names("deny"):
        tool = read_tool(rule, vocabulary, others=())
        if tool and tool.neutral == "shell":
            denials.commands.extend(command_patterns(tool.limit or "*"))
        elif tool and tool.neutral == "read" and tool.limit:
            # Such a rule starts an absolute path with two slashes.
            denials.files.append(tool.limit.removeprefix("./").replace("//", "/", 1))
    return denials


def is_unusable(source: Source, notes: list[SourceNote]) -> bool:
    """Whether a source must be left out. An agent whose frontmatter cannot be read would get every tool."""
    document = source.document
    if document.problem and source.named_tools:
        notes.append(SourceNote(source.name, "not installed, as the frontmatter cannot be read"))
        return True
    if source.is_foreign and source.folder == "agents" and source.named_tools and not document.value("description"):
        notes.append(SourceNote(source.name, "not installed, as without a description it is no agent"))
        return True
    return False


def instruction_copy(source: Source, folder: Path, notes: list[SourceNote]) -> Rendered | None:
    """A source as the AGENTS.md in a client's folder. None if the user has their own, so that it must be a rule."""
    if any(path.endswith(".md") for _, path in source.document.imports()):
        notes.append(SourceNote(source.origin.name, "the files that it imports with `@` may not be loaded"))
    path = folder / "AGENTS.md"
    if path.is_symlink() or (path.exists() and _MARK not in path.read_bytes()):
        return None
    content = source.content
    if not content.endswith(b"\n"):
        content += b"\n"
    return Rendered(source.origin, content + _MARK)

"""Rendering a harness's sources for Claude Code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supervisor.clients.claude.hook_scripts import without_hooks_that_lack_scripts
from supervisor.clients.claude.present_harness import user_servers
from supervisor.clients.foreign_sources import OPENCODE_LIMITS, note_lost_limits
from supervisor.clients.sources import TOOL_KEYS, Rendered, Rendering, SettingsTemplate, Source, SourceNote
from supervisor.clients.vocabulary import translate_tools
from supervisor.files.merging import merge_settings
from supervisor.files.places import tilde

# Its tools for each of our neutral names.
_TOOLS = {
    "read": "Read",
    "search": "Grep Glob",
    "edit": "Edit Write",
    "shell": "Bash",
    "agent": "Agent",
    "skill": "Skill",
    "ask": "AskUserQuestion",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
}


def render(folder: Path, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
    """Return what is to be installed in the client's `folder`. Raises UserError."""
    notes: list[SourceNote] = []
    files = {_installed_name(source): _render_source(source, notes) for source in sources}
    # An adopted harness brings its own settings, and installing it is to change none.
    guarded = [folder / _installed_name(source) for source in sources if not source.is_native]
    settings = without_hooks_that_lack_scripts(_settings(template, guarded), folder, files, notes)
    known_servers = user_servers() if template.mcp else {}
    for name in template.mcp:
        if name not in known_servers:
            notes.append(SourceNote(name, "an MCP server is not installed. `claude mcp add` does that"))
    return Rendering(files, settings={"settings.json": settings}, notes=tuple(notes))


def _installed_name(source: Source) -> str:
    # The client loads all rules, so the index can be one, and the user's own instruction file is left alone.
    if source.name == "index.md":
        return "rules/index.md"
    return source.name


def _render_source(source: Source, notes: list[SourceNote]) -> Rendered:
    keys: dict[str, str | None] = {}
    if not source.is_native:
        note_lost_limits(source, notes, OPENCODE_LIMITS)
    written_model = source.document.value("model")
    if written_model not in (source.model, "inherit"):
        keys |= source.model_key()
    for key, tools in source.named_tools.items():
        if all(tool.is_own for tool in tools):
            continue
        names, lost = translate_tools(tools, _TOOLS, mcp="mcp__{server}__{tool}")
        if lost and (not names or key not in TOOL_KEYS):  # Without them, the list would allow more than it does.
            notes.append(SourceNote(source.name, f"`{key}` is left as it is written, in another client's names"))
            continue
        notes += [SourceNote(source.name, f"goes without `{tool.written}`") for tool in lost]
        keys[key] = ", ".join(names)
    return source.rendered(keys)


def _settings(template: SettingsTemplate, installed: list[Path]) -> dict[str, Any]:
    unreadable = [_file_rule("Read", pattern) for pattern in template.unreadable]
    # These are not denied: the client would refuse before any hook, and the agent would not learn where the source is.
    our_copies = [_file_rule("Edit", tilde(path)) for path in installed]
    permissions = {
        "deny": _shell_rules(template.shell.deny) + unreadable,
        "ask": _shell_rules(template.shell.ask) + our_copies,
        "allow": _shell_rules(template.shell.allow),
    }
    ours: dict[str, Any] = {}
    if any(permissions.values()):
        ours["permissions"] = {kind: rules for kind, rules in permissions.items() if rules}
    if template.model:
        ours["model"] = template.model
    return merge_settings(template.own, ours).settings


def _shell_rules(patterns: list[str]) -> list[str]:
    return [f"Bash({pattern})" for pattern in patterns]


def _file_rule(tool: str, pattern: str) -> str:
    if pattern.startswith("/"):  # In these rules, an absolute path starts with two slashes.
        return f"{tool}(/{pattern})"
    return f"{tool}({pattern})"

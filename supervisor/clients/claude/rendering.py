"""Rendering a harness's neutral sources for Claude Code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supervisor.clients.sources import TOOL_KEYS, Rendered, Rendering, SettingsTemplate, Source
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
    files = {_installed_name(source): _render_source(source) for source in sources}
    settings = _settings(template, installed=[folder / name for name in files])
    return Rendering(files, settings={"settings.json": settings})


def _installed_name(source: Source) -> str:
    # The client loads all rules, so the index can be one, and the user's own instruction file is left alone.
    if source.name == "index.md":
        return "rules/index.md"
    return source.name


def _render_source(source: Source) -> Rendered:
    keys = {}
    if source.model:
        keys["model"] = source.model
    for key in TOOL_KEYS:
        if tools := source.tools(key, _TOOLS, mcp="mcp__{server}__{tool}"):
            keys[key] = ", ".join(tools)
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
    ours: dict[str, Any] = {"permissions": {kind: rules for kind, rules in permissions.items() if rules}}
    if template.model:
        ours["model"] = template.model
    return merge_settings(template.own, ours).settings


def _shell_rules(patterns: list[str]) -> list[str]:
    return [f"Bash({pattern})" for pattern in patterns]


def _file_rule(tool: str, pattern: str) -> str:
    if pattern.startswith("/"):  # In these rules, an absolute path starts with two slashes.
        return f"{tool}(/{pattern})"
    return f"{tool}({pattern})"

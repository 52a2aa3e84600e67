"""Neutral sources as Claude Code takes them."""

from collections.abc import Sequence
from typing import Any

from supervisor.clients.claude.settings import folder
from supervisor.clients.sources import TOOL_KEYS, Rendered, Rendering, SettingsTemplate, Source
from supervisor.files.merging import merged
from supervisor.files.places import tilde

TOOLS = {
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


def render(sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
    # The client loads all rules, so the index is one, and the user's own instruction file is left alone.
    files = {"rules/index.md" if source.name == "index.md" else source.name: rendered(source) for source in sources}
    return Rendering(files, {"settings.json": settings(template, list(files))})


def rendered(source: Source) -> Rendered:
    tools = {key: ", ".join(source.tools(key, TOOLS, "mcp__{server}__{tool}")) for key in TOOL_KEYS}
    values = {"model": source.model, **tools}
    return source.rendered({key: value for key, value in values.items() if value})


def settings(template: SettingsTemplate, installed: list[str]) -> dict[str, Any]:
    def rooted(path: str) -> str:
        return "/" + path if path.startswith("/") else path

    permissions = {kind: [f"Bash({pattern})" for pattern in patterns] for kind, patterns in template.shell}
    permissions["deny"] += [f"Read({rooted(pattern)})" for pattern in template.unreadable]
    # Not `deny`: the client would refuse before any hook, and the agent would not learn where the source is.
    permissions["ask"] += [f"Edit({rooted(tilde(folder() / name))})" for name in installed]
    ours: dict[str, Any] = {"permissions": {kind: rules for kind, rules in permissions.items() if rules}}
    return merged(template.own, ours | ({"model": template.model} if template.model else {}))[0]

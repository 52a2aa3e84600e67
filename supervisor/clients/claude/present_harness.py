"""Telling the user's work in Claude Code's folder from what the client keeps there for itself."""

import json
import re

from supervisor.clients.claude import settings
from supervisor.clients.claude.facet_entries import read_json
from supervisor.clients.fields import Fields
from supervisor.clients.hook_lines import with_hooks
from supervisor.clients.present_harness import PresentHarness
from supervisor.files.json_file import JsonFile

_PARTS = ("output-styles", "workflows", "keybindings.json", ".mcp.json")
# A folder among the plugins that the user has put there by hand, and whose scripts their settings run.
_OWN_PLUGIN = re.compile(r"(?<=/)plugins/(?!(?:cache|marketplaces|repos|data)/)[\w-][\w.-]*(?=/)")
_PRIVATE_BY_KIND = {
    "credentials": ".credentials.json* .claude.json* config.json",
    "transcripts and history": (
        "projects history.jsonl file-history todos tasks plans teams jobs agent-memory shell-snapshots session-env "
        "sessions paste-cache image-cache usage-data uploads downloads"
    ),
    "the client's caches and state": (
        "statsig telemetry debug ide local chrome daemon* *-cache.json policy-limits.json remote-settings.json "
        "security_warnings_state* *.lock .last-*"
    ),
    "plugins, which the client installs itself": "plugins",
    "for this machine only": "settings.local.json CLAUDE.local.md",
}


def read_present_harness() -> PresentHarness:
    """Raises UserError if the settings cannot be read."""
    file = JsonFile.read(settings.user_folder() / "settings.json")
    users_settings = with_hooks(file.data, {}, file.path)
    settings.remove_our_status_line(users_settings)
    named = _OWN_PLUGIN.findall(json.dumps(users_settings))
    own_plugins = [name for name in dict.fromkeys(named) if (settings.user_folder() / name).is_dir()]
    return PresentHarness(
        parts=(*_PARTS, *own_plugins),
        private=_PRIVATE_BY_KIND,
        settings=Fields(users_settings),
        servers=user_servers(),
    )


def user_servers() -> dict[str, Fields]:
    """The MCP servers that the user has for all projects."""
    servers = read_json(str(settings.account_file())).child("mcpServers")
    return {name: servers.child(name) for name in servers.raw}

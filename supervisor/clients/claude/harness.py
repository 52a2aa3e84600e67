"""The harness as Claude Code loads it: from the user's folder, the enabled plugins and each project."""

import datetime
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.clients import facet_files
from supervisor.clients.base import Fields
from supervisor.clients.claude.facet_entries import hooks_in, read_json, servers_in
from supervisor.clients.claude.settings import folder
from supervisor.clients.facet import Facet
from supervisor.text.paths import absolute

SETTINGS = ("settings.json", "settings.local.json")


def facets(projects: Sequence[str]) -> Iterator[Facet]:
    user = str(folder())
    account = f"{user if os.environ.get('CLAUDE_CONFIG_DIR') else Path.home()}/.claude.json"
    servers = read_json(account)
    yield from facets_in(user)
    yield from servers_in(account, servers)
    yield from plugins(user, "")
    for project in projects:
        own = [*in_project(project), *servers_in(account, servers.child("projects").child(project))]
        for facet in (*own, *plugins(f"{project}/.claude", project)):
            facet.project = project
            yield facet


def facets_at(root: str) -> Iterator[Facet]:
    is_projects = root.endswith("/.claude") and root != str(folder())
    yield from facets_in(root, os.path.dirname(root) if is_projects else "")
    yield from facet_files.instructions(f"{root}/index.md")
    yield from hooks_in(f"{root}/hooks/hooks.json", {"CLAUDE_PLUGIN_ROOT": root})
    yield from in_project(root)


def in_project(project: str) -> Iterator[Facet]:
    for name in ("CLAUDE.md", "CLAUDE.local.md"):
        yield from facet_files.instructions(f"{project}/{name}")
    yield from facets_in(f"{project}/.claude", project)
    yield from servers_in(f"{project}/.mcp.json", read_json(f"{project}/.mcp.json"))


def facets_in(root: str, project: str = "") -> Iterator[Facet]:
    yield from facet_files.instructions(f"{root}/CLAUDE.md")
    for name, reader in facet_files.READERS.items():
        yield from reader(f"{root}/{name}")
    for name in SETTINGS:
        yield from hooks_in(f"{root}/{name}", {"CLAUDE_PROJECT_DIR": project} if project else {})


def plugins(root: str, project: str) -> Iterator[Facet]:
    enabled = {
        name: on for file in SETTINGS for name, on in read_json(f"{root}/{file}").child("enabledPlugins").raw.items()
    }
    installed = read_json(f"{folder()}/plugins/installed_plugins.json").child("plugins")
    for name in (name for name, on in enabled.items() if on is True):
        copies = installed.children(name) or [installed.child(name)]
        copy = next((each for each in copies if each.text("projectPath") == project), copies[0])
        for facet in in_plugin(copy.path("installPath"), name.partition("@")[0]) if copy.path("installPath") else ():
            facet.plugin, facet.installed = name, time_of(copy.text("installedAt"))
            yield facet


def in_plugin(root: str, name: str) -> Iterator[Facet]:
    manifest_path = f"{root}/.claude-plugin/plugin.json"
    manifest = read_json(manifest_path)
    name = manifest.name("name") or name

    def places(key: str, usual: str) -> list[str]:
        return list(dict.fromkeys(absolute(place, root) for place in (usual, *listed_in(manifest, key))))

    for key in ("skills", "commands", "agents"):
        for facet in (facet for place in places(key, key) for facet in facet_files.READERS[key](place)):
            subfolders = os.path.relpath(os.path.dirname(facet.path), f"{root}/agents").split("/")
            inner = [part for part in subfolders if part != "." and key == "agents" and ".." not in subfolders]
            facet.aliases = (facet.name, *facet.aliases, *(f"{name}:{alias}" for alias in facet.aliases))
            facet.name = ":".join([name, *inner, facet.name])
            yield facet
    for place in [*places("hooks", "hooks/hooks.json"), *[manifest_path] * bool(manifest.child("hooks").raw)]:
        yield from hooks_in(place, {"CLAUDE_PLUGIN_ROOT": root})
    for place in [*places("mcpServers", ".mcp.json"), manifest_path]:
        yield from servers_in(place, read_json(place), prefix=f"plugin_{name}_")


def listed_in(manifest: Fields, key: str) -> tuple[str, ...]:
    return (manifest.path(key),) if manifest.path(key) else manifest.names(key)


def time_of(stamp: str) -> float:
    try:
        return datetime.datetime.fromisoformat(stamp).timestamp()
    except ValueError:
        return 0

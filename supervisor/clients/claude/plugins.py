"""Finding the facets that Claude Code's plugins bring."""

import datetime
import os
from collections.abc import Iterator

from supervisor.clients import facet_files
from supervisor.clients.claude import settings
from supervisor.clients.claude.facet_entries import hooks_in, read_json, servers_in
from supervisor.clients.facet import Facet
from supervisor.clients.fields import Fields
from supervisor.text.paths import absolute


def enabled_facets(settings_folder: str, project: str) -> Iterator[Facet]:
    """Yield the facets of the plugins that the settings in a folder enable. For the user's own, `project` is ""."""
    installed = read_json(f"{settings.user_folder()}/plugins/installed_plugins.json").child("plugins")
    for plugin_id in _enabled_ids(settings_folder):
        installation = _installation_for(project, installed, plugin_id)
        root = installation.path("installPath")
        if not root:
            continue
        name, _, _marketplace = plugin_id.partition("@")
        for facet in _Plugin(root, default_name=name).facets():
            facet.plugin = plugin_id
            facet.installed = _parse_time(installation.text("installedAt"))
            yield facet


def _enabled_ids(settings_folder: str) -> list[str]:
    switches = {}
    for name in settings.FILE_NAMES:
        switches.update(read_json(f"{settings_folder}/{name}").child("enabledPlugins").raw)
    return [plugin_id for plugin_id, enabled in switches.items() if enabled is True]


def _installation_for(project: str, installed: Fields, plugin_id: str) -> Fields:
    """Choose the project's own installation of a plugin, or else the first. The entry may be one object, or a list."""
    installations = installed.children(plugin_id)
    if not installations:
        return installed.child(plugin_id)
    for installation in installations:
        if installation.text("projectPath") == project:
            return installation
    return installations[0]


def _parse_time(timestamp: str) -> float:
    try:
        return datetime.datetime.fromisoformat(timestamp).timestamp()
    except ValueError:
        return 0


class _Plugin:
    """One installed plugin. Each kind of facet has a usual place in it, and its manifest may name more places."""

    def __init__(self, root: str, default_name: str) -> None:
        self.root = root
        self.manifest_path = f"{root}/.claude-plugin/plugin.json"
        self.manifest = read_json(self.manifest_path)
        self.name = self.manifest.name("name") or default_name

    def facets(self) -> Iterator[Facet]:
        for kind in ("skills", "commands", "agents"):
            yield from self._markdown_facets(kind)

        hook_files = self._places("hooks", usual="hooks/hooks.json")
        if self.manifest.child("hooks").raw:  # The hooks themselves are in the manifest.
            hook_files.append(self.manifest_path)
        for path in hook_files:
            yield from hooks_in(path, variables={"CLAUDE_PLUGIN_ROOT": self.root})

        for path in [*self._places("mcpServers", usual=".mcp.json"), self.manifest_path]:
            yield from servers_in(path, read_json(path), prefix=f"plugin_{self.name}_")

    def _markdown_facets(self, kind: str) -> Iterator[Facet]:
        """Yield the skills, commands or agents under the names that the client gives them, such as `plugin:review`."""
        for place in self._places(kind, usual=kind):
            for facet in facet_files.READERS[kind](place):
                qualified_aliases = [f"{self.name}:{alias}" for alias in facet.aliases]
                facet.aliases = (facet.name, *facet.aliases, *qualified_aliases)
                namespace = [self.name]
                if kind == "agents":
                    namespace += self._subfolders_of_agent(facet.path)
                facet.name = ":".join([*namespace, facet.name])
                yield facet

    def _subfolders_of_agent(self, path: str) -> list[str]:
        """Return the folders between `agents/` and an agent's file. An agent that lies elsewhere has none."""
        parts = os.path.relpath(os.path.dirname(path), f"{self.root}/agents").split("/")
        if parts == ["."] or ".." in parts:
            return []
        return parts

    def _places(self, key: str, usual: str) -> list[str]:
        """Return the usual place, and those that the manifest names under `key` with one path or a list of them."""
        places = [usual, *self.manifest.names(key)]
        if single_path := self.manifest.path(key):
            places.append(single_path)
        return list(dict.fromkeys(absolute(place, self.root) for place in places))

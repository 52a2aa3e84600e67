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
    installed = _installed()
    for plugin_id in _enabled_ids(settings_folder):
        installation = _installation_for(project, installed, plugin_id)
        root = installation.path("installPath")
        if not root:
            continue
        name, _, _marketplace = plugin_id.partition("@")
        for facet in Plugin(root, default_name=name).facets():
            facet.plugin = plugin_id
            facet.installed = _parse_time(installation.text("installedAt"))
            yield facet


def enables_absent_plugin(settings_folder: str) -> bool:
    """Whether the settings in a folder enable a plugin that is not on this machine, so that its facets are unknown."""
    installed = _installed()
    return any(plugin_id not in installed.raw for plugin_id in _enabled_ids(settings_folder))


def is_enabled(plugin_id: str, settings_folder: str) -> bool:
    return plugin_id in _enabled_ids(settings_folder)


def _installed() -> Fields:
    return read_json(f"{settings.user_folder()}/plugins/installed_plugins.json").child("plugins")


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


class Plugin:
    """One plugin. Each kind of facet has a usual place in it, and its manifest may name other places."""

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

        prefix = f"plugin_{self.name}_"
        yield from servers_in(self.manifest_path, self.manifest, prefix)
        for path in self._places("mcpServers", usual=".mcp.json"):
            servers = read_json(path)
            if "mcpServers" not in servers.raw:  # A plugin's file may list them at its top.
                servers = Fields({"mcpServers": servers.raw})
            yield from servers_in(path, servers, prefix)

    def _markdown_facets(self, kind: str) -> Iterator[Facet]:
        """Yield the skills, commands or agents under the names that the client gives them, such as `plugin:review`."""
        for facet in self._read_markdown(kind):
            qualified_aliases = [f"{self.name}:{alias}" for alias in facet.aliases]
            facet.aliases = (facet.name, *facet.aliases, *qualified_aliases)
            namespace = [self.name]
            if kind == "agents":
                namespace += self._subfolders_of_agent(facet.path)
                facet.unreachable = ""  # A plugin's agent is offered whatever its frontmatter lacks.
            facet.name = ":".join([*namespace, facet.name])
            yield facet

    def _read_markdown(self, kind: str) -> list[Facet]:
        """The places that the manifest names add to the usual one for skills, and replace it for the other kinds."""
        places = self._places(kind, usual=kind)
        if kind != "skills":
            places = self._named_places(kind) or places
        facets_by_path = {}
        for place in places:
            if kind == "skills" and os.path.lexists(f"{place}/SKILL.md"):
                facets = [facet_files.skill_at(place)]
            else:
                facets = list(facet_files.READERS[kind](place))
            # A named place comes later, and wins: it may bring a skill that lies too deep in the usual one.
            facets_by_path.update({facet.path: facet for facet in facets})
        return list(facets_by_path.values())

    def _subfolders_of_agent(self, path: str) -> list[str]:
        """Return the folders between `agents/` and an agent's file. An agent that lies elsewhere has none."""
        parts = os.path.relpath(os.path.dirname(path), f"{self.root}/agents").split("/")
        if parts == ["."] or ".." in parts:
            return []
        return parts

    def _places(self, key: str, usual: str) -> list[str]:
        """Return the usual place, and then those that the manifest names."""
        return list(dict.fromkeys([absolute(usual, self.root), *self._named_places(key)]))

    def _named_places(self, key: str) -> list[str]:
        """Return the places that the manifest names under `key`, with one path or a list of them."""
        places = list(self.manifest.names(key))
        if single_path := self.manifest.path(key):
            places.append(single_path)
        return [absolute(place, self.root) for place in places]

"""supervisor as a plugin of Claude Code: its hook line, and what the client's files say of it.

hooks/plugin/ has the plugin's own side, and docs/plugin.md the whole.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from supervisor.clients.claude import settings
from supervisor.clients.claude.facet_entries import read_json
from supervisor.clients.hook_lines import with_hooks
from supervisor.files.places import PLUGIN_ROOT_FILE, SHIM_NAME

HOOK_LINE = f'h="${{CLAUDE_PLUGIN_ROOT}}/hooks/plugin/{SHIM_NAME}"; set -- claude; . "$h"'
_NAME = "supervisor"


@dataclass(frozen=True)
class OwnPlugin:
    """Our plugin, as the client has it installed."""

    data: Path  # The folder that the client gives it.

    @property
    def shim(self) -> Path:
        """It is there once the plugin has set itself up."""
        return self.data / "bin" / SHIM_NAME

    @property
    def failure(self) -> str:
        """Why its last set-up failed, and the mend. It is empty unless that is so."""
        try:
            return (self.data / "failure").read_text(errors="replace")
        except FileNotFoundError:
            return ""

    def hook_variables(self) -> dict[str, str]:
        """What the client adds to the environment of `HOOK_LINE`, for a plugin that is set up."""
        root = (self.shim.resolve().parent.parent / PLUGIN_ROOT_FILE).read_text()
        return {"CLAUDE_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_DATA": str(self.data)}


def enabled_plugin(project: str = "") -> OwnPlugin | None:
    """Our plugin, from whichever marketplace, if it is installed and the settings in force switch it on."""
    user_folder = settings.user_folder()
    folders = [user_folder]
    if project:
        folders.append(Path(project, ".claude"))
    switches = {}
    for folder in folders:
        for name in settings.FILE_NAMES:
            switches.update(read_json(f"{folder}/{name}").child("enabledPlugins").raw)
    for plugin_id in read_json(f"{user_folder}/plugins/installed_plugins.json").child("plugins").raw:
        if plugin_id.startswith(f"{_NAME}@") and switches.get(plugin_id) is True:
            return OwnPlugin(user_folder / "plugins/data" / re.sub(r"[^\w-]", "-", plugin_id))
    return None


def stands_in_for(settings_file: Path, project: str = "") -> bool:
    """Whether the plugin brings the events in place of this file's hook lines. It gives way to any that are left."""
    if settings_file != settings.user_folder() / "settings.json" or enabled_plugin(project) is None:
        return False
    hooks = {"hooks": read_json(str(settings_file)).child("hooks").raw}
    return with_hooks(dict(hooks), {}, settings_file) == hooks

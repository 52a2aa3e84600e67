"""Keeping a hook out of the settings where its script would be missing.

Such a hook is worse than none: Python ends with 2 when its script is not there, and that refuses every call.
"""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from supervisor.clients.fields import Fields
from supervisor.clients.sources import SourceNote
from supervisor.files.json_file import JsonFile

_HOME = r"(?:~|\$HOME|\$\{HOME\})\"?"
_SCRIPT = r"/(?P<script>[\w./@+-]+\.(?:py|sh|bash|zsh|rb|pl|[cm]?[jt]s))(?![\w.])"


def without_hooks_that_lack_scripts(
    settings: dict[str, Any], folder: Path, installed: Collection[str], notes: list[SourceNote]
) -> dict[str, Any]:
    """Return the settings without the hooks that name a script in `folder` that neither is nor will be there."""
    groups_by_moment = Fields(settings).child("hooks").raw
    if not groups_by_moment:
        return settings
    script_in_folder = re.compile(f"(?:{re.escape(str(folder))}|{_HOME}/{re.escape(folder.name)}){_SCRIPT}")
    present = Fields(JsonFile.read(folder / "settings.json").data).child("hooks")

    def can_run(hook: Fields) -> bool:
        scripts = script_in_folder.findall(hook.text("command"))
        missing = [name for name in scripts if name not in installed and not os.path.exists(folder / name)]
        notes.extend(SourceNote(name, "missing, so the hook that runs it is not set up") for name in missing)
        return not missing

    hooks = dict(groups_by_moment)
    for moment, groups in groups_by_moment.items():
        if not isinstance(groups, list):
            continue
        users_groups = [group.raw for group in present.children(moment)]
        hooks[moment] = []
        for group in groups:
            group_hooks = Fields(group).children("hooks")
            if group in users_groups or not group_hooks:  # A part of such a group would be added a second time.
                hooks[moment].append(group)
            elif runnable := [hook.raw for hook in group_hooks if can_run(hook)]:
                hooks[moment].append(group | {"hooks": runnable})
        if groups and not hooks[moment]:
            del hooks[moment]
    return settings | {"hooks": hooks}

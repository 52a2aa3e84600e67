"""Our hook lines in Claude Code's settings.json."""

import os
import shutil
from pathlib import Path
from typing import Any

from supervisor.clients.claude.hooks import HANDLERS
from supervisor.clients.hook_lines import hooks_for, is_ours, with_hooks
from supervisor.files.drafts import Drafts
from supervisor.files.json_file import JsonFile
from supervisor.text.errors import UserError


def folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


def harness_folders(project: str) -> list[Path]:
    return [Path(project, ".claude"), folder()] if project else [folder()]


def settings_files(project: str) -> list[Path]:
    return [
        place / name
        for place in reversed(harness_folders(project))
        for name in ("settings.json", "settings.local.json")
    ]


def obstacle(project: str) -> str:
    for path in reversed(settings_files(project)):  # The last file that sets it wins.
        if (disabled := JsonFile.read(path).data.get("disableAllHooks")) is not None:
            return f"{path} sets `disableAllHooks`, so no hook runs. Remove that line." if disabled else ""
    return ""


def hook_settings(hook_line: str) -> dict[str, Any]:
    return hooks_for(HANDLERS, hook_line)


def is_present() -> bool:
    return folder().is_dir() or shutil.which("claude") is not None


def wire(drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
    file = JsonFile.read(folder() / "settings.json", drafts)
    settings = with_hooks(file.data, hook_settings(hook_line) if hook_line else {}, file.path)
    has_ours = is_ours(settings.get("statusLine"))
    if status_line and "statusLine" in settings and not has_ours:
        raise UserError(f"{file.path} has a status line of yours. Call `supervisor-hook claude --status-line` from it.")
    if status_line:
        settings["statusLine"] = {"type": "command", "command": status_line}
    elif has_ours and not hook_line:
        del settings["statusLine"]
    file.change_to(settings, drafts)

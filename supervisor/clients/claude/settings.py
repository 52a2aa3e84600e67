"""Our hook lines in Claude Code's settings.json."""

import copy
import os
import re
from pathlib import Path
from typing import Any

from supervisor.clients.base import Drafts
from supervisor.clients.claude.hooks import HANDLERS
from supervisor.clients.json_file import JsonFile
from supervisor.errors import UserError

TIMEOUT_SECONDS = 15  # Beyond the shim's own longest deadline.
OURS = re.compile(r"(?:^|[/\s\"])supervisor-hook(?:\"?;.*|\"?) claude\b")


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
    hook = {"type": "command", "command": hook_line, "timeout": TIMEOUT_SECONDS}
    return {"hooks": {moment: [{"hooks": [dict(hook)]}] for moment in HANDLERS}}


def is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(OURS.search(str(hook.get("command"))))


def wire(drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
    file = JsonFile.read(folder() / "settings.json", drafts)
    settings = copy.deepcopy(file.data)
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(moment, []), list) for moment in HANDLERS):
        raise UserError(f"{file.path}: `hooks` must map each event to a list. Mend it, then run this again.")
    wanted = hook_settings(hook_line)["hooks"] if hook_line else {}
    for moment in dict.fromkeys([*hooks, *wanted]):
        groups = hooks.get(moment, [])
        if not isinstance(groups, list):
            continue
        kept = without_ours(groups)
        if moment in wanted and (wanted[moment][0] not in groups or len(kept) != len(groups) - 1):
            hooks[moment] = kept + wanted[moment]
        elif moment not in wanted and kept != groups:
            hooks[moment] = kept
            if not kept:
                del hooks[moment]
    if hooks:
        settings["hooks"] = hooks
    elif file.data.get("hooks"):
        del settings["hooks"]
    has_ours = is_ours(settings.get("statusLine"))
    if status_line and "statusLine" in settings and not has_ours:
        raise UserError(f"{file.path} has a status line of yours. Call `supervisor-hook claude --status-line` from it.")
    if status_line:
        settings["statusLine"] = {"type": "command", "command": status_line}
    elif has_ours and not hook_line:
        del settings["statusLine"]
    file.change_to(settings, drafts)


def without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list) or not any(map(is_ours, hooks)):
            kept.append(group)
        elif theirs := [hook for hook in hooks if not is_ours(hook)]:
            kept.append(group | {"hooks": theirs})
    return kept

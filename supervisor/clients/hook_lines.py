"""Our hook lines in a JSON file that maps each moment to groups of hooks."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from supervisor.text.errors import UserError

TIMEOUT_SECONDS = 15  # Beyond the shim's own longest deadline.
OURS = re.compile(r"(?:^|[/\s\"])supervisor-hook(?:\"?;.*|\"?) (?:claude|codex|gemini)\b")


def hooks_for(moments: Iterable[str], hook_line: str, timeout: int = TIMEOUT_SECONDS) -> dict[str, Any]:
    hook = {"type": "command", "command": hook_line, "timeout": timeout}
    return {"hooks": {moment: [{"hooks": [dict(hook)]}] for moment in moments}}


def is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(OURS.search(str(hook.get("command"))))


def with_hooks(settings: dict[str, Any], ours: dict[str, Any], path: Path) -> dict[str, Any]:
    """With no hooks in `ours`, without ours."""
    wanted, hooks = ours.get("hooks", {}), settings.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(moment, []), list) for moment in wanted):
        raise UserError(f"{path}: `hooks` must map each event to a list. Mend it, then run this again.")
    hooks = dict(hooks)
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
        return settings | {"hooks": hooks}
    return {key: value for key, value in settings.items() if key != "hooks" or not value}


def without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list) or not any(map(is_ours, hooks)):
            kept.append(group)
        elif theirs := [hook for hook in hooks if not is_ours(hook)]:
            kept.append(group | {"hooks": theirs})
    return kept

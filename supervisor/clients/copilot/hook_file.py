"""Our file in the folder of hooks that Copilot CLI and VS Code both read.

It lists hooks without Claude Code's groups, since that is the shape which both document:

    {"version": 1, "hooks": {"Stop": [{"type": "command", "command": "supervisor-hook copilot"}]}}
"""

from pathlib import Path
from typing import Any

from supervisor.clients.copilot.hooks import MOMENTS
from supervisor.clients.hook_lines import hooks_for, is_ours, with_time_for_checks
from supervisor.files.drafts import Drafts
from supervisor.files.json_file import JsonFile
from supervisor.text.errors import UserError

_BARE = {"version": 1, "hooks": {}}


def settings_for(hook_line: str) -> dict[str, Any]:
    """Return the content of a file that has only our hooks."""
    grouped = with_time_for_checks(hooks_for(MOMENTS, hook_line), "Stop")["hooks"]
    return _BARE | {"hooks": {moment: group["hooks"] for moment, [group] in grouped.items()}}


def wire(path: Path, drafts: Drafts, hook_line: str | None) -> None:
    """Plan to put our hooks in, or with None to take them out. Whatever the user has added to the file stays."""
    file = JsonFile.read(path, drafts)
    existing = file.data.get("hooks", {})
    if not isinstance(existing, dict) or not all(isinstance(hooks, list) for hooks in existing.values()):
        raise UserError(f"{path}: `hooks` must map each event to a list. Mend it, then run this again.")

    theirs = {moment: [hook for hook in hooks if not is_ours(hook)] for moment, hooks in existing.items()}
    if hook_line:
        for moment, [ours] in settings_for(hook_line)["hooks"].items():
            before = existing.get(moment, [])
            if [hook for hook in before if is_ours(hook)] == [ours]:
                theirs[moment] = before
            else:
                theirs[moment] = [*theirs.get(moment, []), ours]
    elif theirs == existing:
        return

    wanted = _BARE | file.data | {"hooks": {moment: hooks for moment, hooks in theirs.items() if hooks}}
    if wanted == _BARE:
        drafts.write(path, None)
    else:
        file.change_to(wanted, drafts)

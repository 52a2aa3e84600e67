"""Where Claude Code keeps its settings, and the keys in them, apart from hooks, that concern us."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supervisor.clients.hook_lines import is_ours
from supervisor.files.json_file import JsonFile
from supervisor.text.errors import UserError

CLIENT_NAME = "claude"
FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"
FILE_NAMES = ("settings.json", "settings.local.json")  # In each folder. The second wins over the first.
# Left to itself the client asks before a stop's checks have run, and not again until the next message.
_STATUS_LINE_SECONDS = 5


def user_folder() -> Path:
    """Return the folder of the user's own settings, harness and transcripts."""
    return Path(os.environ.get(FOLDER_VARIABLE) or Path.home() / ".claude").absolute()


def account_file() -> Path:
    """Return the file in which the client keeps the user's MCP servers, those for one project too."""
    if os.environ.get(FOLDER_VARIABLE):
        return user_folder() / ".claude.json"
    return Path.home() / ".claude.json"


def file_that_disables_hooks(files: Sequence[Path]) -> Path | None:
    """Return the file that switches all hooks off, if one does. The last file that has the key wins."""
    for path in reversed(files):
        if not path.is_file():  # The client's sandbox puts a device in the place of one that is missing.
            continue
        disabled = JsonFile.read(path).data.get("disableAllHooks")
        if disabled:
            return path
        if disabled is not None:
            return None
    return None


def set_status_line(settings: dict[str, Any], command: str, path: Path) -> None:
    """Put our status line into the settings of the file at `path`. Raises UserError if the user has their own."""
    if "statusLine" in settings and not is_ours(settings["statusLine"]):
        raise UserError(f"{path} has a status line of yours. Call `supervisor-hook claude --status-line` from it.")
    settings["statusLine"] = {"type": "command", "command": command, "refreshInterval": _STATUS_LINE_SECONDS}


def remove_our_status_line(settings: dict[str, Any]) -> None:
    if is_ours(settings.get("statusLine")):
        del settings["statusLine"]

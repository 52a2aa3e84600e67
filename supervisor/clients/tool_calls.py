"""Steps in translating a tool call that several adapters need."""

import hashlib
import json
import re

from supervisor.events.activity import ToolResult, ToolUse

_MAX_PATCHED_FILES = 200
_CALL_ID_LENGTH = 12
# A header in a patch, such as `*** Update File: src/cart.py` or `*** Move to: src/basket.py`.
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)


def take_path(use: ToolUse, path: str) -> None:
    """Note the one file that a call names, unless it names none."""
    if path:
        use.paths = (path,)


def take_patch(use: ToolUse, patch: str) -> None:
    """Fill in an edit from a patch in the format of the `apply_patch` tool, which may touch several files."""
    paths = [path.replace("\0", "") for path in _PATCHED_FILE.findall(patch)]
    use.paths = tuple(dict.fromkeys(paths))[:_MAX_PATCHED_FILES]
    use.old_text = patch_lines(patch, sign="-")
    use.new_text = patch_lines(patch, sign="+")


def patch_lines(patch: str, sign: str) -> str:
    """Return the text that a patch adds (`+`) or removes (`-`)."""
    return "\n".join(line.removeprefix(sign) for line in patch.split("\n") if line.startswith(sign))


def made_up_id(use: ToolUse) -> str:
    """Derive an id from what a call does, so that the hooks before and after it arrive at the same one."""
    essence = json.dumps([use.tool, use.paths, use.command])
    return hashlib.sha256(essence.encode()).hexdigest()[:_CALL_ID_LENGTH]


def finish(result: ToolResult, status: int | None) -> ToolResult:
    """Give a command's result its exit status and the outcome that follows from it. None means that it is not known."""
    result.status = status
    result.outcome = "failed" if status else "ok"
    return result

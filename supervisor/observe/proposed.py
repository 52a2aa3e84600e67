"""What a file would hold after a file tool's call that has not run yet."""

from supervisor.events.activity import ToolUse
from supervisor.observe.files import text_of


def text_after(use: ToolUse, path: str) -> str:
    if use.whole:
        return use.new_text
    return (text_of(path) or "").replace(use.old_text, use.new_text, 1)

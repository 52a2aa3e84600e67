"""Whether a change to a client's settings leaves the hook lines alone."""

import re

from supervisor.events.activity import ToolUse

CONCERNS_HOOKS = re.compile(r"hook|supervisor", re.IGNORECASE)


def spares_hooks(use: ToolUse, text: str | None) -> bool:
    """`text` is what the file holds now."""
    text = text or ""
    if use.action == "shell":
        return "supervisor-hook" not in text and not CONCERNS_HOOKS.search(use.command)
    changed = use.new_text if use.whole else text.replace(use.old_text, use.new_text)
    unplaced = not use.whole and use.old_text not in text and CONCERNS_HOOKS.search(use.old_text + use.new_text)
    return not unplaced and from_first_hook(text) == from_first_hook(changed)


def from_first_hook(text: str) -> str:
    """The stretch that holds all that concerns hooks, whatever its layout."""
    packed = "".join(text.split())
    found = list(CONCERNS_HOOKS.finditer(packed))
    if not found:
        return ""
    rest_of_value = re.match(r'(?:[^"\\]|\\.)*"(?::[^,}]*)?', packed[found[-1].end() :])
    return packed[found[0].start() : found[-1].end() + (rest_of_value.end() if rest_of_value else 0)]

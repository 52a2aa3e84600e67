"""Whether a change to a client's settings leaves the hook lines alone, so that the user need not be asked."""

import re

from supervisor.events.activity import ToolUse

CONCERNS_HOOKS = re.compile(r"hook|supervisor", re.IGNORECASE)
# The rest of a JSON string, and its value if it is a key. After `disableAllHook`, that is `s":true`.
REST_OF_MEMBER = re.compile(r'(?:[^"\\]|\\.)*"(?::[^,}]*)?')


def spares_hooks(use: ToolUse, present_text: str | None) -> bool:
    """Whether all that concerns hooks in a file of settings would be the same after this call."""
    text = present_text or ""
    if use.action == "shell":
        # We cannot tell what a command would write, so neither it nor the file may have to do with our hooks.
        return "supervisor-hook" not in text and not CONCERNS_HOOKS.search(use.command)
    if use.whole:
        return _part_about_hooks(text) == _part_about_hooks(use.new_text)
    if use.old_text not in text and CONCERNS_HOOKS.search(use.old_text + use.new_text):
        return False  # We cannot place the edit, but the client may.
    return _part_about_hooks(text) == _part_about_hooks(text.replace(use.old_text, use.new_text))


def _part_about_hooks(text: str) -> str:
    """The stretch from the first mention of hooks to the end of the last one's value, without white space."""
    packed = "".join(text.split())
    mentions = list(CONCERNS_HOOKS.finditer(packed))
    if not mentions:
        return ""
    end = mentions[-1].end()
    rest = REST_OF_MEMBER.match(packed, end)
    if rest:
        end = rest.end()
    return packed[mentions[0].start() : end]

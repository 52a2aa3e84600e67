"""Reading how a call ended from a Gemini CLI chat.

A chat has the text that the model got. A hook gets the same, unless the client has since shortened or hidden it.
"""

import re

from supervisor.clients.fields import Fields
from supervisor.clients.gemini import results
from supervisor.clients.unknown_tools import unread_result
from supervisor.events import FacetUsed
from supervisor.events.activity import TaskResult, ToolResult, ToolUse

_TOO_LARGE = re.compile(r"Output too large\. Showing first ([\d,]{1,12}) [^\n]*\n")
# Older versions begin with the command and its folder, and fill every line at the end, if only with "(none)".
_OLD_START = re.compile(r"Command: .*?\nDirectory: [^\n]*\n(?:Output|Stdout): ", re.DOTALL)
_OLD_END = re.compile(r"\nError: \(none\)(\nExit Code: \d+)\nSignal: \(none\)\nBackground PIDs: [^\n]*\n[^\n]*\Z")
_OPENING_TAG = "<untrusted_context>\n"
_LINES_SHOWN = re.compile(r"\s*IMPORTANT: [^\n]*\nStatus: Showing lines (\d{1,9})-(\d{1,9}) of (\d{1,9}) total")
_ENDED_AS_USUAL = re.compile(r"\n(?:Exit Code|Process Group PGID): \d+(?:\n</untrusted_context>)?\Z")


def read_result(use: ToolUse, call: Fields) -> ToolResult:
    """Translate a call that has ended."""
    response = Fields(None)
    for part in call.children("result"):
        if "functionResponse" in part.raw:
            response = part.child("functionResponse").child("response")
    text = response.text("output")
    if call.text("status") == "cancelled":
        return ToolResult(use, outcome="cancelled")
    if use.guess:
        return unread_result(use, text)
    if use.action == "shell":
        return _shell_result(use, call, text or response.text("error"))
    if call.text("status") != "success":
        return ToolResult(use, outcome="failed")

    result = _as_from_a_hook(use, call, text)
    shown = call.child("resultDisplay")
    if use.action == "read" and (lines := _LINES_SHOWN.match(text)):
        result.ranges = ((int(lines[1]), int(lines[2])),)
    elif use.action == "edit":
        result.created = shown.flag("isNewFile")
        if isinstance(shown.raw.get("newContent"), str):
            result.new_content = shown.text("newContent")
    if agent := call.name("agentId"):
        result.finished = TaskResult(agent)
        result.facet = FacetUsed(facet="agent", name=agent_name(call))
    return result


def agent_name(call: Fields) -> str:
    """Return the kind of subagent that a call starts. In older versions each kind is a tool."""
    return call.child("args").name("agent_name") or call.name("name")


def _shell_result(use: ToolUse, call: Fields, text: str) -> ToolResult:
    shown = None
    if too_large := _TOO_LARGE.match(text):
        text = text[too_large.end() :]
        shown = int(too_large[1].replace(",", "") or 0)
    if old_start := _OLD_START.match(text):
        text = "Output: " + _OLD_END.sub(r"\1", text[old_start.end() :])

    succeeded = call.text("status") == "success"
    is_whole = text.removeprefix(_OPENING_TAG).startswith("Output: ") and _ENDED_AS_USUAL.search(text)
    if not succeeded and "\nExit Code: " not in text:
        return ToolResult(use, outcome="cancelled")
    if not is_whole and not call.child("args").flag("is_background"):
        # No exit code means 0 only in a text that still has its end. What the user saw may yet show a failure.
        return ToolResult(use, output=call.text("resultDisplay"), shown=0, cut_short=True)
    result = _as_from_a_hook(use, call, text)
    result.shown = shown
    return result


def _as_from_a_hook(use: ToolUse, call: Fields, text: str) -> ToolResult:
    response = Fields({"llmContent": text, "returnDisplay": call.raw.get("resultDisplay")})
    return results.read_result(use, call.child("args"), response)

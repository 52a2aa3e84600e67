"""Reading how a call in Gemini CLI ended. Most of that is told only in the text that the model or the user sees."""

import re

from supervisor.clients.fields import Fields
from supervisor.clients.tool_calls import finish
from supervisor.events import FacetUsed
from supervisor.events.activity import ToolResult, ToolUse

_LINES_SHOWN = re.compile(r"Read lines (?P<first>\d{1,9})-(?P<last>\d{1,9}) of ")
# The lines that the client puts after a command's output, such as "Exit Code: 1" and "Process Group PGID: 7".
_TRAILER = re.compile(r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)+\Z")
_TRAILER_LENGTH = 300  # Only about this much of the end is searched, since output can be long.
_EXIT_CODE = re.compile(r"\nExit Code: (\d{1,3})")


def read_result(use: ToolUse, arguments: Fields, response: Fields) -> ToolResult:
    text = response.text("llmContent")
    if use.action == "shell":
        if arguments.flag("is_background"):
            return ToolResult(use, outcome="background")
        return _shell_result(use, text)

    result = ToolResult(use)
    if response.child("error").raw:
        result.outcome = "failed"
    elif use.action == "read":
        result.output = text
        if shown := _LINES_SHOWN.match(response.text("returnDisplay")):
            result.ranges = ((int(shown["first"]), int(shown["last"])),)
    elif use.action == "edit":
        result.old_content = response.child("returnDisplay").text("originalContent")
    elif use.tool == "activate_skill":
        result.facet = FacetUsed(facet="skill", name=arguments.name("name"))
    return result


def _shell_result(use: ToolUse, text: str) -> ToolResult:
    """Read a text such as "Output: FAILED\\nExit Code: 1". A command that succeeded has no exit code in it."""
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    trailer = _find_trailer(text)
    if not text.startswith("Output: ") or "\nSignal: " in trailer:
        return ToolResult(use, outcome="cancelled")

    output = text.removesuffix(trailer).removeprefix("Output: ")
    if output == "(empty)":
        output = ""
    status = 0
    if exit_code := _EXIT_CODE.search(trailer):
        status = int(exit_code[1])
    return finish(ToolResult(use, output=output), status)


def _find_trailer(text: str) -> str:
    near_end = max(len(text) - _TRAILER_LENGTH, 0)
    line_break = max(text.rfind("\n", 0, near_end), 0)
    trailer = _TRAILER.search(text, line_break)
    if not trailer:
        return ""
    return trailer[0]

"""Reading a tool's result from a Claude Code transcript.

A record has the text that the model saw, and mostly also `toolUseResult`, the response that a hook would have got. A
subagent's records often lack that, and then we reconstruct it from the text.
"""

import re

from supervisor.clients.claude import tools
from supervisor.clients.fields import Fields
from supervisor.events.activity import ToolResult, ToolUse

# The number before each line of a file that was read: "    12→" or "12<tab>".
_LINE_NUMBER = re.compile(r"\n *(\d{1,9})[\t→]")
# "Command running in background with ID: b1" or "Command was manually backgrounded by user with ID: b1".
_IN_BACKGROUND = re.compile(r"Command (?:running in|was manually) background\w*(?: by user)? with ID: ([\w-]+)")
# The note that stands in for long output, whose second line ends in "saved to: /path".
_MOVED_TO_FILE = re.compile(r"<persisted-output>\n.*saved to: (.+)")
# Words near the start of an error which show that it is the client's, and not the output of a command that failed.
_NEVER_RAN = re.compile(r"doesn't want to|[Pp]ermission|approval|tool_use_error|[Ii]nterrupted|timed out|hook")
_NEVER_RAN_WITHIN_CHARACTERS = 300
_NOTHING_PRINTED = ("(Bash completed with no output)", "Tool ran without output or errors")


def text_of(message: Fields) -> str:
    """Return the text of a message or of a result's block, whose `content` is a string or a list of parts."""
    if text := message.text("content"):
        return text
    texts = [part.text("text") for part in message.children("content")]
    return "\n".join(text for text in texts if text)


def read_result(use: ToolUse, arguments: Fields, block: Fields, record: Fields) -> ToolResult:
    """Translate the `tool_result` block in a record. `use` and `arguments` are those of the call that it answers."""
    if block.flag("is_error"):
        return _read_error(use, text_of(block), client_version=record.text("version"))

    response = record.child("toolUseResult")
    if not response.raw:
        response = _reconstruct_response(use, text_of(block))
    result = tools.read_success(use, arguments, response)
    if use.action == "edit":
        result.new_content = _content_after(use, arguments, before=result.old_content)
    return result


def _read_error(use: ToolUse, text: str, client_version: str) -> ToolResult:
    gives_no_exit_status = client_version.startswith("1.")
    if use.action == "shell" and gives_no_exit_status and not _NEVER_RAN.search(text[:_NEVER_RAN_WITHIN_CHARACTERS]):
        return ToolResult(use, outcome="failed", status=1, output=text)
    return tools.read_failure(use, text, interrupted=False)


def _reconstruct_response(use: ToolUse, text: str) -> Fields:
    """Make up as much of a response as the text for the model tells."""
    if use.action == "shell":
        return _reconstruct_shell_response(text)
    if use.action == "read" and _LINE_NUMBER.search("\n" + text):
        return _reconstruct_read_response(text)
    if text.startswith("File created"):
        return Fields({"type": "create"})
    return Fields(None)


def _reconstruct_shell_response(text: str) -> Fields:
    response = {}
    if text not in _NOTHING_PRINTED:
        response["stdout"] = text
    if in_background := _IN_BACKGROUND.match(text):
        response["backgroundTaskId"] = in_background[1]
    if moved := _MOVED_TO_FILE.match(text):
        response["persistedOutputPath"] = moved[1]
    return Fields(response)


def _reconstruct_read_response(text: str) -> Fields:
    """Make a response from numbered lines. It has no `totalLines`, since they do not show where the file ends."""
    # After what precedes the first number, the parts take turns: a number, its line, a number, its line.
    _, *parts = _LINE_NUMBER.split("\n" + text)
    numbers = parts[0::2]
    lines = parts[1::2]
    first = int(numbers[0])
    last = int(numbers[-1])
    return Fields({"file": {"startLine": first, "numLines": last - first + 1, "content": "\n".join(lines)}})


def _content_after(use: ToolUse, arguments: Fields, before: str | None) -> str | None:
    """Work out what a file held after an edit, or return None where the transcript does not tell."""
    if use.whole:
        return use.new_text
    is_multi_edit = bool(arguments.children("edits"))
    if is_multi_edit or not before or not use.old_text or use.old_text not in before:
        return None
    if arguments.flag("replace_all"):
        return before.replace(use.old_text, use.new_text)
    return before.replace(use.old_text, use.new_text, 1)

"""A tool's result as a transcript has it. A subagent's often has only the text that the model saw."""

import re

from supervisor.clients.base import Fields
from supervisor.clients.claude import tools
from supervisor.events.activity import ToolResult, ToolUse

NUMBERED = re.compile(r"\n *(\d{1,9})[\t→]")
IN_BACKGROUND = re.compile(r"Command (?:running in|was manually) background\w*(?: by user)? with ID: ([\w-]+)")
NEVER_RAN = re.compile(r"doesn't want to|[Pp]ermission|approval|tool_use_error|[Ii]nterrupted|timed out|hook")
NOTHING_PRINTED = ("(Bash completed with no output)", "Tool ran without output or errors")


def text_of(holder: Fields) -> str:
    return holder.text("content") or "\n".join(filter(None, (part.text("text") for part in holder.children("content"))))


def result_of(use: ToolUse, arguments: Fields, block: Fields, record: Fields) -> ToolResult:
    if block.flag("is_error"):
        text = text_of(block)
        # Early clients give no exit status with a command's failure.
        if use.action == "shell" and record.text("version").startswith("1.") and not NEVER_RAN.search(text[:300]):
            return ToolResult(use, "failed", 1, text)
        return tools.tool_failure(use, text, interrupted=False)
    response = record.child("toolUseResult")
    result = tools.tool_success(use, arguments, response if response.raw else guessed_response(use, text_of(block)))
    if use.action == "read" and not response.raw:
        result.lines = None
    elif use.action == "edit":
        result.new_content = content_after(use, arguments, result.old_content)
    return result


def guessed_response(use: ToolUse, text: str) -> Fields:
    if use.action == "shell":
        task = IN_BACKGROUND.match(text)
        moved = re.match(r"<persisted-output>\n.*saved to: (.+)", text)
        output = "" if text in NOTHING_PRINTED else text
        return Fields(
            {"stdout": output, "backgroundTaskId": task and task[1], "persistedOutputPath": moved and moved[1]}
        )
    if use.action == "read" and (parts := NUMBERED.split("\n" + text))[1:]:
        first, last, content = int(parts[1]), int(parts[-2]), "\n".join(parts[2::2])
        return Fields({"file": {"startLine": first, "numLines": last - first + 1, "content": content}})
    return Fields({"type": "create"} if text.startswith("File created") else None)


def content_after(use: ToolUse, arguments: Fields, before: str | None) -> str | None:
    if use.whole:
        return use.new_text
    if not before or not use.old_text or use.old_text not in before or arguments.children("edits"):
        return None
    return before.replace(use.old_text, use.new_text, -1 if arguments.flag("replace_all") else 1)

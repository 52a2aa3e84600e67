"""Telling Claude Code's payloads from those of the clients that run its hooks too: Copilot CLI, Cursor and VS Code.

They copy its names in part. Read as Claude Code's, Copilot's failed command would be a success with no output.
"""

from supervisor.clients.fields import Fields
from supervisor.clients.unknown_tools import is_mcp_tool
from supervisor.events.activity import ToolUse

_MEMBERS_OF_OTHERS = ("cursor_version", "conversation_id", "tool_result", "tool_output")
_MEMBERS_OF_A_SHELL_RESPONSE = ("stdout", "backgroundTaskId", "taskId")
# Claude Code never gives a status here, so whoever does may report a failure as a success.
_MEMBERS_FOR_A_STATUS = ("exit_code", "exitCode", "returncode")


def is_foreign(hook: Fields) -> bool:
    """Whether a payload has a member or a name that only another client uses."""
    if not hook.raw.keys().isdisjoint(_MEMBERS_OF_OTHERS) or hook.text("hook_event_name")[:1].islower():
        return True
    tool = hook.text("tool_name")
    return tool[:1].islower() and not is_mcp_tool(tool)


def lacks_its_arguments(use: ToolUse, arguments: Fields) -> bool:
    """Whether a call of one of Claude Code's own tools names no file, or has no command."""
    if use.action in ("read", "edit"):
        return not use.paths
    return use.tool == "Bash" and not isinstance(arguments.raw.get("command"), str)


def lacks_its_response(use: ToolUse, hook: Fields) -> bool:
    """Whether the success of a call comes without what would tell us how it went."""
    if hook.text("hook_event_name") != "PostToolUse" or use.guess:
        return False
    response = hook.child("tool_response").raw.keys()
    if use.action == "shell":
        return response.isdisjoint(_MEMBERS_OF_A_SHELL_RESPONSE) or not response.isdisjoint(_MEMBERS_FOR_A_STATUS)
    return use.action == "read" and not response

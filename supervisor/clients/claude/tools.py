"""Reading Claude Code's tool calls and their results, which look the same in hooks and in transcripts."""

import re

from supervisor.clients.fields import Fields
from supervisor.clients.tool_calls import take_path
from supervisor.clients.unknown_tools import guess_use, unread_result
from supervisor.events import Action, FacetUsed
from supervisor.events.activity import TaskResult, ToolResult, ToolUse

ACTIONS: dict[str, Action] = {
    "Read": "read",
    "NotebookRead": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
    "Bash": "shell",
    "Monitor": "shell",
    "Task": "delegate",
    "Agent": "delegate",
    "AskUserQuestion": "ask",
}

_COMMAND_IS_A_NAME = ("Skill", "SlashCommand")  # Any other tool's `command` is taken for a command line.
_PREVIEW_LENGTH = 2000  # What the agent sees of output that the client has moved to a file.
_OUTPUT_LIMIT = 30_000  # The client keeps no more of a command's output than this.
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})\n?")  # The first line of a failed command's error.
# What the client leaves where it cuts out the middle of long output: "... [1234 characters truncated] ...".
_TRUNCATION = re.compile(r"\.\.\. \[(\d+) (?:characters|lines) truncated\] \.\.\.")
# The client's own last line after a command that left the project: "Shell cwd was reset to /path".
_CWD_NOTE = re.compile(r"\n?Shell cwd was reset to .*\s*\Z")
_CWD_NOTE_LENGTH = 4200  # Enough for its words and the longest path.


def read_use(call: str, tool: str, arguments: Fields) -> ToolUse:
    """Translate a call with this id, of this tool."""
    use = ToolUse(call, tool, ACTIONS.get(tool, "other"))
    fill(use, arguments)
    return use


def fill(use: ToolUse, arguments: Fields) -> None:
    """Copy a call's paths, command and texts from its arguments into `use`."""
    if use.tool == "Monitor" and not arguments.text("command"):  # It listens to a socket.
        use.action = "other"
    elif use.action == "shell":
        use.command = arguments.text("command")
    elif use.action == "read":
        take_path(use, _file_named_in(arguments))
    elif use.action == "edit":
        take_path(use, _file_named_in(arguments))
        edits = arguments.children("edits") or [arguments]  # Only MultiEdit has a list.
        use.whole = use.tool == "Write"
        use.old_text = "\n".join(edit.text("old_string") for edit in edits)
        use.new_text = "\n".join(_new_text_of(edit) for edit in edits)
    elif use.action == "delegate":
        use.subject = arguments.name("subagent_type")
        use.prompt = arguments.text("prompt")
    elif use.tool == "Grep":
        take_path(use, arguments.path("path"))
    elif is_mcp_tool(use.tool) or (arguments.text("command") and use.tool not in _COMMAND_IS_A_NAME):
        guess_use(use, arguments)


def _file_named_in(arguments: Fields) -> str:
    return arguments.path("file_path") or arguments.path("notebook_path")


def _new_text_of(edit: Fields) -> str:
    return edit.text("new_string") or edit.text("content") or edit.text("new_source")


def read_success(use: ToolUse, arguments: Fields, response: Fields) -> ToolResult:
    """Translate the response to a call that the client counts as a success."""
    if use.guess:
        return read_unknown_response(use, response.raw)
    if use.action == "shell":
        return _shell_success(use, response)
    if use.action == "read":
        return read_file_response(use, response)

    result = ToolResult(use)
    if use.action == "edit":
        result.created = response.text("type") == "create"
        result.old_content = response.text("originalFile")
    elif use.action == "delegate":
        if response.text("status") == "completed" and response.name("agentId"):
            result.finished = TaskResult(response.name("agentId"))
    elif use.tool == "Skill":
        name = response.name("commandName") or arguments.name("skill") or arguments.name("command")
        result.facet = FacetUsed(facet="skill", name=name.lstrip("/"))
    elif use.tool in ("TaskOutput", "BashOutput"):
        result.finished = _ended_task(response)
    elif use.tool in ("TaskStop", "KillShell", "KillBash"):
        result.finished = TaskResult(arguments.name("task_id") or arguments.name("shell_id"), cancelled=True)
    return result


def read_unknown_response(use: ToolUse, response: object) -> ToolResult:
    """Translate the success of a tool whose responses we do not know."""
    result = unread_result(use, response)
    if is_mcp_tool(use.tool):
        result.facet = FacetUsed(facet="mcp", name=server_of(use.tool))
    return result


def read_file_response(use: ToolUse, response: Fields) -> ToolResult:
    """Read which lines of a file the agent was shown. An image, say, has no lines, and counts as seen whole."""
    result = ToolResult(use)
    file = response.child("file")
    first = file.number("startLine")
    count = file.number("numLines")
    if first is None or count is None:
        if response.text("type") == "file_unchanged":  # The client only points to an earlier read.
            result.ranges = ()
            result.cut_short = True
        return result

    first = max(first, 1)
    last = first + count - 1
    result.output = file.text("content")
    result.ranges = ((first, last),) if count > 0 else ()
    if total := file.number("totalLines"):
        # A file that ends in a newline is said to have one line more. So the last one counts only if it was shown.
        result.lines = total if last >= total else total - 1
    return result


def _shell_success(use: ToolUse, response: Fields) -> ToolResult:
    streams = (response.text("stdout"), response.text("stderr"))
    output = "\n".join(stream for stream in streams if stream)
    if "Shell cwd" in output[-_CWD_NOTE_LENGTH:]:  # This spares long output the slower search.
        output = _CWD_NOTE.sub("", output)

    result = ToolResult(use, output=output, task=response.name("backgroundTaskId") or response.name("taskId"))
    if result.task:
        result.outcome = "background"
        result.output_file = response.path("backgroundOutputPath")
    elif use.tool == "Monitor":  # It returns at once, whatever becomes of its command.
        result.outcome = "background"
    elif response.flag("interrupted"):
        result.outcome = "cancelled"
    else:
        # The client lets status 1 of `grep`, `diff` and their like pass as a success, and says what it means.
        result.status = 1 if response.text("returnCodeInterpretation") else 0
        result.output_file = response.path("persistedOutputPath")
        if result.output_file:
            result.shown = _PREVIEW_LENGTH
            result.cut_short = True
    return result


def _ended_task(response: Fields) -> TaskResult | None:
    """Read the answer to an agent that looks in on a background task. Return None while the task still runs."""
    task = response.child("task")
    if not task.raw:  # BashOutput has the members at the top.
        task = response
    status = task.text("status")
    if status not in ("completed", "failed", "killed"):
        return None
    return TaskResult(
        task=task.name("task_id") or task.name("shellId"),
        status=task.number("exitCode"),
        cancelled=status == "killed",
        output=task.text("output") or (task.text("stdout") + task.text("stderr")),
    )


def read_failure(use: ToolUse, error: str, *, interrupted: bool) -> ToolResult:
    """Translate the error of a call that the client counts as a failure."""
    if interrupted:
        return ToolResult(use, outcome="cancelled")
    if use.action != "shell" or use.guess:
        return ToolResult(use, outcome="failed", cut_short=True)
    exit_code = _EXIT_CODE.match(error)
    if not exit_code:  # The command was denied, timed out or never started.
        return ToolResult(use, outcome="cancelled")

    output = _CWD_NOTE.sub("", error[exit_code.end() :])
    truncation = _TRUNCATION.search(output)
    # Output that was as long as the limit had lost its end before the client cut out its middle.
    lost_its_end = truncation is not None and int(truncation[1]) + len(output) >= _OUTPUT_LIMIT
    return ToolResult(use, outcome="failed", status=int(exit_code[1]), output=output, cut_short=lost_its_end)


def is_mcp_tool(tool: str) -> bool:
    return tool.startswith("mcp__")


def server_of(mcp_tool: str) -> str:
    """Return the SERVER in `mcp__SERVER__TOOL`."""
    return mcp_tool.split("__")[1]

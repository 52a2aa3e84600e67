"""Claude Code's tools and their results, which look the same in hooks and in transcripts."""

import re
from collections.abc import Iterator

from supervisor.clients.base import Fields
from supervisor.events import Action, FacetUsed
from supervisor.events.activity import Mention, Prompt, TaskResult, ToolResult, ToolUse

ACTIONS: dict[str, Action] = {
    "Read": "read",
    "NotebookRead": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
    "Bash": "shell",
    "Task": "delegate",
    "Agent": "delegate",
    "AskUserQuestion": "ask",
}
PREVIEW = 2000  # What the agent sees of output that the client moved to a file.
MOST_OUTPUT = 30_000
MAX_MENTIONS = 50
EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})\n?")
TRUNCATED = re.compile(r"\.\.\. \[(\d+) (?:characters|lines) truncated\] \.\.\.")
CWD_NOTE = re.compile(r"\n?Shell cwd was reset to .*\s*\Z")
MENTION = re.compile(r"""(?<!\S)@(?:"([^"\n]+)"|([^\s#]+))(?:#L(\d{1,9})(?:-L?(\d{1,9}))?)?""")
NOTIFICATION = re.compile(r"<task-notification>(.*?)(?:</task-notification>|\Z)", re.DOTALL)


def tool_use(call: str, tool: str, arguments: Fields) -> ToolUse:
    use = ToolUse(call, tool, ACTIONS.get(tool, "other"))
    if use.action in ("read", "edit"):
        use.paths = tuple(filter(None, [arguments.path("file_path") or arguments.path("notebook_path")]))
    elif tool == "Grep":
        use.paths = tuple(filter(None, [arguments.path("path")]))
    if use.action == "edit":
        edits = arguments.children("edits") or [arguments]
        use.whole = tool == "Write"
        use.old_text = "\n".join(edit.text("old_string") for edit in edits)
        use.new_text = "\n".join(e.text("new_string") or e.text("content") or e.text("new_source") for e in edits)
    elif use.action == "shell":
        use.command = arguments.text("command")
    elif use.action == "delegate":
        use.subject, use.prompt = arguments.name("subagent_type"), arguments.text("prompt")
    return use


def tool_success(use: ToolUse, arguments: Fields, response: Fields) -> ToolResult:
    result = ToolResult(use)
    if use.action == "shell":
        shell_success(result, response)
    elif use.action == "read":
        read_success(result, response)
    elif use.action == "edit":
        result.created = response.text("type") == "create"
        result.old_content = response.text("originalFile")
    elif use.action == "delegate" and response.text("status") == "completed" and response.name("agentId"):
        result.finished = TaskResult(response.name("agentId"))
    elif use.tool == "Skill":
        name = response.name("commandName") or arguments.name("skill") or arguments.name("command")
        result.facet = FacetUsed(facet="skill", name=name.lstrip("/"))
    elif use.tool.startswith("mcp__"):
        result.facet = FacetUsed(facet="mcp", name=use.tool.split("__")[1])
    elif use.tool in ("TaskOutput", "BashOutput"):
        task = Fields(response.child("task").raw or response.raw)
        if task.text("status") in ("completed", "failed", "killed"):
            output = task.text("output") or task.text("stdout") + task.text("stderr")
            name = task.name("task_id") or task.name("shellId")
            result.finished = TaskResult(name, task.number("exitCode"), task.text("status") == "killed", output)
    elif use.tool in ("TaskStop", "KillShell", "KillBash"):
        result.finished = TaskResult(arguments.name("task_id") or arguments.name("shell_id"), cancelled=True)
    return result


def read_success(result: ToolResult, response: Fields) -> None:
    file = response.child("file")
    first, count, total = file.number("startLine"), file.number("numLines"), file.number("totalLines")
    if first is not None and count is not None:
        first = max(first, 1)
        result.ranges = ((first, first + count - 1),) if count > 0 else ()
        # A file that ends in a newline is said to have one line more.
        result.lines = max(total - 1, min(first + count - 1, total)) if total else None
        result.output = file.text("content")
    elif response.text("type") == "file_unchanged":
        result.ranges = ()


def shell_success(result: ToolResult, response: Fields) -> None:
    output = "\n".join(filter(None, (response.text("stdout"), response.text("stderr"))))
    result.output = CWD_NOTE.sub("", output) if "Shell cwd" in output[-4200:] else output
    result.task = response.name("backgroundTaskId")
    if result.task:
        result.outcome, result.output_file = "background", response.path("backgroundOutputPath")
    elif response.flag("interrupted"):
        result.outcome = "cancelled"
    else:
        # The client lets status 1 of `grep`, `diff` and their like pass as a success.
        result.status = 1 if response.text("returnCodeInterpretation") else 0
        result.output_file = response.path("persistedOutputPath")
        if result.output_file:
            result.shown, result.cut_short = PREVIEW, True


def tool_failure(use: ToolUse, error: str, interrupted: bool) -> ToolResult:
    code = EXIT_CODE.match(error)
    if use.action != "shell" or interrupted or not code:
        # A shell call with no status was denied, timed out or never started.
        return ToolResult(use, "cancelled" if interrupted or use.action == "shell" else "failed")
    output = CWD_NOTE.sub("", error[code.end() :])
    cut = TRUNCATED.search(output)
    lost_its_end = cut is not None and int(cut[1]) + len(output) >= MOST_OUTPUT
    return ToolResult(use, "failed", int(code[1]), output, cut_short=lost_its_end)


def is_notification(text: str) -> bool:
    return text.lstrip().startswith("<task-notification>")


def task_results(text: str) -> Iterator[TaskResult]:
    """A finished background task comes back as a prompt, but it is not the user speaking."""
    for notification in NOTIFICATION.findall(text):

        def tag(name: str, within: str = notification) -> str:
            return within.partition(f"<{name}>")[2].partition(f"</{name}>")[0]

        code = re.search(r"exit code (\d{1,3})\)?$", tag("summary"))
        if tag("status") in ("completed", "failed", "killed", "stopped"):
            cancelled = tag("status") in ("killed", "stopped")
            yield TaskResult(tag("task-id")[:200], int(code[1]) if code else None, cancelled, None, tag("output-file"))


def prompt(text: str) -> Prompt:
    mentions = []
    for quoted, bare, first, last in MENTION.findall(text[:100_000])[:MAX_MENTIONS] if "@" in text else ():
        ranges = ((int(first), int(last or first)),) if first else ((1, 2000),)
        mentions.append(Mention(quoted or bare.rstrip(".,;:!?)]}'\"`"), ranges))
    return Prompt(text, tuple(mentions))

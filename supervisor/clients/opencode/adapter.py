"""The adapter for OpenCode, whose events come through our bridge."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from supervisor.clients.bridged import Bridged
from supervisor.clients.fields import Fields
from supervisor.clients.opencode import agents, rendering
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.clients.tool_calls import finish, take_patch, take_path
from supervisor.events import Action, FacetUsed
from supervisor.events.activity import TaskResult, ToolResult, ToolUse
from supervisor.events.files import LineRange
from supervisor.files.places import xdg_config_home

_TASK_HEADER_LENGTH = 200  # A subagent's answer opens with a tag that gives its state.


class OpenCode(Bridged):
    """Supervises OpenCode through a plugin, and renders facets for it."""

    name = "opencode"
    title = "OpenCode"
    question_tool = "question"
    takes_comments = True
    limits = ("it cannot put a call to you", "a refused stop is a follow-up prompt")
    vocabulary = agents.VOCABULARY
    plugins = "plugins"
    earlier_bridges = ("b6a3bae86c1194703e6271ad0f2969ac1a4ddeb4300fe41ade6c81d6609b4099",)  # 0.1.0
    folder_argument = "workdir"
    actions: ClassVar[Mapping[str, Action]] = {
        "read": "read",
        "edit": "edit",
        "write": "edit",
        "apply_patch": "edit",
        "bash": "shell",
        "task": "delegate",
        "question": "ask",
    }

    def folder(self) -> Path:
        return (xdg_config_home() / "opencode").absolute()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        take_path(use, arguments.path("filePath"))
        if use.tool == "apply_patch":
            take_patch(use, arguments.text("patchText"))
        elif use.action == "edit":
            use.whole = use.tool == "write"
            use.old_text = arguments.text("oldString")
            use.new_text = arguments.text("newString") or arguments.text("content")
        elif use.action == "shell":
            use.command = arguments.text("command")
        elif use.action == "delegate":
            use.subject = arguments.name("subagent_type")
            use.prompt = arguments.text("prompt")

    def is_third_party(self, tool: str) -> bool:
        return "_" in tool  # It names those of an MCP server `SERVER_TOOL`.

    def can_read_result(self, hook: Fields) -> bool:
        return "error" in hook.raw or "metadata" in hook.child("tool_response").raw

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        response = hook.child("tool_response")
        metadata = response.child("metadata")
        output = response.text("output")
        if use.action == "shell":
            status = metadata.number("exit")
            if hook.text("error") or status is None:
                return ToolResult(use, outcome="cancelled")
            return finish(ToolResult(use, output=output.removeprefix("(no output)")), status)

        result = ToolResult(use)
        if hook.text("error"):
            result.outcome = "failed"
        elif use.action == "read":
            shown = metadata.child("display")
            result.ranges = _ranges_of(shown)
            result.output = shown.text("text")
        elif use.action == "delegate" and 'state="completed"' in output[:_TASK_HEADER_LENGTH]:
            result.finished = TaskResult(metadata.name("sessionId"))
        elif use.tool == "skill":
            result.facet = FacetUsed(facet="skill", name=hook.child("tool_input").name("name"))
        return result

    def render(self, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
        return rendering.render(self.folder(), sources, template)


def _ranges_of(shown: Fields) -> tuple[LineRange, ...]:
    first = shown.number("lineStart")
    last = shown.number("lineEnd")
    if not first or not last:
        return ()
    return ((first, last),)

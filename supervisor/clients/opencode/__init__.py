"""OpenCode, through the plugin in hooks/bridges/opencode.js."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from supervisor.clients.adapter import finish, take_patch
from supervisor.clients.base import Fields
from supervisor.clients.bridged import Bridged
from supervisor.clients.opencode import rendering
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.events import Action, FacetUsed
from supervisor.events.activity import TaskResult, ToolResult, ToolUse


class OpenCode(Bridged):
    name = "opencode"
    title = "OpenCode"
    question_tool = "question"
    takes_comments = True
    limits: tuple[str, ...] = ("it cannot put a call to you", "a refused stop is a follow-up prompt")
    plugins = "plugins"
    folder_argument = "workdir"
    actions: ClassVar[dict[str, Action]] = {
        "read": "read",
        "edit": "edit",
        "write": "edit",
        "apply_patch": "edit",
        "bash": "shell",
        "task": "delegate",
        "question": "ask",
    }

    def folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode").absolute()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        use.paths = tuple(filter(None, [arguments.path("filePath")]))
        if use.tool == "apply_patch":
            take_patch(use, arguments.text("patchText"))
        elif use.action == "edit":
            use.whole, use.old_text = use.tool == "write", arguments.text("oldString")
            use.new_text = arguments.text("newString") or arguments.text("content")
        elif use.action == "shell":
            use.command = arguments.text("command")
        elif use.action == "delegate":
            use.subject, use.prompt = arguments.name("subagent_type"), arguments.text("prompt")

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        result, metadata = ToolResult(use), hook.child("tool_response").child("metadata")
        status, shown = metadata.number("exit"), metadata.child("display")
        if hook.text("error") or (use.action == "shell" and status is None):
            result.outcome = "cancelled" if use.action == "shell" else "failed"
        elif use.action == "shell":
            result.output = hook.child("tool_response").text("output").removeprefix("(no output)")
            finish(result, status)
        elif use.action == "read":
            first, last = shown.number("lineStart"), shown.number("lineEnd")
            result.ranges, result.output = ((first, last),) if first and last else (), shown.text("text")
        elif use.action == "delegate" and 'state="completed"' in hook.child("tool_response").text("output")[:200]:
            result.finished = TaskResult(metadata.name("sessionId"))
        elif use.tool == "skill":
            result.facet = FacetUsed(facet="skill", name=hook.child("tool_input").name("name"))
        return result

    def render(self, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
        return rendering.render(self.folder(), sources, template)

"""oh-my-pi, through the extension in hooks/bridges/omp.js."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from supervisor.clients.adapter import finish
from supervisor.clients.base import Fields
from supervisor.clients.bridged import Bridged
from supervisor.clients.omp import rendering
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.events import Action, FacetUsed
from supervisor.events.activity import ToolResult, ToolUse

SELECTOR = re.compile(r"(?::(?:raw|[\dL][\dL,+-]*))+$")
SHELL_REPORT = re.compile(r"\n+Wall time: [\d.]+ seconds(?:\n+Command exited with code \d+)?\s*\Z")


class OhMyPi(Bridged):
    name = "omp"
    title = "oh-my-pi"
    folder_variable = "PI_CODING_AGENT_DIR"
    can_ask = True
    question_tool = "ask"
    limits: tuple[str, ...] = ("a command that it moves to the background gives no verdict",)
    plugins = "extensions"
    folder_argument = "cwd"
    actions: ClassVar[dict[str, Action]] = {
        "read": "read",
        "edit": "edit",
        "write": "edit",
        "bash": "shell",
        "eval": "shell",
        "ast_edit": "shell",
        "task": "delegate",
        "ask": "ask",
    }

    def folder(self) -> Path:
        return Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".omp/agent").absolute()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        named = arguments.names("paths") or (arguments.path("path"),)
        if use.action in ("read", "edit"):
            use.paths = tuple(SELECTOR.sub("", path) for path in named if path and "://" not in path)
        if use.action == "edit":
            added = (line[1:] for line in arguments.text("input").split("\n") if line.startswith("+"))
            use.whole, use.new_text = use.tool == "write", arguments.text("content") or "\n".join(added)
        elif use.action == "shell":  # Its other tools that run code count as a program that may write anything.
            use.command = arguments.text("command") if use.tool == "bash" else f"omp-{use.tool}"
        elif use.action == "delegate":
            use.prompt = "\n".join(
                [arguments.text("context"), *(task.text("task") for task in arguments.children("tasks"))]
            )

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        response = hook.child("tool_response")
        result, details, failed = ToolResult(use), response.child("details"), response.flag("isError")
        text, status = "\n".join(part.text("text") for part in response.children("content")), details.number("exitCode")
        if failed and status is None:
            result.outcome = "cancelled" if use.action == "shell" else "failed"
        elif use.action == "shell" and details.child("async").raw:
            result.outcome = "background"
        elif use.action == "shell":
            result.output = SHELL_REPORT.sub("", text).removeprefix("(no output)")
            finish(result, status or 0)
        elif (path := hook.child("tool_input").path("path")).startswith("skill://"):
            result.facet = FacetUsed(facet="skill", name=path.split("/")[2])
        elif use.action == "read":  # It may show other lines than were asked for, or only a summary.
            shown = details.child("displayContent")
            numbers = shown.raw.get("lineNumbers")
            lines = [number for number in numbers if isinstance(number, int)] if isinstance(numbers, list) else []
            starts, ends = (
                sorted(set(lines) - {line + 1 for line in lines}),
                sorted(set(lines) - {line - 1 for line in lines}),
            )
            result.ranges, result.output = tuple(zip(starts, ends, strict=True)) or None, shown.text("text")
        return result

    def render(self, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
        return rendering.render(self.folder(), sources, template)

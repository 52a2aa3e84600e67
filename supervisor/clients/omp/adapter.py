"""The adapter for oh-my-pi, whose events come through our bridge."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from supervisor.clients.bridged import Bridged
from supervisor.clients.fields import Fields
from supervisor.clients.omp import rendering
from supervisor.clients.replies import Speech
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.clients.tool_calls import finish, patch_lines
from supervisor.events import Action, FacetUsed
from supervisor.events.activity import ToolResult, ToolUse
from supervisor.events.files import LineRange

# What may follow a path to select a part of the file, as in `cart.py:10-20`, `cart.py:L5+3` or `cart.py:raw`.
_SELECTOR = re.compile(r"(?::(?:raw|[\dL][\dL,+-]*))+$")
# What the client puts after a command's output: "Wall time: 0.2 seconds", and perhaps "Command exited with code 1".
_TRAILER = re.compile(r"\n+Wall time: [\d.]+ seconds(?:\n+Command exited with code \d+)?\s*\Z")


class OhMyPi(Bridged):
    """Supervises oh-my-pi through an extension, and renders facets for it."""

    name = "omp"
    title = "oh-my-pi"
    can_ask = True
    question_tool = "ask"
    limits = ("a command that it moves to the background gives no verdict",)
    vocabulary = rendering.VOCABULARY
    plugins = "extensions"
    earlier_bridges = ("48370a37eb585e2e695db15065bb77b2969af652d05a35a6f49407ecab72cad1",)  # 0.1.0
    folder_variable = "PI_CODING_AGENT_DIR"
    folder_argument = "cwd"
    actions: ClassVar[Mapping[str, Action]] = {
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
        return Path(os.environ.get(self.folder_variable) or Path.home() / ".omp/agent").absolute()

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        if moment == "Stop" and speech.refusal:  # The client hides why the agent goes on, so the user is told.
            speech = replace(speech, to_user=f"{speech.refusal}\n{speech.to_user}".strip())
        return super().render_reply(moment, speech)

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        if use.action == "read":
            use.paths = _files_named_in(arguments)
        elif use.action == "edit":
            use.paths = _files_named_in(arguments)
            use.whole = use.tool == "write"
            use.new_text = arguments.text("content") or patch_lines(arguments.text("input"), sign="+")
        elif use.tool == "bash":
            use.command = arguments.text("command")
        elif use.action == "shell":
            # Its other tools that run code count as an unknown program, which may write anything.
            use.command = f"omp-{use.tool}"
        elif use.action == "delegate":
            tasks = [task.text("task") for task in arguments.children("tasks")]
            use.prompt = "\n".join([arguments.text("context"), *tasks])

    def can_read_result(self, hook: Fields) -> bool:
        return "content" in hook.child("tool_response").raw

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        response = hook.child("tool_response")
        details = response.child("details")
        did_not_finish = response.flag("isError") and details.number("exitCode") is None
        if use.action == "shell":
            if did_not_finish:
                return ToolResult(use, outcome="cancelled")
            return _shell_result(use, response)

        result = ToolResult(use)
        path = hook.child("tool_input").path("path")
        if did_not_finish:
            result.outcome = "failed"
        elif path.startswith("skill://"):
            skill = path.removeprefix("skill://").partition("/")[0]
            result.facet = FacetUsed(facet="skill", name=skill)
        elif use.action == "read":
            # It may show other lines than were asked for, or only a summary.
            shown = details.child("displayContent")
            result.ranges = _ranges_of(shown.raw.get("lineNumbers"))
            result.output = shown.text("text")
        return result

    def render(self, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
        return rendering.render(self.folder(), sources, template)


def _files_named_in(arguments: Fields) -> tuple[str, ...]:
    """Return the paths in a call's arguments. URLs, such as `skill://name`, are no files."""
    paths = arguments.names("paths") or (arguments.path("path"),)
    return tuple(_SELECTOR.sub("", path) for path in paths if path and "://" not in path)


def _shell_result(use: ToolUse, response: Fields) -> ToolResult:
    details = response.child("details")
    if details.child("async").raw:
        return ToolResult(use, outcome="background")
    text = "\n".join(part.text("text") for part in response.children("content"))
    output = _TRAILER.sub("", text).removeprefix("(no output)")
    return finish(ToolResult(use, output=output), details.number("exitCode") or 0)


def _ranges_of(line_numbers: object) -> tuple[LineRange, ...] | None:
    """Join a list of line numbers into ranges: 1, 2, 3 and 7 give (1, 3) and (7, 7). Return None if there are none."""
    if not isinstance(line_numbers, list):
        return None
    lines = {number for number in line_numbers if isinstance(number, int)}
    if not lines:
        return None
    starts = sorted(line for line in lines if line - 1 not in lines)
    ends = sorted(line for line in lines if line + 1 not in lines)
    return tuple(zip(starts, ends, strict=True))

"""Gemini CLI. Its tool events have no id, and what they tell is in the text that the model sees."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any, ClassVar

from supervisor.clients.adapter import Adapter, finish
from supervisor.clients.base import Fields, Speech
from supervisor.clients.hook_lines import TIMEOUT_SECONDS, hooks_for, with_hooks
from supervisor.clients.hook_replies import render
from supervisor.events import Action, FacetUsed
from supervisor.events.activity import ToolResult, ToolUse
from supervisor.files.drafts import Drafts
from supervisor.files.json_file import JsonFile
from supervisor.text.paths import inside

LINES_SHOWN = re.compile(r"Read lines (\d{1,9})-(\d{1,9}) of ")
SHELL_REPORT = re.compile(r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)+\Z")


class Gemini(Adapter):
    name = "gemini"
    title = "Gemini CLI"
    folder_variable = "GEMINI_CLI_HOME"
    takes_comments = True
    limits: tuple[str, ...] = (
        "it cannot put a call to you",
        "a subagent looks like its parent",
        "it does not say when it compacts",
    )
    instruction_file = "GEMINI.md"
    folder_argument = "dir_path"
    actions: ClassVar[dict[str, Action]] = {
        "read_file": "read",
        "replace": "edit",
        "write_file": "edit",
        "run_shell_command": "shell",
        "ask_user": "ask",
    }
    moments: ClassVar[dict[str, str]] = {
        "BeforeAgent": "UserPromptSubmit",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
        "AfterAgent": "Stop",
    }

    def folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini").absolute()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        use.paths = tuple(filter(None, [arguments.path("file_path")]))
        use.command = arguments.text("command") if use.action == "shell" else ""
        if use.action == "edit":
            use.whole, use.old_text = use.tool == "write_file", arguments.text("old_string")
            use.new_text = arguments.text("new_string") or arguments.text("content")
        use.call, use.anonymous = (
            hashlib.sha256(json.dumps([use.tool, use.paths, use.command]).encode()).hexdigest()[:12],
            True,
        )

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        response = hook.child("tool_response")
        result, text = ToolResult(use), response.text("llmContent")
        if use.action == "shell":
            return shell_result(result, text, hook.child("tool_input").flag("is_background"))
        if response.child("error").raw:
            result.outcome = "failed"
        elif use.action == "read":
            shown = LINES_SHOWN.match(response.text("returnDisplay"))
            result.ranges, result.output = ((int(shown[1]), int(shown[2])),) if shown else None, text
        elif use.action == "edit":
            result.old_content = response.child("returnDisplay").text("originalContent")
        elif use.tool == "activate_skill":
            result.facet = FacetUsed(facet="skill", name=hook.child("tool_input").name("name"))
        return result

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        if speech.refusal:
            return json.dumps({"decision": "deny", "reason": speech.refusal, "systemMessage": speech.to_user}).encode()
        return render(moment, speech)

    def settings_files(self, project: str) -> list[Path]:
        return [folder / "settings.json" for folder in self.harness_folders(project)]

    def hook_settings(self, hook_line: str) -> dict[str, Any]:
        return hooks_for(["SessionStart", *self.moments, "SessionEnd"], hook_line, TIMEOUT_SECONDS * 1000)

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        file = JsonFile.read(self.folder() / "settings.json", drafts, comments=True)
        file.change_to(with_hooks(file.data, self.hook_settings(hook_line) if hook_line else {}, file.path), drafts)

    def obstacle(self, project: str) -> str:
        settings, trust = (
            JsonFile.read(self.folder() / name, comments=True).data for name in ("settings.json", "trustedFolders.json")
        )
        if Fields(settings).child("hooksConfig").raw.get("enabled") is False:
            return "Gemini CLI has `hooksConfig.enabled` off, so no hook runs. Switch it on in its settings."
        rules = {os.path.dirname(path) if how == "TRUST_PARENT" else path: how for path, how in trust.items()}
        nearest = max((path for path in rules if inside(project, path)), key=len, default=None)
        asks = Fields(settings).child("security").child("folderTrust").raw.get("enabled") is not False
        if asks and (nearest is None or rules[nearest] == "DO_NOT_TRUST"):
            return "Gemini CLI runs hooks only in a folder that you trust. Say yes when it asks, or use `/permissions`."
        return ""


def shell_result(result: ToolResult, text: str, in_background: bool) -> ToolResult:
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    at = text.rfind("\n", 0, max(len(text) - 300, 0)) + 1
    report = SHELL_REPORT.search(text, max(at - 1, 0))
    if in_background or not text.startswith("Output: ") or (report and "\nSignal: " in report[0]):
        result.outcome = "background" if in_background else "cancelled"
        return result
    output = text[: report.start() if report else None].removeprefix("Output: ")
    result.output = "" if output == "(empty)" else output
    code = re.search(r"\nExit Code: (\d{1,3})", report[0]) if report else None
    return finish(result, int(code[1]) if code else 0)

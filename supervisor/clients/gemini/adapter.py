"""The adapter for Gemini CLI. Its hooks have the usual payload under other names, but its tool calls have no id."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from supervisor.clients import hook_replies
from supervisor.clients.borrowing import Borrowing
from supervisor.clients.facet import Facet
from supervisor.clients.fields import Fields
from supervisor.clients.gemini import harness, results
from supervisor.clients.history import ReadingStats, Transcript
from supervisor.clients.hook_lines import TIMEOUT_SECONDS, has_hooks, hooks_for, wired_settings, with_time_for_checks
from supervisor.clients.replies import Speech
from supervisor.clients.tool_calls import made_up_id, take_path
from supervisor.events import Action
from supervisor.events.activity import Passage, ToolResult, ToolUse
from supervisor.files.drafts import Drafts
from supervisor.files.json_file import JsonFile
from supervisor.text.paths import inside

_TIMEOUT_MILLISECONDS = TIMEOUT_SECONDS * 1000


class Gemini(Borrowing):
    """Supervises Gemini CLI through the hooks in its `settings.json`."""

    name = "gemini"
    title = "Gemini CLI"
    takes_comments = True
    limits = (
        "it cannot put a call to you",
        "a subagent looks like its parent",
        "it does not say when it compacts",
    )
    instruction_file = "GEMINI.md"
    folder_variable = "GEMINI_CLI_HOME"
    folder_argument = "dir_path"
    shell = "bash"
    actions: ClassVar[Mapping[str, Action]] = {
        "read_file": "read",
        "replace": "edit",
        "write_file": "edit",
        "run_shell_command": "shell",
        "ask_user": "ask",
    }
    moments: ClassVar[Mapping[str, str]] = {
        "BeforeAgent": "UserPromptSubmit",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
        "AfterAgent": "Stop",
    }

    def folder(self) -> Path:
        home = os.environ.get(self.folder_variable) or Path.home()
        return Path(home, ".gemini").absolute()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        take_path(use, arguments.path("file_path"))
        if use.action == "shell":
            use.command = arguments.text("command")
        elif use.action == "edit":
            use.whole = use.tool == "write_file"
            use.old_text = arguments.text("old_string")
            use.new_text = arguments.text("new_string") or arguments.text("content")
        use.call = made_up_id(use)
        use.anonymous = True

    def can_read_result(self, hook: Fields) -> bool:
        return "llmContent" in hook.child("tool_response").raw

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        return results.read_result(use, arguments=hook.child("tool_input"), response=hook.child("tool_response"))

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        if speech.refusal and moment == "AfterAgent":
            # It would show a `systemMessage` twice, and in place of the reason.
            reason = f"{speech.refusal}\n(For the user: {speech.to_user})" if speech.to_user else speech.refusal
            return json.dumps({"decision": "deny", "reason": reason}).encode()
        if speech.refusal:
            return json.dumps({"decision": "deny", "reason": speech.refusal, "systemMessage": speech.to_user}).encode()
        return hook_replies.render(moment, speech)

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        file = JsonFile.read(self.folder() / "settings.json", drafts, comments=True)
        file.change_to(wired_settings(file, hook_line, self.hook_settings), drafts)

    def unwired_files(self, hook_line: str) -> list[Path]:
        if has_hooks(JsonFile.read(self.folder() / "settings.json", comments=True), self._brief_hooks(hook_line)):
            return []  # As version 0.1.0 wired it, which only leaves `run_checks` less time.
        return super().unwired_files(hook_line)

    def hook_settings(self, hook_line: str) -> dict[str, Any]:
        settings = with_time_for_checks(self._brief_hooks(hook_line), "AfterAgent", units_a_second=1000)
        for [group] in settings["hooks"].values():
            # The screen shows a hook's name while it runs and under each message, or else its whole command.
            group["hooks"][0]["name"] = "supervisor"
        return settings

    def _brief_hooks(self, hook_line: str) -> dict[str, Any]:
        return hooks_for(["SessionStart", *self.moments, "SessionEnd"], hook_line, timeout=_TIMEOUT_MILLISECONDS)

    def facets_for(self, project: str) -> Iterator[Facet]:
        return harness.facets_for(project, self.folder())

    def settings_files(self, project: str) -> list[Path]:
        return [folder / "settings.json" for folder in self.harness_folders(project)]

    def transcripts_in(self, paths: Sequence[Path]) -> list[Transcript]:
        from supervisor.clients.gemini.chat_files import find_chats

        return find_chats(self.name, self.folder(), paths)

    def read_transcript(self, transcript: Transcript, stats: ReadingStats) -> Iterator[Passage]:
        from supervisor.clients.gemini.chats import read_passages

        return read_passages(self, transcript, stats)

    def obstacle(self, project: str) -> str:
        settings = Fields(JsonFile.read(self.folder() / "settings.json", comments=True).data)
        trust_by_folder = JsonFile.read(self.folder() / "trustedFolders.json", comments=True).data
        if not _is_enabled(settings.child("hooksConfig")):
            return "Gemini CLI has `hooksConfig.enabled` off, so no hook runs. Switch it on in its settings."
        needs_trust = _is_enabled(settings.child("security").child("folderTrust"))
        if needs_trust and not _is_trusted(project, trust_by_folder):
            return "Gemini CLI runs hooks only in a folder that you trust. Say yes when it asks, or use `/permissions`."
        return ""


def _is_enabled(feature: Fields) -> bool:
    """Whether a feature that is on by default has been left on."""
    return feature.raw.get("enabled") is not False


def _is_trusted(project: str, trust_by_folder: dict[str, Any]) -> bool:
    """Whether the user trusts a project. The entry for the nearest folder around it decides."""
    around_project = {}
    for folder, trust in trust_by_folder.items():
        if trust == "TRUST_PARENT":
            folder = os.path.dirname(folder)
        if inside(project, folder):
            around_project[folder] = trust
    if not around_project:
        return False
    nearest = max(around_project, key=len)
    return bool(around_project[nearest] != "DO_NOT_TRUST")

"""The adapter for Codex.

Its hooks have the usual payload, but they do not tell a command's folder or exit status. Those come from the
session's transcript.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from supervisor.clients import hook_replies
from supervisor.clients.borrowing import Borrowing
from supervisor.clients.codex import harness, transcript, trust
from supervisor.clients.facet import Facet
from supervisor.clients.fields import Fields
from supervisor.clients.history import ReadingStats, Transcript
from supervisor.clients.hook_lines import has_hooks, hooks_for, wired_settings, with_time_for_checks
from supervisor.clients.replies import Speech
from supervisor.clients.tool_calls import finish, take_patch
from supervisor.events import Action
from supervisor.events.activity import Passage, ToolResult, ToolUse
from supervisor.files.drafts import Drafts
from supervisor.files.json_file import JsonFile

_WIRED_MOMENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SubagentStart",
    "SubagentStop",
)


class Codex(Borrowing):
    """Supervises Codex through the hooks in its `hooks.json`."""

    name = "codex"
    title = "Codex"
    limits = (
        "it cannot put a call to you",
        "it may tell a command's folder only afterwards",
        "it does not report a command that ends unwatched",
    )
    shows_skills = False  # One that the user names with `$` goes into the prompt, and no tool is called.
    folder_variable = "CODEX_HOME"
    actions: ClassVar[Mapping[str, Action]] = {"Bash": "shell", "apply_patch": "edit", "spawn_agent": "delegate"}

    def folder(self) -> Path:
        return Path(os.environ.get(self.folder_variable) or Path.home() / ".codex").absolute()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        if use.action == "edit":
            take_patch(use, arguments.text("command"))
        elif use.action == "shell":
            use.command = arguments.text("command")
        elif use.action == "delegate":
            use.subject = arguments.name("agent_type")
            use.prompt = arguments.text("message")

    def shell_folder(self, hook: Fields) -> str:
        return transcript.requested_folder(hook)

    def can_read_result(self, hook: Fields) -> bool:
        return isinstance(hook.raw.get("tool_response"), str)

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        if use.action != "shell":
            return ToolResult(use)
        ended = transcript.ended_command(hook)
        result = ToolResult(use, output=hook.text("tool_response"), ran_in=ended.folder)
        return finish(result, ended.status)

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        return hook_replies.render(moment, speech)

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        file = JsonFile.read(self.folder() / "hooks.json", drafts)
        if hook_line and has_hooks(file, hooks_for(_WIRED_MOMENTS, hook_line)):
            return  # As version 0.1.0 wired it. Codex would skip a changed hook until it is trusted anew.
        file.change_to(wired_settings(file, hook_line, self.hook_settings), drafts)

    def hook_settings(self, hook_line: str) -> dict[str, Any]:
        return with_time_for_checks(hooks_for(_WIRED_MOMENTS, hook_line), "Stop")

    def facets_for(self, project: str) -> Iterator[Facet]:
        return harness.facets_for(project, self.folder())

    def settings_files(self, project: str) -> list[Path]:
        return [self.folder() / "hooks.json", self.folder() / "config.toml"]

    def transcripts_in(self, paths: Sequence[Path]) -> list[Transcript]:
        from supervisor.clients.codex.rollout_files import find_rollouts

        return find_rollouts(self.name, self.folder(), paths)

    def passages(self, files: Sequence[Path], headway: ReadingStats) -> Iterator[Passage]:
        from supervisor.clients.codex.rollouts import read_passages

        return read_passages(self, files, headway)

    def obstacle(self, project: str) -> str:
        if trust.trusts_our_hooks(self.folder(), _WIRED_MOMENTS):
            return ""
        return "Codex skips hooks until you trust them. Start it, type `/hooks`, and trust supervisor's."

"""Codex. Its hooks have Claude Code's shape, but a command's folder and status are only in its transcript."""

import contextlib
import os
import tomllib
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote

from supervisor.clients.adapter import Adapter, finish, take_patch
from supervisor.clients.base import Fields, Speech, load_json
from supervisor.clients.hook_lines import hooks_for, with_hooks
from supervisor.clients.hook_replies import render
from supervisor.events import Action
from supervisor.events.activity import ToolResult, ToolUse
from supervisor.files.drafts import Drafts
from supervisor.files.json_file import JsonFile

MOMENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SubagentStart", "SubagentStop")
TRANSCRIPT_END = 1 << 20


def from_transcript(hook: Fields, mark: bytes) -> Fields:
    """The last record about this call that has `mark`."""
    call, path = hook.name("tool_use_id").encode(), hook.path("transcript_path")
    if call and path.endswith(".jsonl") and os.path.isfile(path):
        with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - TRANSCRIPT_END, 0))
            for line in reversed(file.read().split(b"\n")):
                if call in line and mark in line:
                    return Fields(load_json(line)).child("payload")
    return Fields(None)


class Codex(Adapter):
    name = "codex"
    title = "Codex"
    folder_variable = "CODEX_HOME"
    limits: tuple[str, ...] = (
        "it cannot put a call to you",
        "it may tell a command's folder only afterwards",
        "it does not report a command that ends unwatched",
    )
    actions: ClassVar[dict[str, Action]] = {"Bash": "shell", "apply_patch": "edit", "spawn_agent": "delegate"}

    def folder(self) -> Path:
        return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        if use.action == "edit":
            take_patch(use, arguments.text("command"))
        elif use.action == "shell":
            use.command = arguments.text("command")
        elif use.action == "delegate":
            use.subject, use.prompt = arguments.name("agent_type"), arguments.text("message")

    def shell_folder(self, hook: Fields) -> str:
        arguments = from_transcript(hook, b'"function_call"').text("arguments")
        with contextlib.suppress(ValueError):
            return Fields(load_json(arguments.encode())).path("workdir")
        return ""

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        if use.action != "shell":
            return ToolResult(use)
        item = from_transcript(hook, b'"exit_code"').child("item")
        folder = unquote(item.path("cwd").removeprefix("file://"))
        return finish(ToolResult(use, output=hook.text("tool_response"), ran_in=folder), item.number("exit_code"))

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        return render(moment, speech)

    def settings_files(self, project: str) -> list[Path]:
        return [self.folder() / "hooks.json", self.folder() / "config.toml"]

    def hook_settings(self, hook_line: str) -> dict[str, Any]:
        return hooks_for(MOMENTS, hook_line)

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        file = JsonFile.read(self.folder() / "hooks.json", drafts)
        file.change_to(with_hooks(file.data, self.hook_settings(hook_line) if hook_line else {}, file.path), drafts)

    def obstacle(self, project: str) -> str:
        """We see that each hook has a record of trust, not whether its hash still fits."""
        try:
            states = Fields(tomllib.loads((self.folder() / "config.toml").read_text())).child("hooks").child("state")
        except (OSError, ValueError):
            states = Fields(None)
        trusted = {key.lower().replace("_", "") for key in states.raw if states.child(key).text("trusted_hash")}
        file = JsonFile.read(self.folder() / "hooks.json")
        for moment in MOMENTS:
            groups = Fields(file.data).child("hooks").children(moment)
            ours = (at for at, group in enumerate(groups) if "supervisor-hook" in str(group.raw))
            if not any(key.endswith(f"hooks.json:{moment.lower()}:{at}:0") for at in ours for key in trusted):
                return "Codex skips hooks until you trust them. Start it, type `/hooks`, and trust supervisor's."
        return ""

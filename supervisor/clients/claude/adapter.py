"""The adapter for Claude Code. It hands most of its work to the other modules in this folder."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from supervisor.clients import hook_replies
from supervisor.clients.adapter import Adapter
from supervisor.clients.claude import (
    built_ins,
    feedback,
    harness,
    hooks,
    plugins,
    rendering,
    settings,
    tools,
    transcript_files,
    transcripts,
)
from supervisor.clients.claude.present_harness import read_present_harness
from supervisor.clients.claude.vocabulary import VOCABULARY
from supervisor.clients.facet import Facet
from supervisor.clients.fields import Fields
from supervisor.clients.history import ReadingStats, Transcript
from supervisor.clients.hook_lines import has_hooks, hooks_for, wired_settings, with_time_for_checks
from supervisor.clients.present_harness import PresentHarness
from supervisor.clients.replies import Speech
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.events import Action
from supervisor.events.activity import Activity, Happening, Passage, ToolResult, ToolUse
from supervisor.files.drafts import Drafts
from supervisor.files.json_file import JsonFile


class Claude(Adapter):
    """Supervises Claude Code through the hooks in its `settings.json`, and knows its transcripts and its harness."""

    name = settings.CLIENT_NAME
    title = "Claude Code"
    can_ask = True
    question_tool = "AskUserQuestion"
    instruction_file = "CLAUDE.md"
    instruction_prefixes = ("CLAUDE.",)
    folder_variable = settings.FOLDER_VARIABLE
    home_folder_name = ".claude"
    vocabulary = VOCABULARY
    shell_variables = ("CLAUDE_CODE_SHELL", "SHELL")
    actions: ClassVar[Mapping[str, Action]] = tools.ACTIONS
    built_in: ClassVar[Mapping[str, frozenset[str]]] = built_ins.BUILT_IN

    def folder(self) -> Path:
        return settings.user_folder()

    def fill(self, use: ToolUse, arguments: Fields) -> None:
        tools.fill(use, arguments)

    def result(self, use: ToolUse, hook: Fields) -> ToolResult:
        return hooks.read_result(use, hook)

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        return hook_replies.render(moment, speech)

    def reply(self, activity: Activity, speech: Speech) -> bytes:
        if speech.refusal and feedback.is_taken_by(activity):
            speech = Speech(to_agent=speech.refusal, to_user=speech.to_user)
        return super().reply(activity, speech)

    def parse(self, payload: bytes, fields: Mapping[str, str]) -> Activity:
        activity = super().parse(payload, fields)
        # Only the hook's environment tells this, and the shim passes it on.
        activity.unattended = fields.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        activity.release = fields.get("AI_AGENT", "")
        return activity

    def happenings(self, hook: Fields, activity: Activity) -> list[Happening]:
        return hooks.read_happenings(hook, activity)

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        file = JsonFile.read(self.folder() / "settings.json", drafts)
        wanted = wired_settings(file, hook_line, self.hook_settings)
        if status_line:
            settings.set_status_line(wanted, status_line, file.path)
        elif not hook_line:
            settings.remove_our_status_line(wanted)
        file.change_to(wanted, drafts)

    def unwired_files(self, hook_line: str) -> list[Path]:
        if has_hooks(JsonFile.read(self.folder() / "settings.json"), hooks_for(hooks.MOMENTS, hook_line)):
            return []  # As version 0.1.0 wired it. Then `run_checks` has less time, and no dialog is seen.
        return super().unwired_files(hook_line)

    def hook_settings(self, hook_line: str) -> dict[str, Any]:
        return with_time_for_checks(hooks_for((*hooks.MOMENTS, *hooks.MOMENTS_FOR_STATE), hook_line), "Stop")

    def settings_files(self, project: str) -> list[Path]:
        """Return the files in the order in which the client reads them. The last one that sets a key wins."""
        files = []
        for folder in reversed(self.harness_folders(project)):
            files += [folder / name for name in settings.FILE_NAMES]
        return files

    def obstacle(self, project: str) -> str:
        if path := settings.file_that_disables_hooks(self.settings_files(project)):
            return f"{path} sets `disableAllHooks`, so no hook runs. Remove that line."
        return ""

    def transcripts_in(self, paths: Sequence[Path]) -> list[Transcript]:
        return transcript_files.find_transcripts(paths)

    def transcripts_of(self, sessions: Collection[str]) -> list[Transcript]:
        return transcript_files.transcripts_of(sessions)

    def passages(self, files: Sequence[Path], headway: ReadingStats) -> Iterator[Passage]:
        return transcripts.read_passages(files, headway)

    def plugin_switch(self, plugin: str, projects: Sequence[str]) -> str:
        command = f"claude plugin disable {shlex.quote(plugin)}"
        lines = []
        if plugins.is_enabled(plugin, str(self.folder())):
            lines.append(f"{command} --scope user")
        for project in projects:
            folder = f"{project}/.claude"
            if folder != str(self.folder()) and plugins.is_enabled(plugin, folder):
                # The local settings win over the project's, and are not shared with a team.
                lines.append(f"(cd {shlex.quote(project)} && {command} --scope local)")
        return "\n".join(lines)

    def server_switch(self, server: str) -> str:
        return f"Type `/mcp disable {server}` in a session of each project that can do without it."

    def facets(self, projects: Sequence[str]) -> Iterator[Facet]:
        return harness.loaded_facets(projects)

    def facets_in(self, root: str) -> Iterator[Facet]:
        return harness.facets_in(root)

    def facets_at(self, folder: str) -> Iterator[Facet]:
        return harness.facets_at(folder)

    def render(self, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
        return rendering.render(self.folder(), sources, template)

    def present_harness(self) -> PresentHarness:
        return read_present_harness()

"""What the adapters share whose hooks look like Claude Code's: one JSON object, with a name for the moment."""

import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from supervisor import events
from supervisor.clients import facet_files
from supervisor.clients.base import BadPayload, Fields, PreparedReply, Speech, load_json
from supervisor.clients.facet import Facet
from supervisor.clients.history import ReadingStats, Transcript
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.events import Action
from supervisor.events.activity import (
    Activity,
    Happening,
    InstructionsLoaded,
    Passage,
    Prompt,
    Stop,
    ToolResult,
    ToolUse,
)
from supervisor.text.paths import absolute

SESSION_ID = re.compile(rb'"session_id"\s*:\s*"([\w.:-]{1,200})"')
OUR_REFUSAL = re.compile(r"(?s).{0,60}?supervisor \([\w-]+, rule: ")
PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)


def session_of(payload: bytes) -> str:
    found = SESSION_ID.search(payload, 0, 4096)
    return found[1].decode() if found else ""


def probe(session: str) -> bytes:
    return json.dumps({"session_id": session, "hook_event_name": "Probe"}).encode()


def opened(payload: bytes) -> tuple[Fields, Activity]:
    """The payload, and its activity with no happenings yet."""
    try:
        hook = Fields(load_json(payload))
    except ValueError as error:
        cause = f"the payload is not JSON ({error})" if payload.strip() else "the payload is empty"
        raise BadPayload(cause, session_of(payload)) from None
    session, moment, cwd = hook.name("session_id"), hook.name("hook_event_name"), hook.path("cwd")
    if not session or not moment:
        raise BadPayload("the payload is not an object with a session_id and a hook_event_name")
    return hook, Activity(session, [], cwd if cwd.startswith("/") else "", hook.name("agent_id"), moment=moment)


def session_start(hook: Fields) -> list[Happening]:
    source = hook.text("source")
    if source == "compact":
        return [events.Compacted(agent=hook.name("agent_id"))]
    return [
        events.SessionStarted(
            source="clear" if source == "clear" else "resume" if source in ("resume", "fork") else "new"
        )
    ]


def subagent_start(hook: Fields) -> list[Happening]:
    agent, name = hook.name("agent_id"), hook.name("agent_type")
    return [events.FacetUsed(agent=agent, facet="agent", name=name), events.AgentStarted(agent=agent, name=name)]


def take_patch(use: ToolUse, patch: str) -> None:
    """The format of `apply_patch`, which may touch several files."""
    lines = patch.split("\n")
    use.paths = tuple(dict.fromkeys(path.replace("\0", "") for path in PATCHED.findall(patch)))[:200]
    use.old_text, use.new_text = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")


def finish(result: ToolResult, status: int | None) -> ToolResult:
    result.status, result.outcome = status, "failed" if status else "ok"
    return result


class Adapter(ABC):
    name: str
    title: str
    can_ask = False
    takes_comments = False
    question_tool = ""
    limits: tuple[str, ...] = ()
    instruction_file = "AGENTS.md"
    actions: ClassVar[Mapping[str, Action]]
    moments: ClassVar[Mapping[str, str]] = {}  # Its own names, where they are not Claude Code's.
    folder_argument = ""  # Of its shell tool.
    folder_variable = ""  # The client's own environment variable that moves its folder.
    home_folder_name = ""  # As in `~/NAME/agents`. Lint objects to such paths in an agent's file.
    instruction_prefixes: tuple[str, ...] = ("AGENTS.",)  # How the names of files of general instructions start.

    session_of = staticmethod(session_of)
    probe = staticmethod(probe)

    @abstractmethod
    def folder(self) -> Path: ...

    @abstractmethod
    def fill(self, use: ToolUse, arguments: Fields) -> None: ...

    @abstractmethod
    def result(self, use: ToolUse, hook: Fields) -> ToolResult: ...

    @abstractmethod
    def render_reply(self, moment: str, speech: Speech) -> bytes: ...

    def is_present(self) -> bool:
        return self.folder().is_dir() or shutil.which(self.name) is not None

    def parse(self, payload: bytes, fields: Mapping[str, str]) -> Activity:
        hook, activity = opened(payload)
        activity.unattended = hook.flag("headless")
        activity.happenings = self.happenings(hook, activity)
        return activity

    def happenings(self, hook: Fields, activity: Activity) -> list[Happening]:
        match self.moments.get(activity.moment, activity.moment):
            case "SessionStart":
                own = f"{activity.cwd}/{self.instruction_file}"  # It loads this, and does not say so.
                return [*[InstructionsLoaded(own, lasting=True)] * os.path.isfile(own), *session_start(hook)]
            case "SessionEnd":
                return [events.SessionEnded()]
            case "UserPromptSubmit":  # Our refusal comes back as a prompt, and must not reset the bound on refusals.
                return [] if activity.agent or OUR_REFUSAL.match(hook.text("prompt")) else [Prompt(hook.text("prompt"))]
            case "PreToolUse" | "PostToolUse" as moment:
                tool, arguments = hook.name("tool_name"), hook.child("tool_input")
                use = ToolUse(hook.name("tool_use_id"), tool, self.actions.get(tool, "other"))
                self.fill(use, arguments)
                if use.action == "shell" and activity.cwd:
                    activity.cwd = absolute(self.shell_folder(hook) or ".", activity.cwd)
                return [use if moment == "PreToolUse" else self.result(use, hook)]
            case "Stop" | "SubagentStop":
                return [Stop(hook.text("last_assistant_message") or hook.text("prompt_response"))]
            case "SubagentStart":
                return subagent_start(hook)
            case "PostCompact":
                return [events.Compacted(agent=activity.agent)]
        return [events.Unrecognised(agent=activity.agent, name=activity.moment)]

    def shell_folder(self, hook: Fields) -> str:
        return hook.child("tool_input").path(self.folder_argument)

    def reply(self, activity: Activity, speech: Speech) -> bytes:
        return self.render_reply(activity.moment, speech)

    def prepared_replies(self, notice: str, refusal: str | None) -> list[PreparedReply]:
        own = {usual: name for name, usual in self.moments.items()}
        shown = [own.get(moment, moment) for moment in ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")]
        prepared = [PreparedReply("wait", {"hook_event_name": shown[0]})]
        for tool in (tool for tool, action in self.actions.items() if refusal and action in ("edit", "shell")):
            reply = self.render_reply(shown[2], Speech(refusal=refusal or ""))
            prepared.append(PreparedReply("always", {"hook_event_name": shown[2], "tool_name": tool}, reply))
        told = ((moment, self.render_reply(moment, Speech(to_user=notice))) for moment in shown)
        return prepared + [
            PreparedReply("once:session_id", {"hook_event_name": moment}, reply) for moment, reply in told
        ]

    def harness_folders(self, project: str) -> list[Path]:
        return [Path(project, f".{self.name}"), self.folder()] if project else [self.folder()]

    def obstacle(self, project: str) -> str:
        return ""

    def hook_settings(self, hook_line: str) -> dict[str, Any]:
        return {}

    def transcripts_in(self, paths: Sequence[Path]) -> list[Transcript]:
        return []

    def passages(self, files: Sequence[Path], stats: ReadingStats) -> Iterator[Passage]:
        return iter(())

    def facets(self, projects: Sequence[str]) -> Iterator[Facet]:
        for project in ("", *projects) if self.folder().is_dir() else ():
            own = self.facets_in(str(self.harness_folders(project)[0]))
            for facet in (*facet_files.instructions(f"{project or self.folder()}/{self.instruction_file}"), *own):
                facet.project = project
                yield facet

    def facets_in(self, root: str) -> Iterator[Facet]:
        """Only those whose use we would see."""
        return iter(())

    def facets_at(self, folder: str) -> Iterator[Facet]:
        return self.facets([]) if folder == str(self.folder()) else iter(())

    def render(self, sources: Sequence[Source], template: SettingsTemplate) -> Rendering:
        return Rendering({}, {})

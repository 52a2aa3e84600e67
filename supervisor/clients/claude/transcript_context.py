"""Reading the parts of a Claude Code transcript that are no tool calls: prompts, attachments and runs of hooks.

An attachment is a record of something that the client put before the agent, such as a list of skills or a file.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from supervisor import events
from supervisor.clients.claude import prompts, tools
from supervisor.clients.fields import Fields
from supervisor.events.activity import Happening, InstructionsLoaded, ToolUse
from supervisor.text.redact import excerpt

HOOK_COMMAND_LENGTH = 300  # A hook is known by this much of its command, both in the log and in the harness.

# A passage that the client or an editor has added to a prompt: `<system-reminder>…</system-reminder>`, `<ide_…>…`.
_ADDED_BY_TOOLS = re.compile(r"<(system[_-]\w+|ide_\w+)>.*?</\1>\s*", re.DOTALL)
_MAX_CLEANED_LENGTH = 100_000  # That pattern can be slow, so longer prompts stay as they are.
_NOT_THE_USER = ("<local-command-", "<bash-", "<teammate-message", "Caveat: The messages below")
# A slash command: `<command-name>/review</command-name>`, perhaps followed by `<command-args>12</command-args>`.
_SLASH_COMMAND = re.compile(
    r"<command-name>/?(?P<name>[^<]{1,200})</command-name>(?:.*?<command-args>(?P<arguments>.*?)</command-args>)?",
    re.DOTALL,
)
LISTED_SKILL = re.compile(r"^- ([\w:.-]+?)(?:: |$)", re.MULTILINE)  # The name in "- plugin:review: Reviews a diff".


def read_user_text(text: str, *, is_typed: bool = True) -> list[Happening]:
    """Translate the text of a message that is in the user's name, but may be the client's."""
    if prompts.is_notification(text):
        return list(prompts.read_task_results(text))
    if text.startswith("<command-"):
        command = _SLASH_COMMAND.search(text)
        if command:
            return _slash_command(command, starts_turn=text.startswith("<command-message>"))
    if "</" in text and len(text) < _MAX_CLEANED_LENGTH:
        text = _ADDED_BY_TOOLS.sub("", text)
    if not text or text.startswith(_NOT_THE_USER):
        return []
    return [prompts.read_prompt(text, is_typed=is_typed)]


def _slash_command(command: re.Match[str], *, starts_turn: bool) -> list[Happening]:
    used = events.FacetUsed(facet="skill", name=command["name"])
    if not starts_turn:  # It is one of the client's own, such as /model.
        return [used]
    typed = f"/{command['name']} {command['arguments'] or ''}".strip()
    return [used, prompts.read_prompt(typed)]


def read_hook_summary(record: Fields) -> list[Happening]:
    """Return the runs of the user's hooks that a system record gives times for."""
    timed = [hook for hook in record.children("hookInfos") if hook.number("durationMs") is not None]
    return [_hook_ran(hook, failed=False) for hook in timed]


def read_attachment(attachment: Fields, agent: str) -> list[Happening]:
    """Translate an attachment for this agent. Most kinds are of no interest, and give nothing."""
    translate = _TRANSLATORS.get(attachment.text("type"))
    if translate is None:
        return []
    return translate(attachment, agent)


def _skills_offered(attachment: Fields, agent: str) -> list[Happening]:
    names = attachment.names("names") or tuple(LISTED_SKILL.findall(attachment.text("content")))
    return [events.FacetsOffered(facet="skill", names=names)]


def _agents_offered(attachment: Fields, agent: str) -> list[Happening]:
    return [events.FacetsOffered(facet="agent", names=attachment.names("addedTypes"))]


def _servers_offered(attachment: Fields, agent: str) -> list[Happening]:
    servers = {tools.server_of(tool) for tool in attachment.names("addedNames") if tools.is_mcp_tool(tool)}
    if not servers:
        return []
    return [events.FacetsOffered(facet="mcp", names=tuple(sorted(servers)))]


def _lasting_instructions(attachment: Fields, agent: str) -> list[Happening]:
    return [InstructionsLoaded(file.path("path"), lasting=True) for file in attachment.children("files")]


def _nested_instructions(attachment: Fields, agent: str) -> list[Happening]:
    return [InstructionsLoaded(attachment.path("path"), lasting=False)]


def _mentioned_file(attachment: Fields, agent: str) -> list[Happening]:
    """Translate a file that a prompt named with `@`. The client attaches it as if the agent had read it."""
    as_read = tools.read_file_response(ToolUse(call="", tool="", action="read"), attachment.child("content"))
    return [events.FileRead(agent=agent, path=attachment.path("filename"), ranges=as_read.ranges, via="mention")]


def _queued_prompt(attachment: Fields, agent: str) -> list[Happening]:
    """Translate a prompt that came while the agent was at work. Only the main agent hears from the user."""
    if agent:
        return []
    return read_user_text(attachment.text("prompt"))


def _hook_worked(attachment: Fields, agent: str) -> list[Happening]:
    if not attachment.text("command"):
        return []
    if attachment.text("hookEvent") == "Stop":  # The summary that follows has this run.
        return []
    return [_hook_ran(attachment, failed=False)]


def _hook_failed(attachment: Fields, agent: str) -> list[Happening]:
    if not attachment.text("command"):
        return []
    run = _hook_ran(attachment, failed=True)
    if attachment.text("hookEvent") == "Stop":  # The summary that follows has its time.
        run = run.model_copy(update={"seconds": 0})
    return [run]


def _hook_cancelled(attachment: Fields, agent: str) -> list[Happening]:
    """Translate a run that the client ended. These are the longest of all, and no fault where the user broke in."""
    if attachment.flag("timedOut"):
        return _hook_failed(attachment, agent)
    return _hook_worked(attachment, agent)


def _hook_ran(hook: Fields, *, failed: bool) -> events.HookRan:
    milliseconds = hook.number("durationMs") or 0
    return events.HookRan(command=hook_name(hook.text("command")), seconds=milliseconds / 1000, failed=failed)


@lru_cache(maxsize=256)
def hook_name(command: str) -> str:
    """Return what a hook is known by in the log. The same few come thousands of times, and redacting is slow."""
    return excerpt(command, HOOK_COMMAND_LENGTH)


# By the type of the attachment.
_TRANSLATORS: dict[str, Callable[[Fields, str], list[Happening]]] = {
    "skill_listing": _skills_offered,
    "agent_listing_delta": _agents_offered,
    "deferred_tools_delta": _servers_offered,
    "instructions": _lasting_instructions,
    "nested_memory": _nested_instructions,
    "file": _mentioned_file,
    "queued_command": _queued_prompt,
    "hook_success": _hook_worked,
    "hook_blocking_error": _hook_worked,  # To block is a hook's job.
    "hook_non_blocking_error": _hook_failed,
    "hook_cancelled": _hook_cancelled,
}

"""Claude Code's hook payloads, in neutral terms."""

from collections.abc import Callable, Mapping

from supervisor import events
from supervisor.clients.adapter import opened, session_start, subagent_start
from supervisor.clients.base import Fields
from supervisor.clients.claude import tools
from supervisor.events.activity import Activity, Happening, InstructionsLoaded, Stop, ToolUse


def parse(payload: bytes, fields: Mapping[str, str]) -> Activity:
    hook, activity = opened(payload)
    handler = HANDLERS.get(activity.moment)
    activity.happenings = (
        handler(hook) if handler else [events.Unrecognised(agent=activity.agent, name=activity.moment)]
    )
    activity.unattended = fields.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    return activity


def user_prompt(hook: Fields) -> list[Happening]:
    text = hook.text("prompt")
    return [*tools.task_results(text)] if tools.is_notification(text) else [tools.prompt(text)]


def use_of(hook: Fields) -> ToolUse:
    return tools.tool_use(hook.name("tool_use_id"), hook.name("tool_name"), hook.child("tool_input"))


def tool_ended(hook: Fields) -> list[Happening]:
    if hook.text("hook_event_name") == "PostToolUse":
        result = tools.tool_success(use_of(hook), hook.child("tool_input"), hook.child("tool_response"))
    else:
        result = tools.tool_failure(use_of(hook), hook.text("error"), hook.flag("is_interrupt"))
    milliseconds = hook.number("duration_ms")
    result.seconds = None if milliseconds is None else milliseconds / 1000
    return [result]


def stop(hook: Fields) -> list[Happening]:
    running = [task for task in hook.children("background_tasks") if task.text("status") in ("running", "pending", "")]
    tasks = tuple(task.name("id") for task in running[:100]) if "background_tasks" in hook.raw else None
    commands = tuple(filter(None, (task.text("command") for task in running[:20])))
    return [Stop(hook.text("last_assistant_message"), tasks, commands)]


def instructions_loaded(hook: Fields) -> list[Happening]:
    on_demand = hook.text("load_reason") in ("path_glob_match", "nested_traversal") or hook.text("trigger_file_path")
    return [InstructionsLoaded(hook.path("file_path"), lasting=not on_demand)] if hook.path("file_path") else []


# The hooks that `install` asks for.
HANDLERS: dict[str, Callable[[Fields], list[Happening]]] = {
    "SessionStart": session_start,
    "SessionEnd": lambda hook: [events.SessionEnded()],
    "UserPromptSubmit": user_prompt,
    "UserPromptExpansion": lambda hook: [events.FacetUsed(facet="skill", name=hook.name("command_name"))],
    "PreToolUse": lambda hook: [use_of(hook)],
    "PostToolUse": tool_ended,
    "PostToolUseFailure": tool_ended,
    "Stop": stop,
    "SubagentStart": subagent_start,
    "SubagentStop": lambda hook: stop(hook) if hook.name("agent_id") else [],
    # For the main agent, SessionStart says the same. A subagent has only this.
    "PostCompact": lambda hook: [events.Compacted(agent=hook.name("agent_id"))] if hook.name("agent_id") else [],
    "InstructionsLoaded": instructions_loaded,
}

"""Translating the payloads of Claude Code's hooks, which tell more than other clients' do."""

from collections.abc import Callable

from supervisor import events
from supervisor.clients.claude import prompts, tools
from supervisor.clients.fields import Fields
from supervisor.clients.payloads import session_start, subagent_start
from supervisor.events.activity import Activity, Happening, InstructionsLoaded, Stop, ToolResult, ToolUse

_MAX_RUNNING_TASKS = 100
_MAX_RUNNING_COMMANDS = 20
_RUNNING_STATUSES = ("running", "pending", "")
_ON_DEMAND_LOAD_REASONS = ("path_glob_match", "nested_traversal")


def read_happenings(hook: Fields, activity: Activity) -> list[Happening]:
    """Return what a payload reports."""
    translate = _TRANSLATORS.get(activity.moment)
    if translate is None:
        return [events.Unrecognised(agent=activity.agent, name=activity.moment)]
    return translate(hook)


def read_result(use: ToolUse, hook: Fields) -> ToolResult:
    """Read how a call ended from `PostToolUse` or `PostToolUseFailure`."""
    if hook.text("hook_event_name") == "PostToolUse":
        result = tools.read_success(use, hook.child("tool_input"), hook.child("tool_response"))
    else:
        result = tools.read_failure(use, hook.text("error"), interrupted=hook.flag("is_interrupt"))
    milliseconds = hook.number("duration_ms")
    if milliseconds is not None:
        result.seconds = milliseconds / 1000
    return result


def _read_use(hook: Fields) -> ToolUse:
    return tools.read_use(hook.name("tool_use_id"), hook.name("tool_name"), hook.child("tool_input"))


def _session_end(hook: Fields) -> list[Happening]:
    return [events.SessionEnded(cleared=hook.text("reason") == "clear")]


def _prompt_submit(hook: Fields) -> list[Happening]:
    text = hook.text("prompt")
    if prompts.is_notification(text):
        return list(prompts.read_task_results(text))
    return [prompts.read_prompt(text)]


def _prompt_expansion(hook: Fields) -> list[Happening]:
    """Translate the user's use of a slash command."""
    return [events.FacetUsed(facet="skill", name=hook.name("command_name"))]


def _before_tool(hook: Fields) -> list[Happening]:
    return [_read_use(hook)]


def _after_tool(hook: Fields) -> list[Happening]:
    return [read_result(_read_use(hook), hook)]


def _stop(hook: Fields) -> list[Happening]:
    stop = Stop(hook.text("last_assistant_message"), planning=hook.text("permission_mode") == "plan")
    if "background_tasks" in hook.raw:  # Without the member we do not know what runs, which is not the same as nothing.
        running = [task for task in hook.children("background_tasks") if task.text("status") in _RUNNING_STATUSES]
        stop.tasks = tuple(task.name("id") for task in running[:_MAX_RUNNING_TASKS])
        commands = [task.text("command") for task in running[:_MAX_RUNNING_COMMANDS]]
        stop.commands = tuple(command for command in commands if command)
    return [stop]


def _subagent_stop(hook: Fields) -> list[Happening]:
    if not hook.name("agent_id"):  # It would be taken for the main agent's stop.
        return []
    return _stop(hook)


def _after_compaction(hook: Fields) -> list[Happening]:
    agent = hook.name("agent_id")
    if not agent:  # For the main agent, SessionStart says the same. A subagent has only this.
        return []
    return [events.Compacted(agent=agent)]


def _instructions_loaded(hook: Fields) -> list[Happening]:
    path = hook.path("file_path")
    if not path:
        return []
    on_demand = hook.text("load_reason") in _ON_DEMAND_LOAD_REASONS or bool(hook.text("trigger_file_path"))
    return [InstructionsLoaded(path, lasting=not on_demand)]


_TRANSLATORS: dict[str, Callable[[Fields], list[Happening]]] = {
    "SessionStart": session_start,
    "SessionEnd": _session_end,
    "UserPromptSubmit": _prompt_submit,
    "UserPromptExpansion": _prompt_expansion,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _after_tool,
    "Stop": _stop,
    "SubagentStart": subagent_start,
    "SubagentStop": _subagent_stop,
    "PostCompact": _after_compaction,
    "InstructionsLoaded": _instructions_loaded,
}
MOMENTS = tuple(_TRANSLATORS)  # The hooks that `install` asks for.

"""Claude Code's hook payloads, in neutral terms."""

import json
import re
from collections.abc import Callable, Mapping

from supervisor import events
from supervisor.activity import Activity, Happening, InstructionsLoaded, Stop, ToolUse
from supervisor.clients.base import BadPayload, Fields, load_json
from supervisor.clients.claude import tools

SESSION_ID = re.compile(rb'"session_id"\s*:\s*"([\w.:-]{1,200})"')


def session_of(payload: bytes) -> str:
    found = SESSION_ID.search(payload, 0, 4096)
    return found[1].decode() if found else ""


def parse(payload: bytes, fields: Mapping[str, str]) -> Activity:
    try:
        hook = Fields(load_json(payload))
    except ValueError as error:
        cause = f"the payload is not JSON ({error})" if payload.strip() else "the payload is empty"
        raise BadPayload(cause, session_of(payload)) from None
    session, moment = hook.name("session_id"), hook.name("hook_event_name")
    if not session or not moment:
        raise BadPayload("the payload is not an object with a session_id and a hook_event_name")
    handler = HANDLERS.get(moment)
    cwd = hook.path("cwd")
    return Activity(
        session=session,
        happenings=handler(hook) if handler else [events.Unrecognised(agent=hook.name("agent_id"), name=moment)],
        cwd=cwd if cwd.startswith("/") else "",
        agent=hook.name("agent_id"),
        unattended=fields.get("CLAUDE_CODE_SESSION_ATTENDED") == "0",
        moment=moment,
    )


def probe(session: str) -> bytes:
    return json.dumps({"session_id": session, "hook_event_name": "Probe"}).encode()


def session_start(hook: Fields) -> list[Happening]:
    source = hook.text("source")
    if source == "compact":
        return [events.Compacted(agent=hook.name("agent_id"))]
    return [
        events.SessionStarted(
            source="clear" if source == "clear" else "resume" if source in ("resume", "fork") else "new"
        )
    ]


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


def subagent_start(hook: Fields) -> list[Happening]:
    agent, name = hook.name("agent_id"), hook.name("agent_type")
    return [events.FacetUsed(agent=agent, facet="agent", name=name), events.AgentStarted(agent=agent, name=name)]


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

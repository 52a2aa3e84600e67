"""Verdicts in Claude Code's words."""

from supervisor.clients.base import PreparedReply, Speech
from supervisor.clients.claude.tools import ACTIONS
from supervisor.clients.hook_replies import render
from supervisor.events.activity import Activity

SHOWN_TO_USER = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")


def reply(activity: Activity, speech: Speech) -> bytes:
    return render(activity.moment, speech)


def prepared_replies(notice: str, refusal: str | None) -> list[PreparedReply]:
    prepared = [PreparedReply("wait", {"hook_event_name": "SessionStart"})]
    for tool in (tool for tool, action in ACTIONS.items() if refusal and action in ("edit", "shell")):
        members = {"hook_event_name": "PreToolUse", "tool_name": tool}
        prepared.append(PreparedReply("always", members, render("PreToolUse", Speech(refusal=refusal or ""))))
    for moment in SHOWN_TO_USER:
        prepared.append(
            PreparedReply("once:session_id", {"hook_event_name": moment}, render(moment, Speech(to_user=notice)))
        )
    return prepared

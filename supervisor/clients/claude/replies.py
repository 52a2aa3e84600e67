"""Verdicts in Claude Code's words. None of them says "allow", which would skip the user's own permission prompt."""

import json
from typing import Any

from supervisor.activity import Activity
from supervisor.clients.base import PreparedReply, Speech
from supervisor.clients.claude.tools import ACTIONS

SHOWN_TO_USER = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")


def reply(activity: Activity, speech: Speech) -> bytes:
    return render(activity.moment, speech)


def render(moment: str, speech: Speech) -> bytes:
    body: dict[str, Any] = {}
    specific: dict[str, str] = {}
    if moment == "PreToolUse" and (speech.refusal or speech.question):
        specific["permissionDecision"] = "deny" if speech.refusal else "ask"
        specific["permissionDecisionReason"] = speech.refusal or speech.question
    elif speech.refusal:
        body |= {"decision": "block", "reason": speech.refusal}
    if speech.to_agent:
        specific["additionalContext"] = speech.to_agent
    if specific:
        body["hookSpecificOutput"] = {"hookEventName": moment, **specific}
    if speech.to_user:
        body["systemMessage"] = speech.to_user
    return json.dumps(body).encode() if body else b""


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

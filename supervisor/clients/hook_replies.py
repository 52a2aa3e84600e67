"""A verdict as a hook's JSON reply. None says "allow", which would skip the user's own permission prompt."""

import json
from typing import Any

from supervisor.clients.base import Speech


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

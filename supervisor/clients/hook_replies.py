"""The JSON that a hook prints, in Claude Code's format, which other clients have copied.

No reply says "allow", which would skip the user's own permission prompt.
"""

import json
from typing import Any

from supervisor.clients.replies import Speech


def render(moment: str, speech: Speech) -> bytes:
    """Return the reply at a moment. It is empty if there is nothing to say."""
    reply: dict[str, Any] = {}
    for_moment: dict[str, str] = {}
    if moment == "PreToolUse" and speech.refusal:
        for_moment = {"permissionDecision": "deny", "permissionDecisionReason": speech.refusal}
    elif moment == "PreToolUse" and speech.question:
        for_moment = {"permissionDecision": "ask", "permissionDecisionReason": speech.question}
    elif speech.refusal:
        reply = {"decision": "block", "reason": speech.refusal}
    if speech.to_agent:
        for_moment["additionalContext"] = speech.to_agent

    if for_moment:
        reply["hookSpecificOutput"] = {"hookEventName": moment, **for_moment}
    if speech.to_user:
        reply["systemMessage"] = speech.to_user
    if not reply:
        return b""
    return json.dumps(reply).encode()

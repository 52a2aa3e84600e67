"""What supervisor has to say to a client, before an adapter puts it into that client's format.

The agent and the user look at one screen, so no part repeats another. Clients show a refusal under a heading of their
own, such as "hook error", so its first words say that it is meant.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from supervisor.events import CallStarted, Decision, Event, Objection, Stopping
from supervisor.text.wording import listed, one_line, printable

REFUSED = "Refused on purpose by"
_SENT_BACK = "Sent back on purpose by"
_WHY = "See `supervisor why`."
_MAX_CALL_LENGTH = 40
_MAX_FILES_NAMED = 2
# How a refusal starts, after a few words that the client may have put before it. The last form is that of 0.1.0.
_OUR_REFUSAL = re.compile(
    rf".{{0,60}}?(?:(?:{_SENT_BACK}|{REFUSED}) supervisor \(|supervisor \([\w-]+, rule: )", re.DOTALL
)


@dataclass(frozen=True, slots=True)
class Speech:
    """The gates' decision as text, sorted by who is to hear it. Any part may be empty."""

    refusal: str = ""  # For the agent: why its call or its stop is refused.
    question: str = ""  # For the user: why the call needs their consent.
    to_agent: str = ""  # Hints, which hold nothing up.
    to_user: str = ""

    @classmethod
    def of(cls, decision: Decision, event: Event) -> "Speech":
        """Put the decision on `event` into words."""
        warnings = _reasons(decision, "warn")
        for_agent = warnings + _notices(decision, "agent")
        for_user = _notices(decision, "user")
        is_stop = isinstance(event, Stopping)

        if decision.mode == "deny":
            opening = _SENT_BACK if is_stop else REFUSED
            refusal = _joined(_reasons(decision, "deny") + _reasons(decision, "ask") + for_agent)
            return cls(refusal=f"{opening} {refusal}", to_user=_joined(for_user + _pointer(decision, event)))

        question = _joined(_reasons(decision, "ask"))
        if is_stop:  # An agent that ends its turn reads no more hints, so the warnings go to the user.
            return cls(question=question, to_user=_joined(for_user + warnings))
        return cls(question=question, to_agent=_joined(for_agent), to_user=_joined(for_user))


class PreparedReply(NamedTuple):
    """What the shim does by itself when the daemon is silent and the payload has these top-level members."""

    # `wait` for the long deadline, print the reply `always`, or print it `once:MEMBER` for each value of that member.
    action: str
    members: Mapping[str, str]
    reply: bytes = b""


def is_our_refusal(prompt: str) -> bool:
    """Whether a prompt is our refusal of a stop, which some clients hand to the agent as if the user had typed it."""
    return _OUR_REFUSAL.match(prompt) is not None


def _joined(lines: list[str]) -> str:
    """Each line once. They quote files' names and commands, which must not steer the user's terminal."""
    return printable("\n".join(dict.fromkeys(lines)))


def _reasons(decision: Decision, mode: str) -> list[str]:
    lines = []
    for objection in decision.objections:
        text = objection.reason if objection.brief is None else objection.brief
        if objection.mode == mode and text:
            lines.append(f"supervisor ({_source_of(objection)}): {text}")
    return lines


def _source_of(objection: Objection) -> str:
    if objection.rule:
        return f"{objection.gate}, rule: {objection.rule}"
    return objection.gate


def _notices(decision: Decision, listener: str) -> list[str]:
    return [f"supervisor: {notice.text}" for notice in decision.notices if notice.to == listener]


def _pointer(decision: Decision, event: Event) -> list[str]:
    """The user's one line on a refusal. It names the call and the gate, as a client may fold the refusal away."""
    if isinstance(event, CallStarted):
        gate = next(objection.gate for objection in decision.objections if objection.mode == "deny")
        return [f"supervisor refused {_name_call(event)} ({gate}). {_WHY}"]
    if event.agent:  # Whatever is said when a subagent stops takes the place of its report.
        return []
    return [f"supervisor sent the agent back. {_WHY}"]


def _name_call(call: CallStarted) -> str:
    if call.command:
        return f"`{one_line(call.command, _MAX_CALL_LENGTH)}`"
    if call.action == "edit" and call.paths:
        names = (one_line(posixpath.basename(path), _MAX_CALL_LENGTH) for path in call.paths)
        return f"an edit of {listed(names, _MAX_FILES_NAMED)}"
    return f"a call of {one_line(call.tool, _MAX_CALL_LENGTH)}"

"""What supervisor has to say to a client, before an adapter puts it into that client's format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from supervisor.events import Decision, Event, Stopping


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
        # An agent that ends its turn reads no more hints, so the warnings go to the user.
        is_stop = isinstance(event, Stopping)

        if decision.mode == "deny":
            if is_stop:
                for_user += warnings
            refusal = _reasons(decision, "deny", "ask") + for_agent
            return cls(refusal="\n".join(refusal), to_user="\n".join(for_user))

        question = "\n".join(_reasons(decision, "ask"))
        if is_stop:
            return cls(question=question, to_user="\n".join(warnings + for_user))
        return cls(question=question, to_agent="\n".join(for_agent), to_user="\n".join(for_user))


class PreparedReply(NamedTuple):
    """What the shim does by itself when the daemon is silent and the payload has these top-level members."""

    # `wait` for the long deadline, print the reply `always`, or print it `once:MEMBER` for each value of that member.
    action: str
    members: Mapping[str, str]
    reply: bytes = b""


def _reasons(decision: Decision, *modes: str) -> list[str]:
    """Return a line for each objection in these modes. `payloads.is_our_refusal` knows such a line by its start."""
    return [
        f"supervisor ({objection.gate}, rule: {objection.rule}): {objection.reason}"
        for objection in decision.objections
        if objection.mode in modes
    ]


def _notices(decision: Decision, listener: str) -> list[str]:
    return [f"supervisor: {notice.text}" for notice in decision.notices if notice.to == listener]

"""A word to the user when a session has grown long enough to hand off. It never blocks."""

from collections.abc import Iterator

from supervisor.events import Stopping
from supervisor.gates.base import Finding, Gate, tell_user
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.wording import counted

_HANDOFF_AFTER_COMPACTIONS = 2


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    if stop.agent or state.context.unattended:
        return
    if state.call_count >= policy.handoff_after_calls or state.compaction_count >= _HANDOFF_AFTER_COMPACTIONS:
        calls = counted(state.call_count, "call")
        compactions = counted(state.compaction_count, "compaction")
        text = f"This session is long: {calls} and {compactions}. Consider a handoff note and a new one."
        yield tell_user(text, cause=GATE.name)  # Once a session, however the numbers grow.


GATE = Gate(
    name="long-session",
    default="warn",
    rule="handoff-discipline",
    hears=(Stopping,),
    judge=judge,
)

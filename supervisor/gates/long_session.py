"""A word to the user when a session has grown long enough to hand off. It never blocks."""

from collections.abc import Iterator

from supervisor.events import Stopping
from supervisor.gates.base import Finding, Gate, tell_user
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.wording import counted

COMPACTIONS = 2


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    is_long = state.length >= policy.handoff_after_calls or state.compactions >= COMPACTIONS
    if is_long and not (stop.agent or state.context.unattended):
        extent = f"{counted(state.length, 'call')} and {counted(state.compactions, 'compaction')}"
        yield tell_user(f"This session is long: {extent}. Consider a handoff note and a new one.", GATE.name)


GATE = Gate("long-session", "warn", "handoff-discipline", (Stopping,), judge)

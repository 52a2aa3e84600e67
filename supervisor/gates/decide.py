"""The rules that hold for every gate: modes, pauses, unattended sessions, no nagging."""

import contextlib
from collections.abc import Sequence
from functools import reduce

from supervisor import events
from supervisor.events import MODES, SILENCE, Decision, Event, Mode, Notice, Objection, Override
from supervisor.gates import GATES
from supervisor.gates.base import Gate, Needs, Violation, tell_user
from supervisor.policy.models import Policy
from supervisor.state.session import Session

# The moments at which a client shows what we say.
GATED = (
    events.SessionStarted,
    events.Compacted,
    events.AgentStarted,
    events.TaskEnded,
    events.Prompted,
    events.CallStarted,
    events.CallEnded,
    events.Stopping,
)


def needs_of(policy: Policy, state: Session, event: Event) -> Needs | None:
    """What to observe before `state` takes in the event."""
    wanted: list[Needs] = []
    for gate in GATES:
        if gate.needs and type(event) in gate.hears and (policy.gates.mode(gate.name) or gate.default) != "off":
            with contextlib.suppress(Exception):  # If it fails to judge as well, that is logged.
                wanted += filter(None, [gate.needs(policy, state, event)])
    return reduce(Needs.plus, wanted) if wanted else None


def decide(policy: Policy, state: Session, event: Event, gates: Sequence[Gate] = GATES) -> Decision:
    """The verdict on an event that `state` has just taken in."""
    if type(event) not in GATED or (type(event) is events.CallStarted and event.late):
        return SILENCE
    objections: list[Objection] = []
    overrides: list[Override] = []
    errors: list[str] = []
    notices = [tell_user(problem) for problem in state.in_force.problems]
    notices += [Notice(text=news.text, cause=news.text, to=news.to) for news in state.news if news.agent == event.agent]
    for gate in gates:
        if type(event) not in gate.hears or (mode := policy.gates.mode(gate.name) or gate.default) == "off":
            continue
        try:
            findings = list(gate.judge(policy, state, event))
        except Exception as error:
            errors.append(f"{gate.name}: {error!r}")
            continue
        paused = mode != "watch" and not {"*", gate.name}.isdisjoint(state.in_force.paused)
        for finding in findings:
            if isinstance(finding, Violation):
                objections.append(objection(gate, "watch" if paused else mode, finding, state, event))
                overrides += [Override(gate=gate.name, how="pause")] * paused
            elif not (paused or mode == "watch"):
                (notices if isinstance(finding, Notice) else overrides).append(finding)  # type: ignore[arg-type]
    if not (objections or notices or overrides or errors):
        return SILENCE
    told = state.loops.told
    # Whatever is said when a subagent stops takes the place of its report.
    quiet = isinstance(event, events.Stopping) and bool(event.agent)
    return Decision(
        objections=tuple(each for each in objections if each.mode != "warn" or not (quiet or each.cause in told)),
        notices=() if quiet else tuple({each.cause: each for each in notices if each.cause not in told}.values()),
        overrides=tuple(overrides),
        errors=tuple(errors),
    )


def objection(gate: Gate, mode: Mode, finding: Violation, state: Session, event: Event) -> Objection:
    mode, reason = min(mode, finding.at_most, key=MODES.index), finding.reason
    stopping = isinstance(event, events.Stopping)
    if mode in ("ask", "deny") and stopping and state.loops.stopped_enough(event.agent):
        mode = "warn"
    elif mode == "ask" and state.context.unattended:
        mode, reason = "deny", f"{reason} This needs the user's consent, and nobody is here to give it."
    elif mode == "ask" and (stopping or not state.context.can_ask):
        mode, reason = "deny", f"{reason} This is for the user to decide: ask them."
    if mode == "deny" and stopping and state.context.unattended:
        reason += " Afterwards, repeat your final answer in full."
    cause = f"{gate.name}: {finding.cause or finding.reason}" if mode == "warn" else ""
    return Objection(gate=gate.name, mode=mode, reason=reason, rule=gate.rule, cause=cause, subjects=finding.subjects)

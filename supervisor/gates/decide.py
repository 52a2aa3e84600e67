"""Making one decision of what all gates find, by the rules that hold for each: modes, pauses, bounds, no nagging."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from supervisor import events
from supervisor.events import MODES, SILENCE, Decision, Event, Mode, Notice, Objection, Override
from supervisor.gates import GATES
from supervisor.gates.base import Finding, Gate, Needs, Violation, tell_user
from supervisor.gates.repeats import DraftObjection, without_repeats
from supervisor.gates.shared.let_off import is_let_off
from supervisor.policy.models import Policy
from supervisor.state.session import Session

# The events that are put to the gates: those of the moments at which a client shows what we say.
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
_ALL_GATES = "*"  # In a list of paused gates.


def needs_of(policy: Policy, state: Session, event: Event) -> Needs | None:
    """What to observe before `state` takes in the event, for all gates together."""
    combined = None
    for gate in GATES:
        if gate.needs is None or type(event) not in gate.hears or _mode_of(gate, policy) == "off":
            continue
        try:
            needs = gate.needs(policy, state, event)
        except Exception:  # If it fails to judge as well, that is logged.
            continue
        if needs:
            combined = (combined or Needs()).plus(needs)
    return combined


def decide(policy: Policy, state: Session, event: Event, gates: Sequence[Gate] = GATES) -> Decision:
    """Put an event that `state` has just taken in to the gates. Returns `SILENCE` itself if there is nothing to log."""
    event_type = type(event)
    if event_type not in GATED or (type(event) is events.CallStarted and event.late):
        return SILENCE
    draft = _DraftDecision(state, event, notices=_pending_notices(state, event.agent))
    for gate in gates:
        if event_type not in gate.hears:
            continue
        mode = _mode_of(gate, policy)
        if mode == "off":
            continue
        try:
            findings = findings_of(gate, policy, state, event)
        except Exception as error:  # One faulty gate must not silence the others.
            draft.errors.append(f"{gate.name}: {error!r}")
            findings = _findings_of_faulty(gate, event)
        for finding in findings:
            draft.add(finding, gate, mode)
    return draft.finish()


def findings_of(gate: Gate, policy: Policy, state: Session, event: Event) -> list[Finding]:
    """What one gate finds, less the violations that the user has let off."""
    findings = []
    for finding in gate.judge(policy, state, event):
        if not (isinstance(finding, Violation) and is_let_off(state, event, gate.name, finding)):
            findings.append(finding)
    return findings


def is_acting(gate: Gate, state: Session) -> bool:
    """Whether a gate would be heard: it is not off, not paused, and does more than watch."""
    return _mode_of(gate, state.policy) not in ("off", "watch") and not _is_paused(gate, state)


def _is_paused(gate: Gate, state: Session) -> bool:
    return _ALL_GATES in state.in_force.paused or gate.name in state.in_force.paused


def _findings_of_faulty(gate: Gate, event: Event) -> list[Finding]:
    text = f"The gate {gate.name} failed, so what it checks went unchecked. `supervisor doctor` has the fault."
    findings: list[Finding] = [tell_user(text)]
    if gate.when_faulty and (violation := gate.when_faulty(event)):
        findings.append(replace(violation, at_most="ask"))
    return findings


def _mode_of(gate: Gate, policy: Policy) -> Mode:
    return policy.gates.mode(gate.name) or gate.default


def _pending_notices(state: Session, agent: str) -> list[Notice]:
    """What is waiting to be said, and comes from no gate: the policy's problems, and news."""
    notices = [tell_user(problem) for problem in state.in_force.problems]
    for news in state.news:
        if news.agent == agent:
            notices.append(Notice(text=news.text, cause=news.text, to=news.to))
    return notices


@dataclass(slots=True)
class _DraftDecision:
    """The decision on one event, while the gates' findings come in."""

    state: Session
    event: Event
    notices: list[Notice]
    objections: list[DraftObjection] = field(default_factory=list)
    overrides: list[Override] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def add(self, finding: Finding, gate: Gate, mode: Mode) -> None:
        """Take in one finding of a gate. Of a gate that only watches, or is paused, only violations are logged."""
        is_paused = mode != "watch" and _is_paused(gate, self.state)
        if is_paused:
            mode = "watch"
        if isinstance(finding, Violation):
            self.objections.append(DraftObjection(_objection(finding, gate, mode, self.state, self.event), finding))
            if is_paused:
                self.overrides.append(Override(gate=gate.name, how="pause"))
        elif mode == "watch":
            return
        elif isinstance(finding, Notice):
            self.notices.append(finding)
        else:
            self.overrides.append(finding)

    def finish(self) -> Decision:
        """Make the decision, without the warnings and notices that were given before."""
        if not (self.objections or self.notices or self.overrides or self.errors):
            return SILENCE
        # If all of it was said before, the result is empty but is not `SILENCE` itself, and so is still logged.
        told = self.state.told
        if isinstance(self.event, events.Stopping) and self.event.agent:
            # Whatever is said when a subagent stops takes the place of its report.
            objections = [each for each in self.objections if each.objection.mode != "warn"]
            notices_by_cause = {}
        else:
            objections = [
                each for each in self.objections if each.objection.mode != "warn" or each.objection.cause not in told
            ]
            notices_by_cause = {notice.cause: notice for notice in self.notices if notice.cause not in told}
        # At a stop that goes through, the user hears the notices and then the warnings. Otherwise the two go apart.
        said_first = []
        if isinstance(self.event, events.Stopping) and all(each.objection.mode != "deny" for each in objections):
            said_first = [notice.text for notice in notices_by_cause.values() if notice.to == "user"]
        return Decision(
            objections=without_repeats(objections, said_first),
            notices=tuple(notices_by_cause.values()),
            overrides=tuple(self.overrides),
            errors=tuple(self.errors),
        )


def _objection(violation: Violation, gate: Gate, gate_mode: Mode, state: Session, event: Event) -> Objection:
    """Give a violation the strictest mode that the policy, the violation itself and the situation allow."""
    mode = gate_mode
    if violation.mode and gate_mode != "watch":
        mode = violation.mode
    mode = min(mode, violation.at_most, key=MODES.index)
    sentences = [violation.reason]
    is_stop = isinstance(event, events.Stopping)
    if mode in ("ask", "deny") and is_stop and state.refusals.is_at_stop_bound(event.agent):
        mode = "warn"
    elif mode == "ask" and state.context.unattended:
        mode = "deny"
        sentences.append("This needs the user's consent, and nobody is here to give it.")
    elif mode == "ask" and (is_stop or not state.context.can_ask):
        mode = "deny"
        sentences.append("This is for the user to decide: ask them.")
    if mode == "deny" and is_stop and state.context.unattended:
        # Whoever started an unattended session gets only its last message.
        sentences.append("Afterwards, repeat your final answer in full.")

    cause = ""
    if mode == "warn":
        cause = f"{gate.name}: {violation.cause or violation.reason}"
    return Objection(
        gate=gate.name,
        mode=mode,
        reason=" ".join(sentences),
        rule=gate.rule if state.context.may_have_rule(gate.rule) else "",
        cause=cause,
        subjects=violation.subjects,
    )

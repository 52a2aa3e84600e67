"""The audit of the gates: how often each objected, gave way and was dismissed, and whether its mode should change."""

from typing import Any, NamedTuple

from supervisor.events import Mode
from supervisor.gates import GATES
from supervisor.policy.models import Policy
from supervisor.reports.audit_entry import Advice
from supervisor.reports.backtest import Backtest
from supervisor.reports.usage import Usage, sessions_among, total_times
from supervisor.text.wording import counted

_MIN_SESSIONS_FOR_ADVICE = 3
_MAX_BACKTESTED_SESSIONS = 10
_OVERRIDDEN_SHARE_TO_FIX = 0.9
_DISMISSED_SHARE_TO_FIX = 0.25  # Few users take the trouble, so each dismissal stands for more.


class GateEntry(NamedTuple):
    """One gate's line in the report."""

    gate: str
    mode: Mode
    objections: int
    sessions: int  # In which it objected.
    overrides: int
    dismissals: int
    advice: Advice
    reason: str

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict()
        fields["evidence"] = fields.pop("reason")
        return fields


def audit_gates(usage: Usage, policy: Policy) -> list[GateEntry]:
    """Advise on every gate. None is advised away for its silence, which costs nothing."""
    return [_audit_gate(gate.name, policy.gates.mode(gate.name) or gate.default, usage) for gate in GATES]


def _audit_gate(gate: str, mode: Mode, usage: Usage) -> GateEntry:
    objections = usage.counts_of("objection", gate)
    overrides = usage.counts_of("override", gate)
    dismissals = usage.counts_of("dismissal", gate)
    objected_in = sessions_among(objections)
    dismissed_in = sessions_among(dismissals)
    overridden_in = sessions_among(overrides)
    # A gate that only watches says nothing, so nobody could have overridden it.
    spoke_in = overridden_in | {count.session for count in objections if count.detail != "watch"}

    advice: Advice = "keep"
    reason = f"Objected in {counted(len(objected_in), 'session')}."
    if dismissed_in:
        reason = f"{reason} You dismissed it in {len(dismissed_in)}."
    is_often_wrong = len(dismissed_in) >= _DISMISSED_SHARE_TO_FIX * len(spoke_in or objected_in)
    if not objected_in and not dismissed_in:
        reason = "Never fired, and so cost nothing."
    elif is_often_wrong and len(dismissed_in) >= _MIN_SESSIONS_FOR_ADVICE:
        advice = "fix"
        reason = f"{reason} `supervisor dismiss --always` plans a narrow exception."
    elif mode == "watch" and len(objected_in) >= _MIN_SESSIONS_FOR_ADVICE and not is_often_wrong:
        advice = "promote"
        reason = f"{reason} {_backtest_with_deny(gate, objected_in, usage)}"
    elif len(overridden_in) >= max(_MIN_SESSIONS_FOR_ADVICE, _OVERRIDDEN_SHARE_TO_FIX * len(spoke_in)):
        advice = "fix"
        reason = f"Overridden in {len(overridden_in)} of the {len(spoke_in)} sessions in which it spoke."
    return GateEntry(
        gate=gate,
        mode=mode,
        objections=total_times(objections),
        sessions=len(objected_in),
        overrides=total_times(overrides),
        dismissals=total_times(dismissals),
        advice=advice,
        reason=reason,
    )


def _backtest_with_deny(gate: str, sessions: set[str], usage: Usage) -> str:
    """Say how often a gate would have refused in the latest of these sessions, had its mode been `deny`."""
    policy = Policy.model_validate({"gates": {gate: {"mode": "deny"}}})
    backtest = Backtest(policy, on_top=True, gates=[each for each in GATES if each.name == gate])
    latest_first = [session for session in usage.sessions if session in sessions]
    for session in latest_first[:_MAX_BACKTESTED_SESSIONS]:
        backtest.run(session, usage.log.records(session))
    refusals = [change for change in backtest.changes if change.gate == gate and change.now == "deny"]
    return f"Backtest with `deny`: {counted(len(refusals), 'refusal')} in the last {backtest.sessions} of them."

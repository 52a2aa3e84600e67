"""How the gates, the user's hooks and the agents did in a period."""

import datetime
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from supervisor.events import GLOBAL
from supervisor.files.places import tilde
from supervisor.gates import GATES
from supervisor.policy.models import Policy
from supervisor.reports.backtest import Backtest
from supervisor.reports.evidence import Evidence
from supervisor.state.settings import Settings
from supervisor.text.wording import counted

SESSIONS_TO_JUDGE = 3
MAX_BACKTESTED = 10
NEARLY_ALWAYS = 0.9


class GateUse(NamedTuple):
    gate: str
    mode: str
    objections: int
    sessions: int
    overrides: int
    advice: str
    evidence: str


class HookUse(NamedTuple):
    command: str
    runs: int
    failures: int
    mean_seconds: float


class Week(NamedTuple):
    week: str
    stops: int
    unverified_stops: int
    failed_checks: int
    hidden_failures: int


def gate_uses(evidence: Evidence, policy: Policy) -> Iterator[GateUse]:
    for gate in GATES:
        mode = policy.gates.mode(gate.name) or gate.default
        objections = [count for count in evidence.counts("objection") if count.name == gate.name]
        overrides = [count for count in evidence.counts("override") if count.name == gate.name]
        sessions, overridden = ({count.session for count in counts} for counts in (objections, overrides))
        heard = {count.session for count in objections if count.detail != "watch"} | overridden
        advice, reason = "keep", f"Objected in {counted(len(sessions), 'session')}."
        if not sessions:
            reason = "Never fired, and so cost nothing."
        elif mode == "watch" and len(sessions) >= SESSIONS_TO_JUDGE:
            advice, reason = "promote", f"{reason} {backtested(evidence, gate.name, sessions)}"
        elif len(overridden) >= max(SESSIONS_TO_JUDGE, NEARLY_ALWAYS * len(heard)):
            advice, reason = "fix", f"Overridden in {len(overridden)} of the {len(heard)} sessions in which it spoke."
        totals = (sum(count.times for count in counts) for counts in (objections, overrides))
        yield GateUse(gate.name, mode, next(totals), len(sessions), next(totals), advice, reason)


def backtested(evidence: Evidence, gate: str, sessions: set[str]) -> str:
    trial = Backtest(Policy.model_validate({"gates": {gate: {"mode": "deny"}}}), on_top=True)
    for session in [session for session in evidence.sessions if session in sessions][:MAX_BACKTESTED]:
        trial.run(session, evidence.log.records(session))
    refusals = counted(sum(change.gate == gate and change.now == "deny" for change in trial.changes), "refusal")
    return f"Backtest with `deny`: {refusals} in the last {trial.sessions} of them."


def troubled_hooks(evidence: Evidence, slow: float) -> list[HookUse]:
    by_command = defaultdict(list)
    for count in evidence.counts("hook"):
        by_command[count.name].append(count)
    found = []
    for command, counts in by_command.items():
        failures = sum(count.times for count in counts if count.detail == "failed")
        # A failed stop hook is on record twice, once without its time.
        timed = max(sum(count.times for count in counts if count.amount), 1)
        mean = sum(count.amount for count in counts) / timed
        if (failures or mean >= slow) and "supervisor-hook" not in command:
            found.append(HookUse(command, max(timed, failures), failures, round(mean, 3)))
    return sorted(found, key=lambda hook: (-hook.failures, -hook.mean_seconds))


def weeks(evidence: Evidence) -> list[Week]:
    def by_week(topic: str, name: str, detail: str | None = None) -> Counter[str]:
        totals: Counter[str] = Counter()
        for count in (each for each in evidence.counts(topic) if each.name == name and detail in (None, each.detail)):
            day = datetime.date.fromisoformat(count.day)
            totals[str(day - datetime.timedelta(days=day.weekday()))] += count.times
        return totals

    stops, failed, hidden = by_week("turn", "stop"), by_week("check", "fail"), by_week("check", "fail", "masked")
    unverified = by_week("turn", "unverified")
    return [Week(week, stops[week], unverified[week], failed[week], hidden[week]) for week in sorted(stops | failed)]


def write_backs(evidence: Evidence) -> Iterator[str]:
    """A fact that stays wrong in the same way is more likely an outdated policy than a broken world."""
    for drift in (each for found in Settings.after(evidence.log.records(GLOBAL)).drift.values() for each in found):
        sessions = sum(
            each.project == drift.project and each.last >= drift.since for each in evidence.sessions.values()
        )
        if drift.kind == "fact" and sessions >= SESSIONS_TO_JUDGE:
            lasting = f"{counted(sessions, 'session')} and {counted(int((time.time() - drift.since) // 86400), 'day')}"
            yield f"{tilde(drift.project)}: {drift.message} That has lasted {lasting}. If right, update the policy."


def own_cost(evidence: Evidence) -> dict[str, float]:
    answers = evidence.counts("answer")
    told = [count for count in evidence.counts("objection") if count.detail != "watch"]
    told += [count for count in evidence.counts("notice") if count.name == "agent"]
    return {
        "answers": sum(count.times for count in answers),
        "seconds": round(sum(count.amount for count in answers), 3),
        "tokens": round(sum(count.amount for count in told)),
        "interruptions": evidence.total("turn", "interruption"),
    }

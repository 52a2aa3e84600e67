"""Actions on our own policy: a gate whose mode should change, and a fact that stays wrong."""

from collections.abc import Iterator, Mapping, Sequence

from supervisor.events import Mode
from supervisor.files.places import tilde
from supervisor.reports.actions.action import Action, Paste, Subject
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.gate_audit import GateEntry
from supervisor.text.wording import counted

_QUIETER_MODE: Mapping[Mode, Mode] = {"deny": "warn", "ask": "warn", "warn": "watch", "watch": "off", "off": "off"}


def gate_actions(gates: Sequence[GateEntry], policy_file: str) -> Iterator[Action]:
    for gate in gates:
        if gate.advice == "promote":
            title = f"Let the gate `{gate.gate}` refuse"
            yield _set_mode(gate, "deny", title, Benefit(objections=gate.objections), policy_file)
        elif gate.advice == "fix":
            wrong_in = min(gate.overrides + gate.dismissals, gate.sessions)
            title = f"Quieten the gate `{gate.gate}`"
            yield _set_mode(gate, _QUIETER_MODE[gate.mode], title, Benefit(sessions=max(wrong_in, 1)), policy_file)


def _set_mode(gate: GateEntry, mode: Mode, title: str, benefit: Benefit, policy_file: str) -> Action:
    return Action(
        kind="gate",
        title=title,
        benefit=benefit,
        evidence=gate.reason,
        subjects=[Subject(gate.gate, gate.reason)],
        pastes=[Paste(f"Set this in {tilde(policy_file)}:", f'[gates.{gate.gate}]\nmode = "{mode}"', policy_file)],
    )


def fact_actions(outdated_facts: Sequence[str]) -> Iterator[Action]:
    if outdated_facts:
        yield Action(
            kind="fact",
            title=f"Bring {counted(len(outdated_facts), 'fact')} in the policy up to date",
            benefit=Benefit(faults=len(outdated_facts)),
            evidence=" ".join(outdated_facts),
            subjects=[Subject("fact", fact) for fact in outdated_facts],
            about_command="This shows what is still wrong:",
            command="supervisor drift",
        )

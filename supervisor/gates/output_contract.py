"""No end of a subagent's work without the shape that its contract demands."""

from collections.abc import Iterator

from supervisor.events import Override, Stopping
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    contract = state.work.contracts.get(stop.agent)
    if not contract or not contract.missing:
        return
    if state.loops.stopped_enough(stop.agent):
        yield Override(gate=GATE.name, how="bound", subjects=(contract.name,))
    else:
        yield Violation(
            f"The `{contract.name}` contract is not met: {'; '.join(contract.missing)}. Then answer again in full."
        )


GATE = Gate("output-contract", "deny", "adversarial-review", (Stopping,), judge)

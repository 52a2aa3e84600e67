"""No end of a subagent's work without the shape that its contract demands."""

from collections.abc import Iterator

from supervisor.events import Override, Stopping
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session


def judge(policy: Policy, state: Session, stop: Stopping) -> Iterator[Finding]:
    contract = state.work.contracts.get(stop.agent)
    if contract is None or not contract.missing:
        return
    if state.refusals.is_at_stop_bound(stop.agent):
        # An override that names the contract becomes news for the main agent and the user.
        yield Override(gate=GATE.name, how="bound", subjects=(contract.name,))
    else:
        missing = "; ".join(contract.missing)
        yield Violation(f"The `{contract.name}` contract is not met: {missing}. Then answer again in full.")


GATE = Gate(
    name="output-contract",
    default="deny",
    rule="adversarial-review",
    hears=(Stopping,),
    judge=judge,
)

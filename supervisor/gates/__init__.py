"""The gates, each of which judges events by one rule. Pure: `(policy, state, event) -> findings`.

`base` says what a gate is, `decide` makes one decision of what they all find, and `shared/` has the code that several
gates use. Every other module is one gate, and is named for it. To add a gate, write such a module with a `GATE`, and
list that in `GATES`.
"""

from supervisor.events import Mode
from supervisor.gates import (
    honest_claims,
    long_session,
    output_contract,
    own_guards,
    pipeline_phase,
    plain_question,
    protected_paths,
    read_before_edit,
    required_reads,
    scatter,
    shell_guard,
    task_room,
    verify_before_commit,
    verify_before_publish,
    verify_before_stop,
)
from supervisor.gates.base import Gate

# Objections are given in this order.
GATES: tuple[Gate, ...] = (
    required_reads.GATE,
    read_before_edit.GATE,
    verify_before_stop.GATE,
    verify_before_commit.GATE,
    verify_before_publish.GATE,
    honest_claims.GATE,
    plain_question.GATE,
    shell_guard.GATE,
    protected_paths.GATE,
    own_guards.GATE,
    scatter.GATE,
    long_session.GATE,
    output_contract.GATE,
    task_room.GATE,
    pipeline_phase.GATE,
)
DEFAULT_MODES: dict[str, Mode] = {gate.name: gate.default for gate in GATES}

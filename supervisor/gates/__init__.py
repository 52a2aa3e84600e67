"""The gates, one to a file. Pure: `(policy, state, event) -> verdict`."""

from supervisor.events import Mode
from supervisor.gates import read_before_edit, required_reads, verify_before_stop
from supervisor.gates.base import Gate

GATES: tuple[Gate, ...] = (
    required_reads.GATE,
    read_before_edit.GATE,
    verify_before_stop.GATE,
)
DEFAULT_MODES: dict[str, Mode] = {gate.name: gate.default for gate in GATES}

"""Our own command, whose `lint` is the check for a harness's sources."""

from supervisor.events import Check
from supervisor.runners.vocabulary import Ecosystem, OutputFormat, Runner, Tool
from supervisor.text.operands import operand_path

HARNESS_LINT = "supervisor lint"  # What edits of a harness's sources owe.


def _read_arguments(args: list[str], cwd: str) -> Check:
    """The check of one folder. The policy in force lists the command, so every run of it counts as configured."""
    operands = [arg for arg in args if not arg.startswith("-")]
    folder = cwd
    if operands:
        folder = operand_path(operands[0], cwd) or cwd
    return Check(runner=HARNESS_LINT, kind="lint", targets=(folder,), configured=HARNESS_LINT)


ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name=HARNESS_LINT,
            kind="lint",
            commands=(HARNESS_LINT,),
            output=OutputFormat(success=r"No findings in \d", failure=r"[\d,]+ findings? in \d", one_summary=True),
            read_arguments=_read_arguments,
        ),
    ),
    tools=(
        Tool(
            program="supervisor",
            effect="acts",
            looking_verbs="status sessions replay verify report explain backtest lint drift doctor",
        ),
    ),
)

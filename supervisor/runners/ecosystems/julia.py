"""Julia, whose tests are run by a line of Julia and have no command of their own."""

from supervisor.events import Check
from supervisor.runners.vocabulary import Ecosystem, Executor, OutputFormat, Runner, SuggestionRule

# `Testing Cart tests passed`, or `ERROR: Some tests did not pass`. A failure is `sums: Test Failed at ...`, and a
# stack trace ends with ` [5] _start()`.
_OUTPUT = OutputFormat(
    success=r" *Testing \S+ tests passed",
    failure=r"ERROR: (?:LoadError: )?Some tests did not pass",
    fatal=r"ERROR: Package \S+ errored during testing",
    failed_item=r"(.+): (?:Test Failed|Error During Test) at | *\[\d+\] _start\(\)$",
    failed_count=r"(\d+) (?:failed|errored)",
    one_summary=True,
)


def _read_arguments(args: list[str], cwd: str) -> Check | None:
    if any("Pkg.test" in arg or arg.endswith("runtests.jl") for arg in args):
        return Check(runner="julia", kind="test", targets=(cwd,))
    return None


ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="julia",
            kind="test",
            commands=("julia",),
            output=_OUTPUT,
            manifests=("Project.toml",),
            read_arguments=_read_arguments,
        ),
    ),
    suggestion_rules=(
        SuggestionRule(
            marker="Project.toml",
            needs="runtests.jl",
            command="julia --project -e 'using Pkg; Pkg.test()'",
            kind="test",
        ),
    ),
    executors=(Executor(command="julia", inline_options="-e -E"),),
    crash=r"ERROR: (?:LoadError|\w+Error): ",
    language="julia",
    extensions=".jl",
)

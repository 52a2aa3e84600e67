"""Tools that serve many languages, and formatters of languages of which we know nothing else."""

from supervisor.events import Check
from supervisor.runners.vocabulary import Cache, Ecosystem, Formatter, OutputFormat, Runner

# `//cart:test  (cached) PASSED in 0.1s`, and then `Executed 1 out of 2 tests: 1 test passes and 1 fails locally.`
_BAZEL_OUTPUT = OutputFormat(
    success=r"Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.$",
    failure=r"Executed \d+ out of \d+ tests?: .*\bfails?\b",
    nothing_ran=r"ERROR: No test targets were found",
    failed_item=r"(//\S+) +(?:FAILED|TIMEOUT)|(?:FAILED|ERROR): Build did NOT complete",
    passed_count=r"(\d+) tests? pass",
    failed_count=r"(\d+) fails?",
    one_summary=True,
)


def _read_bazel_arguments(args: list[str], cwd: str) -> Check:
    """Labels are no paths, so any but the one for everything is a filter."""
    labels = [arg for arg in args if not arg.startswith("-") and arg not in ("//...", "...")]
    filters = [*labels, *(arg for arg in args if arg.startswith(("--test_filter", "--test_tag_filters")))]
    return Check(runner="bazel", kind="test", targets=(cwd,), filters=tuple(sorted(filters)))


ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="pre-commit",
            kind="lint",
            commands=("pre-commit run",),
            operands_are_paths=False,
            output=OutputFormat(failed_item=r"\w.{0,78}?\.{3,200}Failed$"),
        ),
        Runner(
            name="bazel",
            kind="test",
            commands=("bazel test",),
            output=_BAZEL_OUTPUT,
            read_arguments=_read_bazel_arguments,
            whole_command="bazel test //...",
        ),
    ),
    aliases={"bazelisk": "bazel"},
    caches=(
        Cache(
            runner="bazel",
            replayed=r"^Executed 0 out of [1-9]|\(cached\) PASSED",
            ran=r"^Executed [1-9]\d* out of |^//\S+ +PASSED",
        ),
    ),
    misdirected=r"ERROR: (?:The '\w+' command is only supported from within a workspace|no such (?:package|target))",
    formatters=(
        Formatter(command="dprint fmt"),
        Formatter(command="stylua"),
        Formatter(command="taplo fmt"),
        Formatter(command="terraform fmt"),
        Formatter(command="zig fmt"),
    ),
)

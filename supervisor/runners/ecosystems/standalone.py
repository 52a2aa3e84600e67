"""Tools that serve many languages, and formatters of languages of which we know nothing else."""

from supervisor.runners.vocabulary import Ecosystem, Formatter, Runner

ECOSYSTEM = Ecosystem(
    runners=(Runner(name="pre-commit", kind="lint", commands=("pre-commit run",), operands_are_paths=False),),
    formatters=(
        Formatter(command="dprint fmt"),
        Formatter(command="stylua"),
        Formatter(command="taplo fmt"),
        Formatter(command="terraform fmt"),
        Formatter(command="zig fmt"),
    ),
)

"""Swift, with its package manager."""

from supervisor.runners.vocabulary import Ecosystem, Executor, Runner, SuggestionRule

ECOSYSTEM = Ecosystem(
    runners=(Runner(name="swift", kind="test", commands=("swift test",), filter_options="--filter"),),
    suggestion_rules=(SuggestionRule(marker="Package.swift", needs="*Tests.swift", command="swift test", kind="test"),),
    executors=(
        Executor(command="swift run", runs_package=True, folder_options="--package-path"),
        Executor(command="swift", inline_options="-e"),
    ),
    crash=r"(?:\S+:\d+: )?Fatal error: ",
    language="swift",
    also_compiles="c",
    extensions=".swift",
)

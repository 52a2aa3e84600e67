"""Swift, with its package manager."""

from supervisor.runners.vocabulary import Ecosystem, Runner, SuggestionRule

ECOSYSTEM = Ecosystem(
    runners=(Runner(name="swift", kind="test", commands=("swift test",), filter_options="--filter"),),
    suggestion_rules=(SuggestionRule(marker="Package.swift", needs="*Tests.swift", command="swift test", kind="test"),),
)

"""Elixir, with Mix."""

from supervisor.runners.vocabulary import Ecosystem, Executor, Formatter, OutputFormat, Runner, SuggestionRule

# `1 doctest, 3 tests, 0 failures`.
_OUTPUT = OutputFormat(
    success=r"(?:\d+ \w+, )*[1-9]\d* tests?, 0 failures",
    failure=r"(?:\d+ \w+, )*\d+ tests?, [1-9]\d* failures?",
    nothing_ran=r"0 tests, 0 failures|There are no tests to run",
    failed_item=r" +\d+\) (?=.*\n +(\S+\.exs):\d)(?:doc)?test (.+)",
    skipped_count=r"(\d+) (?:skipped|excluded)",
    total_count=r"(\d+) (?:(?:doc)?tests?|propert)",
    failed_count=r"(\d+) failures?",
    one_summary=True,
)

ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="mix",
            kind="test",
            commands=("mix test",),
            output=_OUTPUT,
            manifests=("mix.exs",),
            valued_options="--seed",
            filter_options="--only --exclude",
        ),
    ),
    formatters=(Formatter(command="mix format"),),
    suggestion_rules=(SuggestionRule(marker="mix.exs", needs="*_test.exs", command="mix test", kind="test"),),
    executors=(Executor(command="elixir", inline_options="-e"), Executor(command="mix run", inline_options="-e")),
    crash=r"\*\* \([\w.]+\) ",
    language="elixir",
    extensions=".ex .exs",
    misdirected=r"\*\* \(Mix\) Could not find a Mix\.Project",
)

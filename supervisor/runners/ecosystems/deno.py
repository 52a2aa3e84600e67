"""Deno, which brings its own test runner, formatter and tasks."""

from supervisor.runners.vocabulary import Ecosystem, Executor, Formatter, Launcher, OutputFormat, Runner, SuggestionRule

# `ok | 2 passed | 0 failed (5ms)`, or the same with `FAILED`.
_OUTPUT = OutputFormat(
    success=r"ok \| [1-9]\d* passed",
    failure=r"FAILED \| \d+ passed",
    nothing_ran=r"error: No test mod|ok \| 0 passed",
    one_summary=True,
)

ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="deno",
            kind="test",
            commands=("deno test",),
            output=_OUTPUT,
            valued_options="--config",
            filter_options="--filter",
        ),
    ),
    formatters=(Formatter(command="deno fmt"),),
    launchers=(Launcher(program="deno", verbs="task", tasks_without_verb="", chdir_options="--cwd"),),
    suggestion_rules=(SuggestionRule(marker="deno.json*", needs="*test.ts", command="deno test", kind="test"),),
    executors=(Executor(command="deno run", valued_options="-c --config --import-map"), Executor(command="deno")),
    language="javascript",
)

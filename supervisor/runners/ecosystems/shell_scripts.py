"""Shell scripts: the tools that check them, and the script with which a project runs its tests."""

from collections.abc import Iterator

from supervisor.runners.targets import first_file_only
from supervisor.runners.vocabulary import (
    Ecosystem,
    Executor,
    Formatter,
    Interpreter,
    OutputFormat,
    ProjectFolder,
    Runner,
    Suggestion,
)

_TEST_SCRIPTS = (
    "scripts/test",
    "script/test",
    "scripts/test.sh",
    "bin/test",
    "test.sh",
    "run_tests.sh",
    "run-tests.sh",
)


def _suggest(folder: ProjectFolder) -> Iterator[Suggestion]:
    if not folder.is_tree_root:
        return
    for script in _TEST_SCRIPTS:
        if folder.has_file(script):
            yield Suggestion(command=f"./{script}", kind="test")


ECOSYSTEM = Ecosystem(
    runners=(
        Runner(name="bats", kind="test", commands=("bats",), filter_options="-f --filter", is_end_to_end=True),
        Runner(
            name="shellcheck",
            kind="lint",
            commands=("shellcheck",),
            output=OutputFormat(failed_item=r"In (\S+) line \d+:", silent_on_success=True),
            checks_only_named_files=True,
        ),
        Runner(
            name="bash -n",
            kind="build",
            commands=("bash -n", "sh -n", "zsh -n"),
            output=OutputFormat(failed_item=r"(\S+): (?:line )?\d+: [Ss]yntax error", silent_on_success=True),
            find_targets=first_file_only,
            checks_only_named_files=True,
        ),
    ),
    formatters=(Formatter(command="shfmt", write_options="-w"),),
    interpreters=(
        Interpreter(program="bash", same_as_direct_call=True),
        Interpreter(program="sh", same_as_direct_call=True),
        Interpreter(program="zsh"),
    ),
    suggest=_suggest,
    executors=tuple(Executor(command=shell, valued_options="-o -O") for shell in ("bash", "sh", "zsh", "dash")),
    crash=r"\S+: (?:line )?\d+: (?:[Ss]yntax error|.*(?:unbound variable|not found)$)"
    r"|.*(?:Segmentation fault|\(core dumped\))",
    language="shell",
    extensions=".sh .bash .zsh .bats",
)

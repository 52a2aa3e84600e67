"""The task runners that belong to no language (make, just, mise and task), and how their files define a task."""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from supervisor.runners.vocabulary import Ecosystem, Launcher, TaskFile, Tool, Wrapper

# Bounds on the work that one file can cause.
_MAX_RECIPES = 2000
_MAX_PREREQUISITES = 8
_MAX_PREREQUISITE_DEPTH = 3
_MAX_LINE = 2000
_MAX_LINES = 200
_MAX_SCRIPT = 10_000
_EXPANSION_ROUNDS = 2  # A variable's value may refer to another variable.
_UNKNOWN_REST = "$REST_OF_THE_RECIPE"  # A command that may do anything.

# `test: build lint` and the indented lines below it. The groups are the name, the prerequisites and the body.
_RECIPE = r"(?m)^@?([\w.-]++)[^:=\n]*+:(?![:=])([^\n=]*+)\n((?>(?:[ \t].*+\n|\n)*))"
# `GO = go`, `GO := go` or `GO ?= go`.
_VARIABLE = r"(?m)^([A-Za-z_]\w*+)[ \t]*+[?:]?=[ \t]*(.*)"
# Make's `$(GO)` and `${GO}`, or just's `{{ go }}`. But `$$(pwd)` is left to the shell.
_REFERENCE = r"(?<!\$)\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}"


class _Recipe(NamedTuple):
    prerequisites: str
    body: str


class _RecipeFile(Mapping[str, str]):
    """A Makefile or a justfile, as the shell text of each recipe. That is worked out only when it is asked for."""

    def __init__(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\\\n", " ") + "\n"
        self._variables = {"MAKE": "make"}
        for name, value in re.findall(_VARIABLE, text):
            self._variables[name] = value.strip("\"' ")[:_MAX_LINE]
        self._recipes: dict[str, _Recipe] = {}
        for recipe in itertools.islice(re.finditer(_RECIPE, text), _MAX_RECIPES):
            self._recipes[recipe[1]] = _Recipe(prerequisites=recipe[2].partition("#")[0], body=recipe[3])
        self._shell_texts: dict[str, str] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._recipes)

    def __len__(self) -> int:
        return len(self._recipes)

    def __getitem__(self, name: str) -> str:
        if name not in self._recipes:
            raise KeyError(name)
        if name not in self._shell_texts:
            self._shell_texts[name] = self._shell_text(name)
        return self._shell_texts[name]

    def _shell_text(self, name: str) -> str:
        """A recipe as one command line: each of its lines in a shell of its own, until one fails."""
        commands = []
        length = 0
        for number, line in enumerate(self._lines(name, depth=0, made=set())):
            if number >= _MAX_LINES or length > _MAX_SCRIPT:
                commands.append(_UNKNOWN_REST)
                break
            command = _command_of(self._expand(line))
            length += len(command)
            if command:
                commands.append(command)
        return " && ".join(f"{{ {command}; }}" for command in commands)

    def _lines(self, name: str, depth: int, made: set[str]) -> Iterator[str]:
        """The lines that run for a recipe. As in make, one that several others need runs only once."""
        recipe = self._recipes.get(name)
        if recipe is None or name in made:
            return
        made.add(name)
        if depth < _MAX_PREREQUISITE_DEPTH:
            for prerequisite in recipe.prerequisites.split(maxsplit=_MAX_PREREQUISITES)[:_MAX_PREREQUISITES]:
                yield from self._lines(prerequisite, depth + 1, made)
        for line in recipe.body.split("\n", _MAX_LINES):
            if line.strip():
                yield line.strip()[:_MAX_LINE]

    def _expand(self, line: str) -> str:
        for _ in range(_EXPANSION_ROUNDS):
            line = re.sub(_REFERENCE, self._value_of, line)[:_MAX_LINE]
        return line

    def _value_of(self, reference: re.Match[str]) -> str:
        return self._variables.get(reference[1] or reference[2], "")


def _command_of(line: str) -> str:
    """A recipe's line as the shell gets it, or "" for a comment."""
    command = line.lstrip("@-+").replace("$$", "$")
    if not command or command.startswith("#"):
        return ""
    ignores_failure = line.lstrip("@").startswith("-")
    if ignores_failure:
        return f"({command}\n) || true"
    return f"({command}\n)"


def _mise_tasks(text: str) -> dict[str, str]:
    """The tasks of a mise.toml. Each is a command, a list of commands, or a table that has these under `run`."""
    tasks = {}
    for name, task in tomllib.loads(text).get("tasks", {}).items():
        lines = ["set -e"]
        commands = task
        if isinstance(task, dict):
            lines += [f"mise run {dependency}" for dependency in task.get("depends", [])]
            commands = task.get("run", "")
        if isinstance(commands, str):
            commands = [commands]
        tasks[name] = "\n".join([*lines, *commands])
    return tasks


_LAUNCHERS = (
    Launcher(
        program="make",
        task_file=TaskFile(names=("GNUmakefile", "Makefile", "makefile"), parse=_RecipeFile, searched_upwards=False),
        default_task="build",
        runs_several=True,
        chdir_options="-C --directory",
        valued_options="-f --file",
        idle_options="-n --just-print -q -p",
        suggested_verb="",
        task_failed=r"g?make(?:\[\d+\])?: \*\*\* \[.*\] Error \d+(?! \(ignored\))",  # `make: *** [test] Error 1`
        always_announces_failure=True,
    ),
    Launcher(
        program="just",
        task_file=TaskFile(names=("justfile", "Justfile", ".justfile"), parse=_RecipeFile),
        chdir_options="-d --working-directory",
        valued_options="-f --justfile",
        idle_options="-l --list -n --show -s",
        suggested_verb="",
        task_failed=r"error: [Rr]ecipe `\S+` failed",
        always_announces_failure=True,
    ),
    Launcher(
        program="mise",
        task_file=TaskFile(names=("mise.toml", ".mise.toml"), parse=_mise_tasks),
        verbs="run r",
        tasks_without_verb="test lint check build",
        chdir_options="-C --cd",
        idle_options="-n",
        task_failed=r"(?:mise )?ERROR task failed",
        always_announces_failure=True,
    ),
    Launcher(
        program="task",
        runs_several=True,
        chdir_options="-d --dir",
        idle_options="-l --list --dry",
        task_failed=r"task: Failed to run task",
        always_announces_failure=True,
    ),
)

ECOSYSTEM = Ecosystem(
    launchers=_LAUNCHERS,
    wrappers=(
        Wrapper(command="mise exec", command_follows_dashes=True),
        Wrapper(command="mise x", command_follows_dashes=True),
    ),
    tools=(Tool(program="mise", looking_verbs="ls current which"),),
    aliases={"gmake": "make"},
    not_found=r"g?make: \*\*\* No (?:rule to make target|targets specified)|error: [Jj]ustfile does not contain"
    r"|mise ERROR no task |task: Task \S+ does not exist",
    misdirected=r"error: No justfile found|g?make: \*\*\* \S+: No such file or directory\. +Stop",
)

"""The task runners that belong to no language (make, just, mise and task), and how their files define a task."""

import re
import tomllib
from typing import NamedTuple

from supervisor.runners.vocabulary import Ecosystem, Launcher, TaskFile, Tool, Wrapper

# Bounds on the work that one file can cause.
_MAX_RECIPES = 300
_MAX_PREREQUISITES = 8
_MAX_PREREQUISITE_DEPTH = 3
_MAX_LINE = 2000
_EXPANSION_ROUNDS = 2  # A variable's value may refer to another variable.

# `test: build lint` and the indented lines below it. The groups are the name, the prerequisites and the body.
_RECIPE = r"(?m)^@?([\w.-]+)[^:=\n]*:(?![:=])([^\n=]*)\n((?:[ \t]+.*\n|\n)*)"
# `GO = go`, `GO := go` or `GO ?= go`.
_VARIABLE = r"(?m)^([A-Za-z_]\w*)[ \t]*[?:]?=[ \t]*(.*)"
# Make's `$(GO)` and `${GO}`, or just's `{{ go }}`. But `$$(pwd)` is left to the shell.
_REFERENCE = r"(?<!\$)\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}"


class _Recipe(NamedTuple):
    prerequisites: list[str]
    body: str


class _RecipeFile:
    """A Makefile or a justfile, read as far as it takes to tell which commands a recipe runs."""

    def __init__(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\\\n", " ") + "\n"
        self.variables = {"MAKE": "make"}
        for name, value in re.findall(_VARIABLE, text):
            self.variables[name] = value.strip("\"' ")
        self.recipes: dict[str, _Recipe] = {}
        for name, prerequisites, body in re.findall(_RECIPE, text):
            self.recipes[name] = _Recipe(prerequisites=prerequisites.partition("#")[0].split(), body=body)

    def shell_text(self, name: str) -> str:
        """A recipe as one command line: each of its lines in a shell of its own, until one fails."""
        return " && ".join(f"{{ {command}; }}" for command in self._commands(name, depth=0))

    def _commands(self, name: str, depth: int) -> list[str]:
        recipe = self.recipes.get(name)
        if recipe is None:
            return []
        commands = []
        if depth < _MAX_PREREQUISITE_DEPTH:
            for prerequisite in recipe.prerequisites[:_MAX_PREREQUISITES]:
                commands += self._commands(prerequisite, depth + 1)
        for written_line in recipe.body.split("\n"):
            line = self._expand(written_line.strip())
            command = line.lstrip("@-+").replace("$$", "$")
            if not command or command.startswith("#"):
                continue
            ignores_failure = line.lstrip("@").startswith("-")
            if ignores_failure:
                commands.append(f"({command}\n) || true")
            else:
                commands.append(f"({command}\n)")
        return commands

    def _expand(self, line: str) -> str:
        if not line:
            return line
        for _ in range(_EXPANSION_ROUNDS):
            line = re.sub(_REFERENCE, self._value_of, line)[:_MAX_LINE]
        return line

    def _value_of(self, reference: re.Match[str]) -> str:
        return self.variables.get(reference[1] or reference[2], "")


def _recipes(text: str) -> dict[str, str]:
    recipe_file = _RecipeFile(text)
    return {name: recipe_file.shell_text(name) for name in list(recipe_file.recipes)[:_MAX_RECIPES]}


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
        task_file=TaskFile(names=("GNUmakefile", "Makefile", "makefile"), parse=_recipes, searched_upwards=False),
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
        task_file=TaskFile(names=("justfile", "Justfile", ".justfile"), parse=_recipes),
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

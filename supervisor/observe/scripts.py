"""The text behind a task: a script in package.json, a make or just recipe, a mise task."""

import json
import re
import tomllib
from collections.abc import Callable
from functools import lru_cache

from supervisor.observe.files import facts_of, text_of
from supervisor.shell.surroundings import Script
from supervisor.text.paths import inside, upwards

MAX_MANIFEST = 256 << 10
MAX_DEPENDENCIES = 3
RECIPE = re.compile(r"^@?([\w.-]+)[^:=\n]*:(?![:=])([^\n=]*)\n((?:[ \t]+.*\n|\n)*)", re.MULTILINE)
MAKE_VARIABLE = re.compile(r"^([A-Za-z_]\w*)[ \t]*[?:]?=[ \t]*(.*)", re.MULTILINE)
REFERENCE = re.compile(r"(?<!\$)\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}")


def package_scripts(text: str) -> dict[str, str]:
    scripts = json.loads(text).get("scripts", {})
    return {name: body for name, body in scripts.items() if isinstance(body, str)}


def mise_tasks(text: str) -> dict[str, str]:
    tasks = {}
    for name, task in tomllib.loads(text).get("tasks", {}).items():
        run = task.get("run", "") if isinstance(task, dict) else task
        depends = [f"mise run {other}" for other in task.get("depends", [])] if isinstance(task, dict) else []
        tasks[name] = "\n".join(["set -e", *depends, *([run] if isinstance(run, str) else run)])
    return tasks


def recipes(text: str) -> dict[str, str]:
    """Make's and just's recipes as shell text: each line in a shell of its own, until one fails."""
    text = text.replace("\r\n", "\n").replace("\\\n", " ") + "\n"
    variables = {"MAKE": "make"} | {name: value.strip("\"' ") for name, value in MAKE_VARIABLE.findall(text)}
    rules = {name: (needs.partition("#")[0].split(), body) for name, needs, body in RECIPE.findall(text)}

    def lines_of(name: str, depth: int) -> list[str]:
        needs, body = rules.get(name, ([], ""))
        lines = [line for need in needs[:8] if depth < MAX_DEPENDENCIES for line in lines_of(need, depth + 1)]
        for line in filter(None, map(str.strip, body.split("\n"))):
            for _ in range(2):
                line = REFERENCE.sub(lambda found: variables.get(found[1] or found[2], ""), line)[:2000]
            command = line.lstrip("@-+").replace("$$", "$")
            if command and not command.startswith("#"):
                lines.append(f"({command}\n)" + " || true" * line.lstrip("@").startswith("-"))
        return lines

    return {name: " && ".join(f"{{ {line}; }}" for line in lines_of(name, 0)) for name in list(rules)[:300]}


SOURCES: dict[str, tuple[tuple[str, ...], Callable[[str], dict[str, str]]]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), (("package.json",), package_scripts)),
    "make": (("GNUmakefile", "Makefile", "makefile"), recipes),
    "just": (("justfile", "Justfile", ".justfile"), recipes),
    "mise": (("mise.toml", ".mise.toml"), mise_tasks),
}


@lru_cache(maxsize=64)
def _parsed(path: str, digest: str, launcher: str) -> dict[str, str]:
    try:
        return SOURCES[launcher][1](text_of(path, MAX_MANIFEST) or "")
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {}


def tasks_in(folder: str, launcher: str) -> dict[str, str] | None:
    """None where the folder has no file for this launcher."""
    for name in SOURCES[launcher][0] if launcher in SOURCES else ():
        if (facts := facts_of(f"{folder}/{name}")).changed:
            return _parsed(f"{folder}/{name}", facts.digest, launcher)
    return None


def find_script(start: str, tree: str, launcher: str, task: str) -> Script | None:
    for folder in upwards(start):
        if (tasks := tasks_in(folder, launcher)) is not None:
            return Script(tasks[task], folder) if tasks.get(task) else None
        if launcher == "make" or folder == tree or not inside(folder, tree):
            break
    return None

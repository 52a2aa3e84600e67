"""Finding the facets that are entries in Claude Code's JSON files: hooks and MCP servers."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import NamedTuple

from supervisor.clients.claude.settings import user_folder
from supervisor.clients.claude.transcript_context import HOOK_COMMAND_LENGTH
from supervisor.clients.facet import Facet
from supervisor.clients.fields import Fields
from supervisor.clients.hook_lines import is_ours
from supervisor.events import UNRESOLVED
from supervisor.files.json_file import JsonFile
from supervisor.files.markdown import Document
from supervisor.files.text import line_number_at
from supervisor.shell.patterns import steps_of
from supervisor.text.errors import UserError
from supervisor.text.redact import excerpt

_ENFORCING_MOMENTS = ("PreToolUse", "PostToolUse", "Stop", "SubagentStop")
_INTERPRETERS = ("bash", "sh", "zsh", "python", "node", "ruby", "perl", "bun", "tsx")
_HOME_TILDE = re.compile(r"(?<![^\s=])~(?=/)")  # The `~` of a `~/` that starts a word or follows a `=`.
_PATH_START = re.compile(r"[\w.]*/")  # `/bin/x`, `./x` or `.claude/x`, but no bare name, option or variable.
_NOT_IN_TOOL_NAME = re.compile(r"[^\w-]")


class _Script(NamedTuple):
    """A file that a hook's command may run."""

    path: str
    always_runs: bool


def read_json(path: str) -> Fields:
    """Read a JSON file. One that is missing or broken reads as empty."""
    try:
        return Fields(JsonFile.read(Path(path)).data)
    except UserError:
        return Fields(None)


def servers_in(path: str, holder: Fields, prefix: str = "") -> Iterator[Facet]:
    """Yield the MCP servers that `holder`, an object in the file at `path`, lists.

    A server's alias is its name as it appears in the names of its tools, where a plugin's servers have a `prefix`.
    """
    for name in holder.child("mcpServers").raw:
        alias = prefix + _NOT_IN_TOOL_NAME.sub("_", name)
        yield Facet(path, "mcp", name, "listed", aliases=(alias,))


def hooks_in(path: str, variables: dict[str, str]) -> Iterator[Facet]:
    """Yield the user's hooks in a file, or one facet with a problem if the file is broken.

    `variables` are those that the client sets for the hooks' commands.
    """
    try:
        file = JsonFile.read(Path(path))
    except UserError as error:
        problem = f"no hook in it runs ({_cause_of(error, path)})"
        yield Facet(path, "hook", os.path.basename(path), "run", problem=problem)
        return

    for moment, hook in _hooks_with_moments(Fields(file.data)):
        command = hook.text("command")
        name = excerpt(command or hook.text("prompt") or hook.text("url"), HOOK_COMMAND_LENGTH)
        if not name or is_ours(hook.raw):
            continue
        always_runs = {_locate(script.path, path): script.always_runs for script in _scripts_of(command, variables)}
        facet = Facet(
            path=path,
            kind="hook",
            name=name,
            delivery="run",
            document=Document(text=command),
            line=_line_of(command, file.saved.text),
            timeout=hook.number("timeout"),
            enforces=moment in _ENFORCING_MOMENTS,
            scripts=tuple(always_runs),
        )
        missing = [script for script in facet.scripts if always_runs[script] and not os.path.exists(script)]
        if missing:
            facet.problem = f"its script {missing[0]} is missing"
        yield facet


def _cause_of(error: UserError, path: str) -> str:
    """Return the first sentence of an error about a file, without the file's name."""
    message = str(error).removeprefix(path).lstrip(",: ")
    return message.partition(". ")[0]


def _hooks_with_moments(settings: Fields) -> Iterator[tuple[str, Fields]]:
    groups_by_moment = settings.child("hooks")
    for moment in groups_by_moment.raw:
        for group in groups_by_moment.children(moment):
            for hook in group.children("hooks"):
                yield moment, hook


def _line_of(command: str, json_text: str) -> int:
    """Return the number of the first line that has the command as a JSON string, or 1 if none has."""
    offset = json_text.find(json.dumps(command, ensure_ascii=False))
    if offset < 0:
        return 1
    return line_number_at(json_text, offset)


def _scripts_of(command: str, variables: dict[str, str]) -> Iterator[_Script]:
    """Yield the files that a hook's command may run, where their paths can be known."""
    home = str(Path.home())
    expanded = _HOME_TILDE.sub(home, Template(command).safe_substitute(variables, HOME=home))
    for step in steps_of(expanded):
        program, *arguments = step.argv
        if program in _INTERPRETERS and arguments:
            program = arguments[0]
        path = os.path.join(variables.get("CLAUDE_PROJECT_DIR", ""), program)
        if _PATH_START.match(program) and path.startswith("/") and UNRESOLVED not in path:
            yield _Script(os.path.normpath(path), always_runs=step.runs == "always")


def _locate(script: str, settings_path: str) -> str:
    """Find a script, which is beside the settings if the harness is not in place yet, as in a dotfiles repository."""
    beside_settings = script.replace(str(user_folder()), os.path.dirname(settings_path), 1)
    if os.path.exists(beside_settings) and not os.path.exists(script):
        return beside_settings
    return script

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

_TOOL_MOMENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest")
# What people take for a moment: `postToolUse`, `PreCommit`, `AfterEdit`. The client gains real ones too often to list.
_IMAGINED_MOMENT = re.compile(r"^[a-z]|^(?:Before|After|On)[A-Z]|(?:Commit|Push|Edit|Write|Save|Bash)$")
# A matcher in the syntax of permissions, `Bash(git commit*)`, or of a condition, `tool == "Bash"`.
_MATCHES_ARGUMENTS = re.compile(r"^(?:(?:Bash|Read|Edit|MultiEdit|Write|Skill)\((?!\.\*\))[^()]+\)\|?)+$| == ")
_LOWER_CASE_TOOLS = re.compile(r"(?:(?:bash|read|edit|write|multiedit|grep|glob|task)\|?)+")


class _Script(NamedTuple):
    """A file that a hook's command may run."""

    path: str
    always_runs: bool
    is_program: bool  # No interpreter is named for it.


class _HookEntry(NamedTuple):
    """A hook as a file of settings has it."""

    moment: str
    group: Fields
    hook: Fields  # The group itself, where the user has left out that level.


def read_json(path: str) -> Fields:
    """Read a JSON file. One that is missing or broken reads as empty."""
    try:
        return Fields(JsonFile.read(Path(path), last_key_wins=True).data)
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
    """Yield the user's hooks in a file, and one facet with a problem if the file is broken.

    `variables` are those that the client sets for the hooks' commands.
    """
    try:
        file = JsonFile.read(Path(path), last_key_wins=True)
    except UserError as error:
        problem = f"no hook in it runs ({_cause_of(error, path)})"
        yield Facet(path, "hook", os.path.basename(path), "run", problem=problem)
        return
    try:
        JsonFile.read(Path(path))
    except UserError as error:
        problem = f"{_cause_of(error, path)}, and the client takes only the last"
        yield Facet(path, "hook", os.path.basename(path), "run", problem=problem)

    for entry in _hook_entries(Fields(file.data)):
        hook = entry.hook
        command = hook.text("command")
        name = excerpt(command or hook.text("prompt") or hook.text("url"), HOOK_COMMAND_LENGTH)
        if not name or is_ours(hook.raw):
            continue
        scripts = {_locate(script.path, path): script for script in _scripts_of(command, variables)}
        facet = Facet(
            path=path,
            kind="hook",
            name=name,
            delivery="run",
            document=Document(text=command),
            line=_line_of(command, file.saved.text),
            timeout=hook.number("timeout"),
            enforces=entry.moment in _ENFORCING_MOMENTS,
            scripts=tuple(scripts),
            programs=tuple(place for place, script in scripts.items() if script.is_program and script.always_runs),
            in_background=hook.flag("async"),
        )
        if status_message := hook.text("statusMessage"):  # Transcripts have this in the place of the command.
            facet.aliases = (excerpt(status_message, HOOK_COMMAND_LENGTH),)
        facet.unreachable, facet.mend = _why_it_never_runs(entry)
        missing = [place for place, script in scripts.items() if script.always_runs and not os.path.exists(place)]
        if missing:
            facet.problem = f"its script {missing[0]} is missing"
        yield facet


def _cause_of(error: UserError, path: str) -> str:
    """Return the first sentence of an error about a file, without the file's name."""
    message = str(error).removeprefix(path).lstrip(",: ")
    return message.partition(". ")[0]


def _hook_entries(settings: Fields) -> Iterator[_HookEntry]:
    groups_by_moment = settings.child("hooks")
    for moment in groups_by_moment.raw:
        for group in groups_by_moment.children(moment):
            for hook in group.children("hooks") or [group]:
                yield _HookEntry(moment, group, hook)


def _why_it_never_runs(entry: _HookEntry) -> tuple[str, str]:
    """Return the reason for which the client passes over a hook in silence, and the mend. Both are "" if it runs."""
    if _IMAGINED_MOMENT.search(entry.moment):
        return f"the client has no event named {entry.moment}", "Use one of its own, such as PreToolUse or Stop."
    if entry.hook is entry.group:
        return 'the client skips a hook that is in no "hooks" list', 'Write {"hooks": [...]} around it.'
    if not entry.hook.text("type"):
        return 'the client skips a hook with no "type"', 'Add "type": "command".'
    matcher = entry.group.text("matcher")
    if entry.moment not in _TOOL_MOMENTS:
        return "", ""
    if _MATCHES_ARGUMENTS.search(matcher):
        return f"no tool's name matches {matcher}", 'Match the name alone, and give the hook an "if" for the rest.'
    if _LOWER_CASE_TOOLS.fullmatch(matcher):
        return f"no tool's name matches {matcher}", "Spell it as the client does, such as Bash."
    return "", ""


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
        is_program = program not in _INTERPRETERS
        if not is_program and arguments:
            program = arguments[0]
        path = os.path.join(variables.get("CLAUDE_PROJECT_DIR", ""), program)
        if _PATH_START.match(program) and path.startswith("/") and UNRESOLVED not in path:
            yield _Script(os.path.normpath(path), always_runs=step.runs == "always", is_program=is_program)


def _locate(script: str, settings_path: str) -> str:
    """Find a script, which is beside the settings if the harness is not in place yet, as in a dotfiles repository."""
    beside_settings = script.replace(str(user_folder()), os.path.dirname(settings_path), 1)
    if os.path.exists(beside_settings) and not os.path.exists(script):
        return beside_settings
    return script

"""The facets that are entries in JSON files: hooks and MCP servers."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template

from supervisor.clients.base import Fields
from supervisor.clients.claude.settings import folder
from supervisor.clients.facet import Facet
from supervisor.clients.hook_lines import is_ours
from supervisor.events import UNRESOLVED
from supervisor.files.json_file import JsonFile
from supervisor.files.markdown import Document
from supervisor.shell.patterns import steps_of
from supervisor.text.errors import UserError
from supervisor.text.redact import excerpt

ENFORCING = ("PreToolUse", "PostToolUse", "Stop", "SubagentStop")
INTERPRETERS = ("bash", "sh", "zsh", "python", "node", "ruby", "perl", "bun", "tsx")


def read_json(path: str) -> Fields:
    try:
        return Fields(JsonFile.read(Path(path)).data)
    except UserError:
        return Fields(None)


def hooks_in(path: str, variables: dict[str, str]) -> Iterator[Facet]:
    try:
        file = JsonFile.read(Path(path))
    except UserError as error:
        cause = str(error).removeprefix(path).lstrip(",: ").partition(". ")[0]
        yield Facet(path, "hook", os.path.basename(path), "run", problem=f"no hook in it runs ({cause})")
        return
    moments, text = Fields(file.data).child("hooks"), (file.content or b"").decode(errors="replace")
    groups = ((moment, group) for moment in moments.raw for group in moments.children(moment))
    for moment, hook in ((moment, hook) for moment, group in groups for hook in group.children("hooks")):
        command = hook.text("command")
        if is_ours(hook.raw) or not (name := excerpt(command or hook.text("prompt") or hook.text("url"), 300)):
            continue
        scripts = {beside(path, script): is_sure for script, is_sure in scripts_of(command, variables)}
        facet = Facet(
            path, "hook", name, "run", Document(text=command), scripts=tuple(scripts), timeout=hook.number("timeout")
        )
        facet.enforces = moment in ENFORCING
        facet.line = text.count("\n", 0, max(text.find(json.dumps(command, ensure_ascii=False)), 0)) + 1
        if missing := [script for script, is_sure in scripts.items() if is_sure and not os.path.exists(script)]:
            facet.problem = f"its script {missing[0]} is missing"
        yield facet


def beside(settings: str, script: str) -> str:
    """A harness that is not in its place yet, as in a dotfiles repository, has its scripts with it."""
    own = script.replace(str(folder()), os.path.dirname(settings), 1)
    return own if os.path.exists(own) and not os.path.exists(script) else script


def scripts_of(command: str, variables: dict[str, str]) -> Iterator[tuple[str, bool]]:
    """The files that a hook may run, where their paths can be known, and whether it is sure to."""
    home = str(Path.home())
    text = re.sub(r"(?<![^\s=])~(?=/)", home, Template(command).safe_substitute(variables, HOME=home))
    for step in steps_of(text):
        program = step.argv[1 if step.argv[0] in INTERPRETERS and step.argv[1:] else 0]
        path = os.path.join(variables.get("CLAUDE_PROJECT_DIR", ""), program)
        if re.match(r"[\w.]*/", program) and path.startswith("/") and UNRESOLVED not in path:
            yield os.path.normpath(path), step.runs == "always"


def servers_in(path: str, holder: Fields, prefix: str = "") -> Iterator[Facet]:
    for name in holder.child("mcpServers").raw:
        yield Facet(path, "mcp", name, "listed", aliases=(prefix + re.sub(r"[^\w-]", "_", name),))

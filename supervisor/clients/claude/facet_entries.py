"""The facets that are entries in JSON files: hooks and MCP servers."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template

from supervisor.clients.base import Fields
from supervisor.clients.claude.settings import is_ours
from supervisor.clients.json_file import JsonFile
from supervisor.document import Document
from supervisor.errors import UserError
from supervisor.events import UNRESOLVED
from supervisor.facet import Facet
from supervisor.redact import excerpt
from supervisor.shell.patterns import steps_of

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
    for hook in (
        hook for moment in moments.raw for group in moments.children(moment) for hook in group.children("hooks")
    ):
        command = hook.text("command")
        if is_ours(hook.raw) or not (name := excerpt(command or hook.text("prompt") or hook.text("url"), 300)):
            continue
        scripts = scripts_of(command, variables)
        facet = Facet(
            path, "hook", name, "run", Document(text=command), scripts=scripts, timeout=hook.number("timeout")
        )
        facet.line = text.count("\n", 0, max(text.find(json.dumps(command, ensure_ascii=False)), 0)) + 1
        if missing := [script for script in scripts if not os.path.exists(script)]:
            facet.problem = f"its script {missing[0]} is missing"
        yield facet


def scripts_of(command: str, variables: dict[str, str]) -> tuple[str, ...]:
    """The files that a hook is sure to run, where their paths can be known."""
    home = str(Path.home())
    text = re.sub(r"(?<!\S)~(?=/)", home, Template(command).safe_substitute(variables, HOME=home))
    steps = (step for step in steps_of(text) if step.runs == "always")
    programs = (step.argv[1 if step.argv[0] in INTERPRETERS and step.argv[1:] else 0] for step in steps)
    project = variables.get("CLAUDE_PROJECT_DIR", "")
    placed = (os.path.join(project, each) if re.match(r"[\w.]*/", each) else "" for each in programs)
    return tuple(os.path.normpath(path) for path in placed if path.startswith("/") and UNRESOLVED not in path)


def servers_in(path: str, holder: Fields, prefix: str = "") -> Iterator[Facet]:
    for name in holder.child("mcpServers").raw:
        yield Facet(path, "mcp", name, "listed", aliases=(prefix + re.sub(r"[^\w-]", "_", name),))

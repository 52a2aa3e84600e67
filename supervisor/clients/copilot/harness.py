"""The instructions and skills that Copilot CLI loads. It takes other clients' from a project, but not from the user."""

from collections.abc import Iterator
from pathlib import Path

from supervisor.clients import facet_files
from supervisor.clients.borrowing import first_instructions, skills_in
from supervisor.clients.facet import Facet

_SUFFIX = ".instructions.md"
_EVERY_FILE = "**"


def facets_for(project: str, user_folder: Path) -> Iterator[Facet]:
    """Yield those of a project, or with "" the user's."""
    own_folder = f"{project}/.github" if project else user_folder
    yield from facet_files.instructions(f"{own_folder}/copilot-instructions.md")
    yield from _rules_in(f"{own_folder}/instructions")
    yield from skills_in(f"{own_folder}/skills", f"{project or Path.home()}/.agents/skills", nested=True)
    if project:
        yield from facet_files.instructions(f"{project}/AGENTS.md")
        yield from facet_files.instructions(f"{project}/CLAUDE.md")
        yield from first_instructions(f"{project}/GEMINI.md")
        yield from facet_files.READERS["rules"](f"{project}/.claude/rules")
        yield from skills_in(f"{project}/.claude/skills", nested=True)


def _rules_in(folder: str) -> Iterator[Facet]:
    """A rule with `applyTo` is only named to the agent, which is to read it before it changes such a file."""
    for facet in facet_files.on_demand("rule", folder):
        if not facet.path.endswith(_SUFFIX):
            continue
        facet.name = facet.name.removesuffix(".instructions")
        facet.delivery = "always"
        scope = facet.document.values("applyTo")
        if scope and _EVERY_FILE not in scope:
            facet.delivery, facet.scope = "scoped", scope
        yield facet

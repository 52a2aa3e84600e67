"""The instructions and skills that Codex loads."""

from collections.abc import Iterator
from pathlib import Path

from supervisor.clients.borrowing import first_instructions, skills_in
from supervisor.clients.facet import Facet


def facets_for(project: str, user_folder: Path) -> Iterator[Facet]:
    """Yield those of a project, or with "" the user's."""
    top = project or user_folder
    own_folder = f"{project}/.codex" if project else user_folder
    yield from first_instructions(f"{top}/AGENTS.override.md", f"{top}/AGENTS.md")
    yield from skills_in(f"{own_folder}/skills", f"{project or Path.home()}/.agents/skills", nested=True)

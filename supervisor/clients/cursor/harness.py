"""The instructions and skills that Cursor loads, going by its documentation."""

from collections.abc import Iterator
from pathlib import Path

from supervisor.clients.borrowing import first_instructions, skills_in
from supervisor.clients.facet import Facet

_OWNERS_OF_SKILLS = (".cursor", ".agents", ".claude", ".codex")


def facets_for(project: str) -> Iterator[Facet]:
    """Yield those of a project, or with "" the user's."""
    if project:
        yield from first_instructions(f"{project}/AGENTS.md")
        yield from first_instructions(f"{project}/CLAUDE.md")
    top = project or Path.home()
    yield from skills_in(*(f"{top}/{owner}/skills" for owner in _OWNERS_OF_SKILLS), nested=True)

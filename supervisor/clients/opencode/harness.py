"""The instructions and skills that OpenCode loads."""

from collections.abc import Iterator
from pathlib import Path

from supervisor.clients.borrowing import first_instructions, skills_in
from supervisor.clients.facet import Facet


def facets_for(project: str, own_folder: Path) -> Iterator[Facet]:
    """Yield those of a project, or with "" the user's. `own_folder` is OpenCode's there."""
    top = project or Path.home()
    if project:
        yield from first_instructions(f"{project}/AGENTS.md", f"{project}/CLAUDE.md")
    else:
        yield from first_instructions(f"{own_folder}/AGENTS.md", f"{top}/.claude/CLAUDE.md")
    for folder in dict.fromkeys([own_folder, Path(top, ".opencode")]):
        yield from skills_in(f"{folder}/skills", f"{folder}/skill", nested=True)
    yield from skills_in(f"{top}/.agents/skills", f"{top}/.claude/skills", nested=True)

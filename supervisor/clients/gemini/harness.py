"""The instructions and skills that Gemini CLI loads."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from supervisor.clients import facet_files
from supervisor.clients.borrowing import skills_in
from supervisor.clients.facet import Facet
from supervisor.clients.fields import Fields
from supervisor.files.json_file import JsonFile
from supervisor.text.errors import UserError

_USUAL_NAME = "GEMINI.md"


def facets_for(project: str, user_folder: Path) -> Iterator[Facet]:
    """Yield those of a project, or with "" the user's."""
    top = project or user_folder.parent
    names = _instruction_names(Path(top, ".gemini")) or _instruction_names(user_folder)
    for name in dict.fromkeys([*names, _USUAL_NAME]):
        yield from facet_files.instructions(f"{project or user_folder}/{name}")
    yield from skills_in(f"{top}/.gemini/skills", f"{top}/.agents/skills", nested=False)


def _instruction_names(folder: Path) -> tuple[str, ...]:
    """The setting `context.fileName`, which is one name or a list. It often has `AGENTS.md`."""
    with contextlib.suppress(UserError):  # `doctor` tells of settings that are broken.
        context = Fields(JsonFile.read(folder / "settings.json", comments=True).data).child("context")
        if name := context.name("fileName"):
            return (name,)
        return context.names("fileName")
    return ()

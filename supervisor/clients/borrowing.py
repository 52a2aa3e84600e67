"""Finding the instructions and skills of a client that also loads them from outside its own folder.

`AGENTS.md` and `.agents/skills` belong to no one client, and some clients read Claude Code's files as well. So one
file may be found for several, and the inventory then lists it once.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from supervisor.clients import facet_files
from supervisor.clients.adapter import Adapter
from supervisor.clients.facet import Facet
from supervisor.text.paths import inside


class Borrowing(Adapter, ABC):
    """An adapter that lists all that its client would load, whether or not the client is on this machine."""

    shows_skills = True  # Whether each use of a skill leaves a trace. If not, no skill that it loads is ever pruned.

    @abstractmethod
    def facets_for(self, project: str) -> Iterator[Facet]:
        """Yield what the client loads in this project only, or with "" what it loads in all."""

    def facets(self, projects: Sequence[str]) -> Iterator[Facet]:
        for project in ("", *projects):
            for facet in self.facets_for(project):
                facet.project = project
                if facet.delivery == "scoped" or (facet.delivery != "always" and not self.shows_skills):
                    facet.unseen_in = (self.name,)
                yield facet

    def facets_at(self, folder: str) -> Iterator[Facet]:
        return (facet for facet in super().facets_at(folder) if inside(facet.imported_by or facet.path, folder))


def first_instructions(*paths: str) -> Iterator[Facet]:
    """Yield the first of these files that is there, for a client to which `@path` in it is mere text."""
    for path in paths:
        if os.path.lexists(path):
            yield next(facet_files.instructions(path))
            return


def skills_in(*folders: str, nested: bool) -> Iterator[Facet]:
    """Yield the skills in these folders. With `nested`, the client also finds those in folders further down."""
    for folder in folders:
        for facet in facet_files.READERS["skills"](folder):
            if facet.path.startswith(f"{folder}/.system/"):  # Codex keeps its built-in skills there.
                continue
            if facet.unreachable == facet_files.NESTED_TOO_DEEP:
                if not nested:  # It is no fault, since it may be there for another client.
                    continue
                facet.unreachable = facet.mend = ""
            if facet.delivery == "scoped":  # Only Claude Code holds a skill back for its `paths`.
                facet.delivery, facet.scope = "listed", ()
            yield facet

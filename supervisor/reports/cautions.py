"""What the user should know before following advice to remove or demote a facet. Each caution is a sentence."""

import os
from collections.abc import Iterable, Iterator

from supervisor.clients import CLIENTS
from supervisor.clients.facet import Facet
from supervisor.files.places import tilde
from supervisor.harness.demotion import NewScope, NewSkill
from supervisor.harness.references import place_of
from supervisor.reports.dependents import Dependents
from supervisor.text.paths import inside
from supervisor.text.wording import listed

_MAX_NAMED_FILES = 3


def on_removing(facet: Facet, dependents: Dependents) -> Iterator[str]:
    mentions = dependents.mentions_of(facet)
    if live := [tilde(mention.path) for mention in mentions if mention.is_live]:
        yield f"Mentioned by {listed(live, _MAX_NAMED_FILES)}: take it out there too."
    if idle := [tilde(mention.path) for mention in mentions if not mention.is_live]:
        yield f"Mentioned by the unused {listed(idle, _MAX_NAMED_FILES)}."
    if facet.plugin:
        yield f"It is part of the plugin {facet.plugin}, which can only be disabled as a whole."
    elif not facet.is_entry:
        yield from on_links(facet.root)
        yield from _on_sharing(facet)
    elif inside(facet.path, facet.project):
        yield from _on_sharing(facet)


def on_demoting(facet: Facet, demotion: NewScope | NewSkill) -> Iterator[str]:
    if isinstance(demotion, NewSkill):
        yield from on_links(facet.root)
        if demotion.is_of_a_copy:
            yield "It is an installed copy, and later edits of its source will not reach the skill."
    else:
        real_file, *sources = demotion.files
        if str(real_file) != facet.path:
            yield f"Through a link, it is really {tilde(real_file)}."
        for source in sources:
            yield f"Its source {tilde(source)} changes with it."
    yield from _on_sharing(facet)


def on_links(path: str) -> Iterator[str]:
    """Say what moving a path really moves, if a link makes that something else than it seems."""
    if place_of(path) != path:
        yield f"Through a linked folder, it is really {tilde(place_of(path))}."
    if os.path.islink(path):
        yield f"Only its link would go, and {tilde(os.path.realpath(path))} stays."


def client_titles(names: Iterable[str]) -> str:
    """Name some clients for a sentence."""
    return listed([CLIENTS[name].title for name in names])


def _on_sharing(facet: Facet) -> Iterator[str]:
    if facet.shared_with:
        yield f"It is shared by {client_titles(facet.clients)}."
    if facet.project:
        yield "Others who work on this project may use it."

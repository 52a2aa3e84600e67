"""Lists the facets of the whole harness: what each client loads, and what our own policy has agents read."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from supervisor.clients import CLIENTS
from supervisor.clients.facet import Delivery, Facet
from supervisor.events import FacetSeen, HarnessSeen
from supervisor.files.markdown import Document
from supervisor.observe import git
from supervisor.observe.world import Disk
from supervisor.policy.models import Policy
from supervisor.text.paths import absolute


def main_tree(folder: str, home: str) -> str:
    """The project that a folder belongs to today. A worktree belongs to the tree that it was made from."""
    tree = Disk(home).tree_of(os.path.realpath(folder)) or folder
    repository = git.repository_of(tree)
    if repository.endswith("/.git"):
        return os.path.dirname(repository)
    return tree


def inventory(projects: Sequence[str], home: str, policy_of: Callable[[str], Policy]) -> list[Facet]:
    """Every facet of the user and of these projects. One that reaches agents in several ways is listed once."""
    facets_by_key: dict[str, Facet] = {}
    for client in CLIENTS.values():
        for facet in client.facets(projects):
            facet.client = client.name
            known = facets_by_key.setdefault(facet.key, facet)
            _merge_loaded_facet(known, facet)
    for project in projects:
        for facet in _required_reads(policy_of(project), project, home):
            known = facets_by_key.setdefault(facet.key, facet)
            _merge_required_read(known, facet)
    return list(facets_by_key.values())


def _merge_loaded_facet(known: Facet, other: Facet) -> None:
    """Widen a known facet, since a client also loads its file as `other`."""
    if known.project != other.project:
        known.project = ""  # Several projects load it.
    if known.client != other.client:
        known.client = ""  # Several clients do.
    if other.delivery == "always":
        known.delivery = "always"


def _merge_required_read(known: Facet, read: Facet) -> None:
    """Give a known facet the delivery of a required read, if agents get the file more often that way."""
    becomes_unconditional = known.delivery == "triggered" and read.delivery == "required"
    if known.delivery == "on-demand" or becomes_unconditional:
        known.delivery = read.delivery
        known.trigger = read.trigger


def _required_reads(policy: Policy, project: str, home: str) -> Iterator[Facet]:
    """A facet for each existing file that a project's policy has agents read."""
    for read in policy.reads:
        delivery: Delivery = "required" if read.always else "triggered"
        for file in read.files:
            path = absolute(file, project, home)
            if not os.path.isfile(path):
                continue
            facet = Facet(
                path=path, kind="knowledge", name=file, delivery=delivery, document=Document.read(path), trigger=read
            )
            if not file.startswith(("/", "~")):
                facet.project = project
            yield facet


def facets_at(folder: str) -> list[Facet]:
    """The facets in a folder. A client's own folder is read as that client reads it, and any other as each would."""
    readers = [client for client in CLIENTS.values() if str(client.folder()) == folder]
    if not readers:
        readers = list(CLIENTS.values())
    facets_by_key = {}
    for client in readers:
        for facet in client.facets_at(folder):
            facets_by_key[facet.key] = facet
    return list(facets_by_key.values())


def snapshot(facets: Iterable[Facet]) -> HarnessSeen:
    """The event that records these facets, for a later report to compare with."""
    in_order = sorted(facets, key=lambda facet: facet.key)
    seen = [FacetSeen(key=facet.key, standing_tokens=facet.standing_tokens) for facet in in_order]
    return HarnessSeen(facets=tuple(seen))

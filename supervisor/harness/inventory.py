"""The whole harness: what each client loads, and what our own policy has agents read."""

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
    return os.path.dirname(repository) if repository.endswith("/.git") else tree


def inventory(projects: Sequence[str], home: str, policy_of: Callable[[str], Policy]) -> list[Facet]:
    found: dict[str, Facet] = {}
    for client in CLIENTS.values():
        for facet in client.facets(projects):
            facet.client = client.name
            if (first := found.setdefault(facet.key, facet)).project != facet.project:
                first.project = ""  # Several projects load it.
            if first.client != client.name:
                first.client = ""
            if facet.delivery == "always":
                first.delivery = "always"
    for project in projects:
        for facet in required_reads(policy_of(project), project, home):
            first = found.setdefault(facet.key, facet)
            if first.delivery == "on-demand" or (first.delivery, facet.delivery) == ("triggered", "required"):
                first.delivery, first.trigger = facet.delivery, facet.trigger
    return list(found.values())


def facets_at(folder: str) -> list[Facet]:
    """A client's own folder is read as that client reads it, and any other as each would."""
    owners = [client for client in CLIENTS.values() if str(client.folder()) == folder]
    found = (facet for client in owners or CLIENTS.values() for facet in client.facets_at(folder))
    return list({facet.key: facet for facet in found}.values())


def required_reads(policy: Policy, project: str, home: str) -> Iterator[Facet]:
    for read in policy.reads:
        for file in read.files:
            if os.path.isfile(path := absolute(file, project, home)):
                owner = "" if file.startswith(("/", "~")) else project
                delivery: Delivery = "required" if read.always else "triggered"
                yield Facet(path, "knowledge", file, delivery, Document.read(path), project=owner, trigger=read)


def snapshot(facets: Iterable[Facet]) -> HarnessSeen:
    seen = (FacetSeen(key=facet.key, standing_tokens=facet.standing_tokens) for facet in facets)
    return HarnessSeen(facets=tuple(sorted(seen, key=lambda each: each.key)))

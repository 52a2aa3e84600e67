"""Finding out what a call would publish, for the gate that is about to judge it."""

from supervisor.events import CommitsSeen, Event
from supervisor.files.places import Places
from supervisor.observe import git
from supervisor.observe.obstacles import look_at
from supervisor.observe.worker import Worker
from supervisor.observe.world import Disk
from supervisor.proof.outgoing import Publisher, describe_outgoing
from supervisor.shell.publishing import Publication


async def look_at_publications(
    worker: Worker, places: Places, publisher: Publisher, publications: tuple[Publication, ...], found: list[Event]
) -> None:
    """Add an event to `found` for each, so that the caller keeps those that came in before its deadline."""
    disk = Disk(publisher.home)
    for publication in publications:
        tree = disk.tree_of(publication.folder)
        if tree and git.is_repository(tree):
            found.append(await look_at(worker, tree, describe_outgoing, tree, publication, publisher, places))
        else:
            found.append(CommitsSeen(step=publication.step))

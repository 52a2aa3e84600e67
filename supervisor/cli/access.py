"""How commands reach the log, and which project they are run in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from supervisor.daemon import control
from supervisor.errors import UserError
from supervisor.events import GLOBAL, Event, Record
from supervisor.observe.policies import Policies
from supervisor.observe.world import Disk
from supervisor.places import Places
from supervisor.state.settings import Settings
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary, find_session


@contextmanager
def settled_log() -> Iterator[LogReader]:
    places = Places.from_environment()
    with control.owner(places) as ask:
        ask("settle", b"")
    with LogReader.open(places.database) as log:
        yield log


def recorded(name: str) -> tuple[SessionSummary, list[Record]]:
    places = Places.from_environment()
    with control.owner(places) as ask, LogReader.open(places.database) as log:
        ask("settle", b"")
        session = find_session(log, name)
        ask("settle", session.id.encode())
        return session, log.records(session.id)


def policies_as_of(log: LogReader) -> Policies:
    """For looking only: it logs nothing."""
    return Policies(Places.from_environment().policy, Settings.after(log.records(GLOBAL)), record=lambda event: None)


def record(event: Event) -> None:
    with control.owner(Places.from_environment()) as ask:
        ask("record", f"{event.kind}\n{event.model_dump_json()}".encode())


def project_of(folder: Path) -> str:
    if not folder.is_dir():
        raise UserError(f"{folder} is no folder. Name one inside the project.")
    path = str(folder.resolve())
    return Disk(str(Path.home().resolve())).tree_of(path) or path

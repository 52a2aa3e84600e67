"""How commands reach the log, and which project they are run in."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from supervisor.daemon import control
from supervisor.events import GLOBAL, Event, Record
from supervisor.files.places import Places, tilde
from supervisor.observe.policies import Policies
from supervisor.observe.world import Disk
from supervisor.state.settings import Settings
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary, find_session, tombstone_of
from supervisor.store.removal import archives_of
from supervisor.text.errors import UserError


@contextmanager
def settled_log() -> Iterator[LogReader]:
    places = Places.from_environment()
    with control.owner(places) as ask:
        ask("settle", b"")
    with LogReader.open(places.database) as log:
        yield log


def chosen_log(store: str | None) -> AbstractContextManager[LogReader]:
    if store is None:
        return settled_log()
    from supervisor.store.team import team_log

    return team_log(store)


def recorded(name: str, store: str | None = None) -> tuple[SessionSummary, list[Record]]:
    places = Places.from_environment()
    if store is not None:
        with chosen_log(store) as team:
            session = find_session(team, name)
            if not (records := team.records(session.id)):
                raise UserError(f"`{session.id}` was archived before its machine first synced. Only its counts came.")
            return session, records
    with control.owner(places) as ask, LogReader.open(places.database) as log:
        ask("settle", b"")
        session = find_session(log, name)
        if tombstone_of(log, session.id) == "archived":
            file = next(iter(archives_of(places.old_sessions, session.id)), "ITS-ARCHIVE")
            raise UserError(f"`{session.id}` is archived. `supervisor import {tilde(file)}` brings it back.")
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

"""How commands read the log and add to it.

The log has one writer: the daemon or, while that is down, the command itself. `control.log_writer` reaches whichever it
is. Before a command reads, it has the writer settle, that is, take in the spool and finish its scans and summaries.

Inside a client's sandbox the writer is out of reach. A command then reads the log as it is stored.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NamedTuple

from supervisor.cli.project import current_project
from supervisor.cli.settling import has_stuck_rows, settle, warn_of_events_out_of_reach
from supervisor.daemon import control
from supervisor.events import GLOBAL, Event, Gap, Record
from supervisor.files.places import Places, tilde
from supervisor.observe.policies import Policies
from supervisor.state.global_state import GlobalState
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary, find_session, latest_session_in, tombstone_of
from supervisor.store.removal import archives_of
from supervisor.text.errors import UserError

_SCAN_TIMEOUT_SECONDS = 3.0
_SCAN_POLL_SECONDS = 0.1


class RecordedSession(NamedTuple):
    """A session with all of its events."""

    summary: SessionSummary
    records: list[Record]


@contextmanager
def settled_log() -> Iterator[LogReader]:
    """Open this machine's log for reading, once it is up to date."""
    places = Places.from_environment()
    with control.log_writer(places) as ask:
        settle(ask)
    warn_of_events_out_of_reach(places)
    with control.open_log(places) as log:
        yield log


def local_or_team_log(store: str | None) -> AbstractContextManager[LogReader]:
    """Open the team's log at the URL `store`, or without one this machine's."""
    if store is None:
        return settled_log()
    from supervisor.store.team import team_log

    return team_log(store)


def session_meant(log: LogReader, name: str | None) -> SessionSummary:
    """Find the session that the user named, or with no name this project's latest."""
    if name is not None:
        return find_session(log, name)
    project = current_project()
    latest = latest_session_in(log, project)
    if latest is None:
        raise UserError(f"The log has no session in {tilde(project)}. Name one. `supervisor sessions` lists them.")
    return latest


def read_session(name: str | None, store: str | None = None) -> RecordedSession:
    """Read the session that `session_meant` finds."""
    if store is None:
        return _read_local_session(name)
    return _read_team_session(name, store)


def _read_local_session(name: str | None) -> RecordedSession:
    places = Places.from_environment()
    with control.log_writer(places) as ask, control.open_log(places) as log:
        settle(ask)
        session = session_meant(log, name)
        if tombstone_of(log, session.id) == "archived":
            archive = next(iter(archives_of(places.old_sessions, session.id)), "ITS-ARCHIVE")
            raise UserError(f"`{session.id}` is archived. `supervisor import {tilde(archive)}` brings it back.")
        ask("settle", session.id.encode())
        if control.is_out_of_reach(places):
            return RecordedSession(session, _unsettled_records(places, log, session.id))
        return RecordedSession(session, log.records(session.id))


def _unsettled_records(places: Places, log: LogReader, session: str) -> list[Record]:
    """Read a session that nobody could be asked to settle. A scan gets a moment to end, and events that wait are a gap.

    The results of `supervisor check` that wait for the daemon are taken over in memory.
    """
    from supervisor.daemon.checks.preview import waiting_takeovers
    from supervisor.reports.replay import SessionOutcome

    is_behind = _is_behind(places, session)  # First, or events that are stored meanwhile would be missed twice.
    deadline = time.monotonic() + _SCAN_TIMEOUT_SECONDS
    records = log.records(session)
    while SessionOutcome.after(records).state.calls.awaiting_scan and time.monotonic() < deadline:
        time.sleep(_SCAN_POLL_SECONDS)
        records = log.records(session)
    records += waiting_takeovers(places, session, records)
    if records and is_behind:
        records.append(records[-1]._replace(event=Gap(cause="some of its events are not in the log yet")))
    return records


def _is_behind(places: Places, session: str) -> bool:
    files = [places.spool, places.draining_spool]
    if has_stuck_rows(places):
        files.append(places.waiting_rows)
    for file in files:
        with suppress(FileNotFoundError):
            if session.encode() in file.read_bytes():
                return True
    return False


def _read_team_session(name: str | None, store: str) -> RecordedSession:
    with local_or_team_log(store) as log:
        session = session_meant(log, name)
        records = log.records(session.id)
        if not records:
            raise UserError(f"`{session.id}` was archived before its machine first synced. Only its counts came.")
        return RecordedSession(session, records)


def read_only_policies(log: LogReader) -> Policies:
    """Return the policies under the log's present trust and pauses. Unlike the daemon's, they log nothing."""
    global_state = GlobalState.after(log.records(GLOBAL))
    return Policies.read_only(Places.from_environment().policy, global_state)


def record_event(event: Event) -> None:
    """Have the log's writer add an event that a command caused, such as a pause."""
    with control.log_writer(Places.from_environment()) as ask:
        ask("record", f"{event.kind}\n{event.model_dump_json()}".encode())

"""Finding the transcripts that `catching_up` has to read. Every report asks, so this loads nothing of the importer."""

from typing import NamedTuple

from supervisor.clients import CLIENTS
from supervisor.clients.history import Transcript
from supervisor.store.hooked_sessions import sessions_last_heard_by_hook
from supervisor.store.log import LogReader


class Unread(NamedTuple):
    """Sessions that nothing was imported into since their last hook, and those of their transcripts that exist."""

    sessions: set[str]
    transcripts: list[Transcript]


def find_unread(log: LogReader, since: float, until: float = float("inf")) -> Unread:
    """Look among the sessions that were last active between two times."""
    sessions = sessions_last_heard_by_hook(log, since, until)
    transcripts: list[Transcript] = []
    if sessions:
        for client in CLIENTS.values():
            transcripts += client.transcripts_of(sessions)
    return Unread(sessions, transcripts)

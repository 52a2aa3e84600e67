"""Debt that passes from one session to the next."""

from supervisor.events.base import Event
from supervisor.events.checks import CheckRan
from supervisor.events.files import FileEdited


class DebtTakenOver(Event):
    """What a session still owed when the user cleared it. It is logged into the next, so that no replay needs both."""

    kind = "debt-taken-over"
    session: str
    edits: tuple[FileEdited, ...]  # One for each file, from its first content to its last.
    failures: tuple[CheckRan, ...] = ()

"""Telling a client that was not used from one whose use the log has missed."""

import contextlib

from supervisor.clients import CLIENTS
from supervisor.reports.usage import Usage


def has_unread_history(usage: Usage, client: str) -> bool:
    """Whether a client has written to its history since the period began, and the log has none of those sessions."""
    if client in usage.clients_in_period:
        return False
    began, _ = usage.period.times
    for file in {file for transcript in CLIENTS[client].transcripts_in([]) for file in transcript.files}:
        with contextlib.suppress(OSError):
            if file.stat().st_mtime >= began:
                return True
    return False

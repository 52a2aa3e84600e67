"""Having the log take in all that has happened, before a command reads it. This loads no SQLAlchemy."""

import os
import time
from contextlib import suppress
from pathlib import Path

from supervisor.cli.output import say
from supervisor.daemon import control
from supervisor.daemon.checks.waiting_files import has_waiting
from supervisor.files.places import Places
from supervisor.observe.files import signature_of
from supervisor.observe.git import enclosing_repository
from supervisor.text.errors import UserError

_SECONDS_TO_STORE_ROWS = 0.5
_LEFT_OUT = "Some events are left out, since they cannot be logged from here."


def settle(ask: control.Ask) -> None:
    """Have the writer take in the spool, and what `supervisor check` has left in this work tree."""
    if tree := _tree_with_waiting_checks():
        with suppress(UserError):  # The writer is out of reach, or of an earlier version.
            ask("collect", os.fsencode(tree))
    ask("settle", b"")


def settle_if_logged(places: Places) -> None:
    """For a command that reads only events, and no summaries. Where there is no log, as in CI, none is made."""
    has_events = has_unstored_events(places)
    if not places.database.exists() and not has_events:
        return
    is_behind = has_events or bool(_tree_with_waiting_checks())
    if control.is_out_of_reach(places):
        if is_behind:
            say(_LEFT_OUT, "doubt", to_stderr=True)
        return
    if not is_behind and not control.status(places):
        return  # To stand in for the daemon would double the command's time, and add nothing.
    with control.log_writer(places) as ask:
        settle(ask)


def warn_of_events_out_of_reach(places: Places) -> None:
    if has_unstored_events(places) and control.is_out_of_reach(places):
        say(_LEFT_OUT, "doubt", to_stderr=True)


def has_unstored_events(places: Places) -> bool:
    return _holds_events(places.spool) or _holds_events(places.draining_spool) or has_stuck_rows(places)


def has_stuck_rows(places: Places) -> bool:
    """Whether rows are kept from the database, as by a kill. Those of a hook that was just answered get a moment."""
    deadline = time.monotonic() + _SECONDS_TO_STORE_ROWS
    while _holds_events(places.waiting_rows):
        if time.monotonic() > deadline:
            return True
        time.sleep(control.POLL_INTERVAL)
    return False


def _tree_with_waiting_checks() -> str | None:
    with suppress(FileNotFoundError):  # The current folder is gone.
        tree = enclosing_repository(os.getcwd())
        if tree and has_waiting(tree):
            return tree
    return None


def _holds_events(file: Path) -> bool:
    signature = signature_of(str(file))
    return signature is not None and signature.size > 0

"""How `supervisor check` gets its result into the log, wherever it runs. `intake` is the other end."""

from collections.abc import Sequence
from pathlib import Path

from pydantic_core import to_json

from supervisor.daemon import control
from supervisor.daemon.checks import waiting_files
from supervisor.events import Record
from supervisor.files.places import Places, tilde
from supervisor.observe.exclusion import is_excluded
from supervisor.observe.policies import Policies
from supervisor.state.global_state import GlobalState
from supervisor.store.check_rows import rows_of_check, sum_up
from supervisor.text.errors import UserError


def store_check(places: Places, session: str, records: Sequence[Record], *, head: str, folder: str) -> None:
    """Store the records of a check's session, unless no check ran or the user keeps this project out of the log.

    `head` is the commit that was checked out when it began, if any, and `folder` is where the command was typed.
    Raises UserError only where the result could be kept nowhere.
    """
    checked = sum_up(records, head=head)
    if not checked.runs or _is_excluded(places, session, folders=(checked.tree, folder)):
        return

    rows = rows_of_check(session, records, checked)
    try:
        with control.log_writer(places) as ask:
            ask("checked", to_json(rows))
    except (UserError, OSError):  # The writer is out of reach, hangs, has a full disk, or is an earlier version.
        try:
            waiting_files.leave(checked.tree, rows)
        except OSError as error:
            raise UserError(
                f"The result is not kept, so no session knows of it. The daemon is out of reach, and no file could be "
                f"left for it ({error}). Run this in a terminal of your own, in {tilde(checked.tree)}."
            ) from None


def _is_excluded(places: Places, session: str, folders: Sequence[str]) -> bool:
    policy = Policies.read_only(places.policy, GlobalState()).user_policy()
    patterns = tuple(policy.log.exclude)
    home = str(Path.home().resolve())
    return any(is_excluded(folder, patterns, home=home, session=session) for folder in folders)

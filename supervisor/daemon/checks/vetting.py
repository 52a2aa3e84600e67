"""What a waiting file must hold to get into the log: one whole check of that very tree, written when it says it was.

That keeps out what is damaged, stale or from elsewhere. It cannot tell that the check really ran: whoever may write the
file may also rewrite the tests. This runs in the worker.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from supervisor.daemon.checks import waiting_files
from supervisor.daemon.checks.waiting_files import MAX_ROWS, WaitingFile
from supervisor.events import DebtTakenOver, Decided, Dismissed, Prompted, Record
from supervisor.events.tree_checks import CheckTakenOver, TreeChecked
from supervisor.pipeline.sessions import Batch
from supervisor.state.session import Session
from supervisor.store.check_rows import rows_of_check, sum_up
from supervisor.store.redaction import Redactor
from supervisor.store.rows import Row, decode
from supervisor.text.errors import UserError
from supervisor.text.paths import inside
from supervisor.text.wording import one_line

# The first two would be shown as the user's, and could waive. The others would be taken for what we did or said.
_NOT_OF_A_CHECK = (Prompted, Dismissed, Decided, CheckTakenOver, DebtTakenOver, TreeChecked)
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}|")
_MAX_SECONDS_TO_WRITE = 900  # From a check's last event to the time of its file. It may have waited for a daemon.
_MAX_SECONDS_TO_RUN = 86400
_MAX_FAULT = 200


class VettedFile(NamedTuple):
    """It has either rows or a fault."""

    file: WaitingFile
    rows: list[Row]
    fault: str = ""


def vet_waiting_files(tree: str) -> list[VettedFile]:
    """Read a work tree's files, the oldest first. They are left in place, so that a kill loses none."""
    vetted = []
    for file in waiting_files.files_of(tree):
        try:
            vetted.append(VettedFile(file, _made_anew(file.session, _rows_in(file), tree)))
        except FileNotFoundError:  # It was just taken in for another session.
            continue
        except Exception as error:  # A fold may raise anything on events that no check has logged.
            vetted.append(VettedFile(file, rows=[], fault=one_line(repr(error), _MAX_FAULT)))
    return vetted


def _rows_in(file: WaitingFile) -> list[Row]:
    content, changed = waiting_files.read(file)
    rows = TypeAdapter(list[Row]).validate_json(content)
    if not 1 < len(rows) <= MAX_ROWS:
        raise UserError(f"it has {len(rows):,} events")
    # No program can set a file's change time, so none that was made elsewhere and unpacked here passes this.
    if not abs(changed - rows[-1].time) <= _MAX_SECONDS_TO_WRITE:
        raise UserError("it was not written when its check ended")
    if not all(-_MAX_SECONDS_TO_WRITE <= changed - row.time <= _MAX_SECONDS_TO_RUN for row in rows):
        raise UserError("its times are not those of one run")
    return rows


def _made_anew(session: str, rows: Sequence[Row], tree: str) -> list[Row]:
    """Keep only the events and their times, and take those through the folds and the redaction once more."""
    *events, summary = (decode(row.kind, row.version, row.body) for row in rows)
    if not isinstance(summary, TreeChecked) or not _COMMIT.fullmatch(summary.head):
        raise UserError("it does not end as a check does")
    if any(isinstance(event, _NOT_OF_A_CHECK) for event in events):
        raise UserError("it holds events that no check logs")
    batch = Batch(session, Session(), Redactor(), first_position=1, time=rows[0].time, origin="live")
    records: list[Record] = []
    for row, event in zip(rows, events, strict=False):
        records.append(Record(len(records) + 1, row.time, "live", batch.fold(event)))

    checked = sum_up(records, head=summary.head)
    places = [*(path for path, _ in checked.contents), *(run.check.tree or tree for run in checked.runs)]
    if checked.tree != tree or not all(inside(place, tree) for place in places):
        raise UserError("it is about another work tree")
    return rows_of_check(session, records, checked)

"""The rows in which the session of a `supervisor check` is stored. That command loads this, so it imports no SQL.

The id of the last row spells the work tree and then the time. `tree_checks` finds a tree's checks by that.
"""

import hashlib
import os
from collections.abc import Iterable, Sequence

from supervisor.events import CheckRan, ContextSeen, CoverageSeen, FileCoverage, FileEdited, Record
from supervisor.events.base import CHECK_SESSION_PREFIX
from supervisor.events.tree_checks import CheckTakenOver, TreeChecked
from supervisor.state.checks import RunId
from supervisor.store.rows import Row, decode, encode


def sum_up(records: Sequence[Record], *, head: str) -> TreeChecked:
    """What the records of a check's session say. It began with the first of them."""
    tree = ""
    contents: dict[str, str] = {}
    runs: dict[RunId, CheckRan] = {}
    coverage: dict[str, FileCoverage] = {}
    for record in records:
        match event := record.event:
            case ContextSeen():
                tree = tree or event.project
            case FileEdited():
                contents.setdefault(event.path, event.after)
            case CheckRan():
                runs[RunId.of(event)] = event
            case CoverageSeen():
                coverage.update((file.path, file) for file in event.files)
    return TreeChecked(
        tree=tree,
        head=head,
        began=records[0].time,
        contents=tuple(contents.items()),
        runs=tuple(run for run in runs.values() if run.verdict),
        coverage=tuple(coverage.values()),
    )


def rows_of_check(session: str, records: Sequence[Record], checked: TreeChecked) -> list[Row]:
    """The rows to store: those of the records, and last the one by which they are found."""
    last = records[-1]
    summary = Record(last.position + 1, last.time, "live", checked)
    row_id = f"{start_of_ids(checked.tree)}{checked.began:018.6f} {session}"
    return [*(encode(session, record) for record in records), encode(session, summary, id=row_id)]


def checks_run_in(rows: Iterable[Row]) -> list[str]:
    """The sessions of those checks that the agents of a session ran themselves, by that session's rows."""
    taken = (decode(row.kind, row.version, row.body) for row in rows if row.kind == CheckTakenOver.kind)
    own = [event.session for event in taken if isinstance(event, CheckTakenOver) and event.call]
    return [session for session in own if session.startswith(CHECK_SESSION_PREFIX)]  # An import may say anything.


def key_of(tree: str) -> str:
    """A short name for a work tree, which is safe in an id and in a file's name."""
    return hashlib.sha256(os.fsencode(tree)).hexdigest()[:16]


def start_of_ids(tree: str) -> str:
    return f"checked {key_of(tree)} "

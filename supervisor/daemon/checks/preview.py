"""What a session will take over from the results that wait in files, for a command that cannot reach the daemon.

In a sandbox, `supervisor check && supervisor verify` ends before any hook has the daemon collect the first's result.
"""

import asyncio
import contextlib
from collections.abc import Sequence
from functools import partial

from supervisor.checking.in_memory import OneSession, SameThread
from supervisor.daemon.checks.vetting import vet_waiting_files
from supervisor.events import Record
from supervisor.events.tree_checks import TreeChecked
from supervisor.files.places import Places
from supervisor.observe.obstacles import Obstructed
from supervisor.pipeline.surveys import Surveys
from supervisor.pipeline.takeover import CheckOffers, trees_of
from supervisor.state.session import Session, fold
from supervisor.store import quick_reads
from supervisor.store.rows import decode


def waiting_takeovers(places: Places, session: str, records: Sequence[Record]) -> list[Record]:
    """The records that would follow a session's own. Nothing is stored, and the files stay for the daemon."""
    state = Session()
    for record in records:
        fold(state, record)
    if state.calls.awaiting_scan:
        return []  # Until its edits are known, nobody can tell which content a check is about.
    store = OneSession(state, partial(quick_reads.checks_that_passed, places.database))
    with contextlib.suppress(Obstructed):  # A run would count as seeing all, so it is better left out.
        asyncio.run(_take_over(store, session))
        return store.records()
    return []


async def _take_over(store: OneSession, session: str) -> None:
    state = store.only_state
    offers = CheckOffers(store, SameThread())
    surveys = Surveys(store, SameThread(), state.context.home)
    for tree in trees_of(state):
        for file, rows, fault in vet_waiting_files(tree):
            if fault or file.session in state.checks.taken_over:
                continue
            checked = decode(rows[-1].kind, rows[-1].version, rows[-1].body)
            assert isinstance(checked, TreeChecked)
            if await offers.offer(session, file.session, checked):
                await surveys.answer_open_questions(session)

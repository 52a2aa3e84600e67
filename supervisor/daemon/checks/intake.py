"""Taking results of `supervisor check` into the log: from the socket, and from the files in which they wait."""

import asyncio
import logging
from collections.abc import Sequence

from pydantic import TypeAdapter

from supervisor.daemon.checks import waiting_files
from supervisor.daemon.checks.vetting import vet_waiting_files
from supervisor.daemon.protocol import InvalidRequest
from supervisor.daemon.retention import Retention
from supervisor.events.base import CHECK_SESSION_PREFIX
from supervisor.events.tree_checks import TreeChecked
from supervisor.observe.exclusion import is_excluded
from supervisor.observe.obstacles import look_at
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.logged_sessions import ROWS_PER_STEP
from supervisor.store.rows import Row, decode
from supervisor.store.tree_checks import count_rows

logger = logging.getLogger(__name__)


class CheckIntake:
    """Stores each check's session whole and once, and tells the sessions in its tree. It is their `Inbox`."""

    def __init__(self, engine: Engine, retention: Retention) -> None:
        self._engine = engine
        self._retention = retention

    async def receive(self, body: bytes) -> None:
        """The body is the rows of one check's session, as JSON."""
        try:
            rows = TypeAdapter(list[Row]).validate_json(body)
            checked = decode(rows[-1].kind, rows[-1].version, rows[-1].body)
        except (ValueError, IndexError):
            raise InvalidRequest("these are not the rows of a check") from None
        session = rows[-1].session
        is_one_check = session.startswith(CHECK_SESSION_PREFIX) and all(row.session == session for row in rows)
        if not is_one_check or not isinstance(checked, TreeChecked):
            raise InvalidRequest("these are not the rows of a check")
        await self._store(checked.tree, rows)

    def has_results(self, tree: str) -> bool:
        return waiting_files.has_waiting(tree)

    async def collect(self, tree: str) -> None:
        for file, rows, fault in await look_at(self._engine.worker, tree, vet_waiting_files, tree):
            if rows:
                await self._store(tree, rows)
            else:
                logger.warning("Dropped %s/%s, which is no check's result: %s", file.folder, file.name, fault)
            waiting_files.remove(file)

    async def _store(self, tree: str, rows: Sequence[Row]) -> None:
        engine = self._engine
        session = rows[0].session
        if is_excluded(tree, tuple(engine.policies.user_policy().log.exclude), home=engine.home, session=session):
            return
        async with self._retention.lending:
            # Some or all may be here already, as when a kill came before its file was deleted. Only the last row
            # makes it a check that sessions find.
            for start in range(count_rows(engine.log, session), len(rows), ROWS_PER_STEP):
                engine.sessions.append_rows(rows[start : start + ROWS_PER_STEP])
                await asyncio.sleep(0)
        engine.scanner.announce_check(tree)

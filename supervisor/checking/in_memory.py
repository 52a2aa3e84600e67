"""What a command uses in place of the daemon's log and worker, to work on one session by itself."""

import time
from collections.abc import Callable, Collection, Sequence

from supervisor.events import Event, FoundCheck, Record
from supervisor.observe.worker import Arguments, Result
from supervisor.pipeline.sessions import Batch, SessionStore
from supervisor.state.session import Session
from supervisor.store.rows import Row, decode


class OneSession(SessionStore):
    """Keeps the state and the rows of a single session."""

    def __init__(self, state: Session, checks_that_passed: Callable[[Collection[str]], list[FoundCheck]]) -> None:
        self.only_state = state
        self.rows: list[Row] = []
        self._checks_that_passed = checks_that_passed

    def records(self, after: int = 0) -> list[Record]:
        """What was logged here, less the first `after` events."""
        return [
            Record(row.position, row.time, row.origin, decode(row.kind, row.version, row.body))
            for row in self.rows[after:]
        ]

    def accepts(self, session: str) -> bool:
        return True

    def loaded_state(self, session: str) -> Session:
        return self.only_state

    def next_position(self) -> int:
        return self.only_state.position + 1

    def commit(self, batch: Batch) -> None:
        self.rows += batch.rows

    def unload(self, session: str) -> None:
        """There is nothing to mend, since the error that leads here ends the command."""

    async def state(self, session: str) -> Session:
        return self.only_state

    async def append_in_steps(self, session: str, events: Sequence[Event]) -> None:
        self.append(session, events, time.time())

    def checks_that_passed(self, roots: Collection[str]) -> list[FoundCheck]:
        return self._checks_that_passed(roots)


class SameThread:
    """A `Worker` for a process that has nothing else to do meanwhile."""

    async def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return function(*args, **kwargs)

    async def close(self) -> None:
        """No job is ever under way."""

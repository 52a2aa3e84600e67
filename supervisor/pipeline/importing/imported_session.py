"""The session store of an import: one session at a time, whose new rows are sent to the log's writer."""

from collections.abc import Callable
from typing import NamedTuple

from supervisor.events import WITHHELD, Prompted
from supervisor.pipeline.sessions import Batch, SessionStore
from supervisor.state.session import Session, fold
from supervisor.store.log import LogReader
from supervisor.store.queries import tombstone_of
from supervisor.store.rows import Row

ROWS_PER_SEND = 100  # A decision in the daemon may have to wait for one append of this many.
ROWS_PER_READ = 1000

# Hands rows to the log's writer, and returns a function that waits until they are stored.
SendRows = Callable[[list[Row]], Callable[[], object]]


class TimeSpan(NamedTuple):
    first: float
    last: float


class _Sent(NamedTuple):
    rows: int
    wait: Callable[[], object]


class ImportedSession(SessionStore):
    """Holds the session that is being imported, and works on while the writer stores its last rows.

    Its positions are provisional: they only keep the order, and the writer gives each row its real one.
    """

    def __init__(self, log: LogReader, send: SendRows) -> None:
        self.id = ""
        self.state = Session()
        self.left_out = False  # It has a tombstone, or has entered an excluded project.
        self.seen_by_hooks: TimeSpan | None = None
        self.has_withheld_prompts = False  # Hooks logged some while the policy kept their text out.
        self.rows_stored = 0  # Of all sessions so far.
        self._log = log
        self._send = send
        self._unsent: list[Row] = []
        self._sent: _Sent | None = None

    def switch_to(self, session: str) -> None:
        """Make this the session at hand, with the state that its rows in the log give."""
        if session == self.id:
            return
        self.flush()
        self.id = session
        self.state = Session()
        self.left_out = tombstone_of(self._log, session) is not None
        self.seen_by_hooks = None
        self.has_withheld_prompts = False
        while records := self._log.records(session, after=self.state.position, limit=ROWS_PER_READ):
            for record in records:
                fold(self.state, record)
                if record.origin != "import":
                    first = self.seen_by_hooks.first if self.seen_by_hooks else record.time
                    self.seen_by_hooks = TimeSpan(first, record.time)
                    if isinstance(record.event, Prompted) and record.event.text == WITHHELD:
                        self.has_withheld_prompts = True

    def accepts(self, session: str) -> bool:
        return not self.left_out

    def loaded_state(self, session: str) -> Session:
        return self.state

    def next_position(self) -> int:
        return self.state.position + 1

    def commit(self, batch: Batch) -> None:
        self._unsent += batch.rows

    def unload(self, session: str) -> None:
        self.id = ""

    def send_if_due(self) -> None:
        """Call this between passages, so that the rows of each are stored together or not at all."""
        if len(self._unsent) >= ROWS_PER_SEND:
            self._send_unsent()

    def flush(self) -> None:
        """Return once every row so far is in the log."""
        self._send_unsent()
        self._wait_for_sent()

    def _send_unsent(self) -> None:
        self._wait_for_sent()
        if self._unsent:
            self._sent = _Sent(rows=len(self._unsent), wait=self._send(self._unsent))
            self._unsent = []

    def _wait_for_sent(self) -> None:
        if self._sent:
            self._sent.wait()
            self.rows_stored += self._sent.rows
            self._sent = None

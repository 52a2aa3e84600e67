"""Noticing what changes, in the log and in the daemon."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from supervisor.files.places import Places
from supervisor.store.log import LogReader
from supervisor.store.quick_reads import has_log


@dataclass(frozen=True)
class Snapshot:
    """All that the board knew at one moment."""

    revision: int = 0
    positions: dict[str, int] = field(default_factory=dict)  # Of the last event, by session.
    needing_user: int = 0
    notices: tuple[str, ...] = ()


class Monitor:
    """Keeps `snapshot` up to date from a thread of its own."""

    def __init__(self, places: Places) -> None:
        self.snapshot = Snapshot()
        self._places = places
        self._stopping = threading.Event()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            yield
        finally:
            self.stop()

    def stop(self) -> None:
        self._stopping.set()

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def _watch(self) -> None:
        while not self._stopping.wait(0.2):
            if has_log(self._places.database):
                with LogReader.open(self._places.database) as log:
                    last = log.last_position()
                    if last != self.snapshot.revision:
                        rows = log.rows_after(max(self.snapshot.revision, last - 1000), 1000)
                        self.snapshot = Snapshot(last, {row.session: row.position for row in rows})

"""Keeping the board's snapshot up to date. However many pages are open, the log is followed only here."""

import contextlib
import dataclasses
import logging
import threading
import time
from collections.abc import Iterator

from supervisor.files.places import Places
from supervisor.ui.daemon_watch import DaemonWatch
from supervisor.ui.log_watch import LogWatch
from supervisor.ui.snapshot import Alert, DaemonView, LogView, Snapshot

# In seconds.
_BETWEEN_LOOKS_AT_LOG = 0.15
_BETWEEN_LOOKS_AT_DAEMON = 0.3
_AFTER_A_FAULT = 5.0
_TO_SAVE = 2.0

logger = logging.getLogger(__name__)


class Monitor:
    """The log and the daemon have a thread each, so that a daemon that hangs holds up nothing else."""

    def __init__(self, places: Places) -> None:
        self.snapshot = Snapshot()
        self._places = places
        self._publishing = threading.Lock()
        self._has_looked = threading.Event()
        self._stopping = threading.Event()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """The block begins once the live sessions are known, so that no page shows an empty board by mistake."""
        log_thread = threading.Thread(target=self._follow_log, daemon=True)
        log_thread.start()
        threading.Thread(target=self._follow_daemon, daemon=True).start()
        try:
            self._has_looked.wait()
            yield
        finally:
            self.stop()
            log_thread.join(_TO_SAVE)

    def stop(self) -> None:
        self._stopping.set()

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def _follow_log(self) -> None:
        while not self.is_stopping:
            try:
                with contextlib.closing(LogWatch(self._places)) as watch:
                    while not self.is_stopping:
                        self._publish(log=watch.look())
                        self._has_looked.set()
                        self._stopping.wait(_BETWEEN_LOOKS_AT_LOG)
            except Exception as error:
                self._publish(log=LogView(is_readable=False, alerts=(_report_fault("the log", error),)))
                self._has_looked.set()
                self._stopping.wait(_AFTER_A_FAULT)

    def _follow_daemon(self) -> None:
        watch = DaemonWatch(self._places)
        while not self.is_stopping:
            try:
                self._publish(daemon=watch.look())
                self._stopping.wait(_BETWEEN_LOOKS_AT_DAEMON)
            except Exception as error:
                self._publish(daemon=DaemonView(is_answering=False, alerts=(_report_fault("the daemon", error),)))
                self._stopping.wait(_AFTER_A_FAULT)

    def _publish(self, *, log: LogView | None = None, daemon: DaemonView | None = None) -> None:
        with self._publishing:
            present = self.snapshot
            next_one = dataclasses.replace(present, log=log or present.log, daemon=daemon or present.daemon)
            if next_one != present:
                # By the clock, so that a page from an earlier run of the board is never taken for up to date.
                self.snapshot = dataclasses.replace(next_one, revision=str(time.time_ns()))


def _report_fault(subject: str, error: Exception) -> Alert:
    """A thread that ended silently would leave a board that looks live and is not."""
    if not isinstance(error, OSError):
        logger.exception("This is a bug of ours.")
    return Alert(f"The board cannot follow {subject}.", f"It keeps trying. The cause is: {error}", "bad")

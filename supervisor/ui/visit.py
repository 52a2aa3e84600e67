"""What a page has to work with: the log to read, the daemon to ask, and the frame to be shown in."""

import contextlib
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import HTMLResponse

from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.store.guest import GuestReader
from supervisor.store.log import Log, LogReader
from supervisor.store.quick_reads import has_log
from supervisor.store.read_only import open_without_writer
from supervisor.text.errors import UserError
from supervisor.ui.monitor import Monitor
from supervisor.ui.rendering import TEMPLATES
from supervisor.ui.snapshot import Snapshot

_DAEMON_TIMEOUT_SECONDS = 35.0  # A little more than the daemon waits for its scans.


@dataclass(frozen=True)
class Visit:
    """The board, for one request. Its methods block, so a page is a plain function, which runs in a thread."""

    places: Places
    monitor: Monitor
    snapshot: Snapshot  # From before the page reads the log, so that whatever comes later makes the page stale.

    def open_log(self) -> LogReader:
        """Open the log to read events. Its summary tables may lag behind them. One that does not exist is empty."""
        if not has_log(self.places.database):
            return Log.open(None)
        return GuestReader.open(self.places.database)

    def open_settled_log(self) -> LogReader:
        """Open the log with every event counted in its summary tables."""
        if self.snapshot.daemon.is_answering:
            with contextlib.suppress(UserError):
                self.ask("settle", b"")
                return self.open_log()
        return open_without_writer(self.places.database)

    def ask(self, operation: str, body: bytes) -> bytes:
        """Ask the daemon. Unlike a command, the board never stands in for it. Raises UserError."""
        try:
            return control.ask(self.places, operation, body, _DAEMON_TIMEOUT_SECONDS)
        except control.DaemonDown:
            raise UserError("The daemon is not running. Run `supervisor start`, and try again.") from None

    def render(self, template: str, *, status: int = 200, **values: object) -> HTMLResponse:
        """Fill a template that extends `base.html`."""
        text = TEMPLATES.get_template(template).render(snapshot=self.snapshot, **values)
        return HTMLResponse(text, status)


def visit_of(request: Request) -> Visit:
    monitor: Monitor = request.app.state.monitor
    return Visit(request.app.state.places, monitor, monitor.snapshot)

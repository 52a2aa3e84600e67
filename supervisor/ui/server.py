"""Listening on loopback, and serving the board until the user ends it."""

import contextlib
import errno
import os
import signal
import socket
import sys
from types import FrameType

import uvicorn

from supervisor.files.places import Places
from supervisor.text.errors import UserError
from supervisor.ui.access import LOOPBACK, Access
from supervisor.ui.app import create_app
from supervisor.ui.monitor import Monitor

USUAL_PORT = 7341

_ANY_FREE_PORT = 0
_SHUTDOWN_SECONDS = 2  # For a page that is being made.
_SWITCH_INTERVAL = 0.0005  # Seconds that a page waits, after each system call, for a thread that makes a report.


def listen(port: int | None) -> socket.socket:
    """Listen on this port. Without one, take the usual port, so that an open tab finds the next run, or else any."""
    if port is None:
        with contextlib.suppress(OSError):
            return socket.create_server((LOOPBACK, USUAL_PORT))
        port = _ANY_FREE_PORT
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "it is in use"
        if error.errno != errno.EADDRINUSE:
            cause = os.strerror(error.errno or 0).lower()
        raise UserError(f"Cannot listen on port {port}: {cause}. Leave out --port, and a free one is taken.") from None


def serve(places: Places, listener: socket.socket, access: Access) -> None:
    """Serve until a signal comes. Raises KeyboardInterrupt after Ctrl-C or SIGTERM, once everything has ended."""
    # uvicorn raises the signal again when it is done. By default that would end us before the monitor has saved.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    monitor = Monitor(places)
    with monitor.running():
        config = uvicorn.Config(
            create_app(places, monitor, access),
            access_log=False,  # It would show the token.
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        _Server(config, monitor).run([listener])


class _Server(uvicorn.Server):
    """uvicorn waits for each response to end before it does, and a stream ends only with the monitor."""

    def __init__(self, config: uvicorn.Config, monitor: Monitor) -> None:
        super().__init__(config)
        self._monitor = monitor

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._monitor.stop()
        super().handle_exit(sig, frame)

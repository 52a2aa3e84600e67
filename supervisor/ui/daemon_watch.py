"""Finding out how the daemon fares, without starting it and without taking much of its time."""

import contextlib
import os
import time
from collections.abc import Iterator

from supervisor.daemon import control
from supervisor.daemon.lock import named_pid
from supervisor.daemon.protocol import DaemonStatus
from supervisor.events import Paused
from supervisor.files.places import Places, tilde
from supervisor.text.errors import UserError
from supervisor.ui.snapshot import Alert, DaemonView

_SECONDS_BETWEEN_QUESTIONS = 3.0
_STALE = "Sessions are shown as they last were."


class DaemonWatch:
    """A daemon's end or start shows at once, by its pid. What only it can tell is asked every few seconds."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._answered_as: int | None = None  # The pid for which `_view` holds.
        self._next_question = 0.0
        self._view = DaemonView()

    def look(self) -> DaemonView:
        # To connect would have systemd start a daemon, and to try the lock could make a shim lose its race for it.
        pid = _living_daemon(self._places)
        if pid is None:
            return self._down()
        if pid != self._answered_as or time.monotonic() >= self._next_question:
            self._answered_as = None
            self._view = self._ask()
            if self._view.is_answering:
                self._answered_as = pid
            self._next_question = time.monotonic() + _SECONDS_BETWEEN_QUESTIONS
        return self._view

    def _ask(self) -> DaemonView:
        try:
            status = control.ask_status(self._places, control.STATUS_TIMEOUT)
        except control.DaemonDown:
            if self._places.starting.exists():
                return _not_answering(Alert("The daemon is starting.", _STALE, "quiet"))
            return self._down()
        except control.DaemonSilent:
            advice = f"{_STALE} Run `supervisor stop`, and then `supervisor start`."
            return _not_answering(Alert("The daemon does not answer.", advice, "bad"))
        except UserError as error:
            return _not_answering(Alert("The daemon cannot be asked.", str(error)))
        return DaemonView(alerts=tuple(_alerts_of(status)))

    def _down(self) -> DaemonView:
        if self._places.stopped.exists():
            headline = "The daemon is stopped, so no agent is being checked."
            return _not_answering(Alert(headline, f"{_STALE} Run `supervisor start`.", "bad"))
        return _not_answering(
            Alert("The daemon is not running.", "The next hook starts it, or run `supervisor start`.")
        )


def _living_daemon(places: Places) -> int | None:
    with contextlib.suppress(OSError, OverflowError):
        pid = named_pid(places)
        if pid and pid > 0:
            os.kill(pid, 0)  # This sends nothing.
            return pid
    return None


def _not_answering(alert: Alert) -> DaemonView:
    return DaemonView(is_answering=False, alerts=(alert,))


def _alerts_of(status: DaemonStatus) -> Iterator[Alert]:
    if status.problem:
        yield Alert("Your policy has a fault.", tilde(status.problem), "bad")
    for fields in status.pauses:
        yield _pause_alert(Paused(**fields))


def _pause_alert(pause: Paused) -> Alert:
    headline = "All gates are paused"
    if pause.gate != "*":
        headline = f"`{pause.gate}` is paused"
    if pause.project:
        headline += f" in {tilde(pause.project)}"
    if pause.until:
        headline += time.strftime(" until %a %H:%M", time.localtime(pause.until))
    return Alert(f"{headline}.", "A paused gate only watches. `supervisor resume` ends the pause.")

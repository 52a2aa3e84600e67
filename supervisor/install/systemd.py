"""Running the daemon as a service of systemd."""

import shlex
import sys
from pathlib import Path

from supervisor.files.places import SERVICE_NAME, Places, xdg_config_home
from supervisor.install.units import InstalledService, daemon_environment, fill_template, run_or_raise, try_to_run

_MAX_SOCKET_PATH_BYTES = 107  # What the address of a Unix socket can hold.
_STOP_TIMEOUT_SECONDS = 5  # The manager goes on stopping it after that, and our caller kills a daemon that hangs.


class Systemd:
    """The user's own instance of systemd, on Linux. It also holds the socket, unless that path is too long."""

    title = "systemd"

    def __init__(self, places: Places) -> None:
        self.probe_command: tuple[str, ...] = ("systemctl", "--user", "show-environment")
        self._socket = places.socket
        self._folder = _systemd_folder()
        self._socket_unit = ""
        self._unit_names = [f"{SERVICE_NAME}.service"]
        if len(bytes(places.socket)) <= _MAX_SOCKET_PATH_BYTES:
            self._socket_unit = f"{SERVICE_NAME}.socket"
            self._unit_names.insert(0, self._socket_unit)

    def units(self) -> dict[Path, bytes]:
        assignments = [_systemd_quote(f"{name}={value}") for name, value in daemon_environment().items()]
        values = {
            "python": _systemd_quote(sys.executable),
            "environment": " ".join(assignments),
            "socket": _escape_specifiers(str(self._socket)),
            "socket_unit": self._socket_unit,
        }
        return {self._folder / name: fill_template(name, values) for name in self._unit_names}

    def installed(self) -> InstalledService | None:
        try:
            lines = (self._folder / f"{SERVICE_NAME}.service").read_text().splitlines()
            python, *_ = _systemd_words(lines, "ExecStart")
            return InstalledService(python, dict(word.split("=", 1) for word in _systemd_words(lines, "Environment")))
        except (OSError, ValueError):
            return None

    def enable(self) -> None:
        run_or_raise("systemctl", "--user", "daemon-reload")
        run_or_raise("systemctl", "--user", "enable", *self._unit_names)
        self.start()

    def disable(self) -> None:
        try_to_run("systemctl", "--user", "disable", *self._unit_names)
        self.stop()

    def forget(self) -> None:
        try_to_run("systemctl", "--user", "reset-failed", *self._unit_names)
        try_to_run("systemctl", "--user", "daemon-reload")

    def start(self) -> None:
        # Else systemd refuses a unit that has been started five times in the last ten seconds.
        try_to_run("systemctl", "--user", "reset-failed", *self._unit_names)
        run_or_raise("systemctl", "--user", "start", *self._unit_names)

    def stop(self) -> None:
        try_to_run("systemctl", "--user", "stop", *self._unit_names, timeout=_STOP_TIMEOUT_SECONDS)


def _systemd_folder() -> Path:
    """The folder of the user's units. Ours stay in the usual one if a shell has set `XDG_CONFIG_HOME` since."""
    usual = xdg_config_home({}) / "systemd/user"
    chosen = xdg_config_home() / "systemd/user"
    service = f"{SERVICE_NAME}.service"
    if (usual / service).exists() and not (chosen / service).exists():
        return usual
    return chosen


def _systemd_words(lines: list[str], key: str) -> list[str]:
    """The words that a unit's lines give a key. This undoes `_systemd_quote`."""
    words = []
    for line in lines:
        name, _, value = line.partition("=")
        if name.strip() == key:
            words += shlex.split(value.replace("%%", "%"))
    return words


def _systemd_quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{_escape_specifiers(escaped)}"'


def _escape_specifiers(text: str) -> str:
    """Keep systemd from expanding what looks like one of its specifiers, such as `%h`."""
    return text.replace("%", "%%")

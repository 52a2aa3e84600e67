"""Has launchd or systemd run the daemon as a service. With neither, the shim starts the daemon when it is needed."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from string import Template
from typing import Protocol
from xml.sax.saxutils import escape

from supervisor.files.places import Places, bundled, xdg_config_home
from supervisor.files.text import read_text
from supervisor.text.errors import UserError

_SERVICE_NAME = "session-supervisor"
_OWN_FOLDER_VARIABLES = ("SUPERVISOR_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")

_MAX_SOCKET_PATH_BYTES = 107  # What the address of a Unix socket can hold.
_TRY_TIMEOUT_SECONDS = 30
_REQUIRED_TIMEOUT_SECONDS = 60
_BOOTSTRAP_TRIES = 10
_BOOTSTRAP_PAUSE_SECONDS = 0.3


class ServiceManager(Protocol):
    """The system's own way to keep a user's daemon running."""

    title: str
    probe_command: tuple[str, ...]  # It succeeds if the manager runs for this user.

    def units(self) -> dict[Path, bytes]:
        """The files that define our service, with the content that they should have."""

    def enable(self) -> None:
        """Start the service, now and at each login. Its units must be in place. Raises UserError."""

    def disable(self) -> None:
        """Stop the service and unregister it, if that can be done."""

    def start(self) -> None:
        """Start the service. Raises UserError."""

    def stop(self) -> None:
        """Stop the service, if it is running."""


class Systemd:
    """The user's own instance of systemd, on Linux. It also holds the socket, unless that path is too long."""

    title = "systemd"

    def __init__(self, places: Places) -> None:
        self.probe_command: tuple[str, ...] = ("systemctl", "--user", "show-environment")
        self._socket = places.socket
        self._folder = xdg_config_home() / "systemd/user"
        self._socket_unit = ""
        self._unit_names = [f"{_SERVICE_NAME}.service"]
        if len(bytes(places.socket)) <= _MAX_SOCKET_PATH_BYTES:
            self._socket_unit = f"{_SERVICE_NAME}.socket"
            self._unit_names.insert(0, self._socket_unit)

    def units(self) -> dict[Path, bytes]:
        assignments = [_systemd_quote(f"{name}={value}") for name, value in _daemon_environment().items()]
        values = {
            "python": _systemd_quote(sys.executable),
            "environment": " ".join(assignments),
            "socket": _escape_specifiers(str(self._socket)),
            "socket_unit": self._socket_unit,
        }
        return {self._folder / name: _fill_template(name, values) for name in self._unit_names}

    def enable(self) -> None:
        _run_or_raise("systemctl", "--user", "daemon-reload")
        _run_or_raise("systemctl", "--user", "enable", "--now", *self._unit_names)

    def disable(self) -> None:
        _try_to_run("systemctl", "--user", "disable", "--now", *self._unit_names)

    def start(self) -> None:
        _run_or_raise("systemctl", "--user", "start", *self._unit_names)

    def stop(self) -> None:
        _try_to_run("systemctl", "--user", "stop", *self._unit_names)


def _systemd_quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{_escape_specifiers(escaped)}"'


def _escape_specifiers(text: str) -> str:
    """Keep systemd from expanding what looks like one of its specifiers, such as `%h`."""
    return text.replace("%", "%%")


class Launchd:
    """launchd, on macOS, which runs the daemon as a launch agent of the user's login session."""

    title = "launchd"

    def __init__(self, places: Places) -> None:
        self._plist = Path.home() / f"Library/LaunchAgents/{_SERVICE_NAME}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._service = f"{self._domain}/{_SERVICE_NAME}"
        self.probe_command: tuple[str, ...] = ("launchctl", "print", self._domain)

    def units(self) -> dict[Path, bytes]:
        entries = [
            f"<key>{name}</key><string>{escape(value)}</string>" for name, value in _daemon_environment().items()
        ]
        values = {"python": escape(sys.executable), "environment": "".join(entries)}
        return {self._plist: _fill_template(self._plist.name, values)}

    def enable(self) -> None:
        self.disable()
        bootstrap = ("launchctl", "bootstrap", self._domain, str(self._plist))
        for _ in range(_BOOTSTRAP_TRIES):  # Right after a bootout it fails with error 5.
            if _try_to_run(*bootstrap):
                return
            time.sleep(_BOOTSTRAP_PAUSE_SECONDS)
        _run_or_raise(*bootstrap)

    def disable(self) -> None:
        _try_to_run("launchctl", "bootout", self._service)

    def start(self) -> None:
        if not _try_to_run("launchctl", "kickstart", self._service):
            self.enable()

    def stop(self) -> None:
        self.disable()


def all_managers(places: Places) -> list[ServiceManager]:
    """Every manager that we support, whether this system has it or not."""
    return [Launchd(places), Systemd(places)]


def available_manager(places: Places) -> ServiceManager | None:
    """The manager that runs on this system, if any."""
    for manager in all_managers(places):
        program = manager.probe_command[0]
        if shutil.which(program) and _try_to_run(*manager.probe_command):
            return manager
    return None


def manager_in_charge(places: Places) -> ServiceManager | None:
    """The running manager whose units start this very supervisor, and not one with another home or Python."""
    for manager in all_managers(places):
        if _has_our_units(manager):
            if _try_to_run(*manager.probe_command):
                return manager
            return None
    return None


def _has_our_units(manager: ServiceManager) -> bool:
    return all(path.exists() and path.read_bytes() == content for path, content in manager.units().items())


def _daemon_environment() -> dict[str, str]:
    """The variables that move our folders and the clients'. A service inherits none, so its unit must set them."""
    from supervisor.clients import folder_variables  # It is slow to load, and `start` and `stop` seldom need it.

    names = [*_OWN_FOLDER_VARIABLES, *folder_variables()]
    return {name: os.path.abspath(os.environ[name]) for name in names if os.environ.get(name)}


def _fill_template(name: str, values: dict[str, str]) -> bytes:
    template = Template(read_text(bundled("launchagents") / name))
    return template.substitute(values).encode()


def _try_to_run(*command: str) -> bool:
    """Run a command that may fail, and return whether it succeeded."""
    try:
        result = subprocess.run(command, capture_output=True, timeout=_TRY_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return result.returncode == 0


def _run_or_raise(*command: str) -> None:
    result = subprocess.run(command, capture_output=True, text=True, timeout=_REQUIRED_TIMEOUT_SECONDS)
    if result.returncode != 0:
        cause = result.stderr.strip()
        raise UserError(f"`{' '.join(command)}` failed: {cause}. `install --no-service` does without it.")

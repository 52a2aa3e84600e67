"""launchd and systemd. With neither, the shim starts the daemon when it is needed."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Protocol
from xml.sax.saxutils import escape

from supervisor.files.places import Places, bundled
from supervisor.text.errors import UserError

PASSED_ON = (
    "SUPERVISOR_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "PI_CODING_AGENT_DIR",
)
MAX_SOCKET_PATH = 107
NAME = "session-supervisor"


class Manager(Protocol):
    title: str

    def units(self) -> dict[Path, bytes]: ...

    def enable(self) -> None: ...

    def disable(self) -> None: ...

    def start(self) -> None: ...

    def stop(self) -> None: ...


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def insist(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    if done.returncode:
        raise UserError(f"`{' '.join(command)}` failed: {done.stderr.strip()}. `install --no-service` does without it.")


def settings() -> dict[str, str]:
    return {name: os.path.abspath(os.environ[name]) for name in PASSED_ON if os.environ.get(name)}


def filled(template: str, **values: str) -> bytes:
    return Template((bundled("launchagents") / template).read_text()).substitute(values).encode()


class Systemd:
    title = "systemd"

    def __init__(self, places: Places) -> None:
        self.places = places
        self.folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
        activated = len(bytes(places.socket)) <= MAX_SOCKET_PATH
        self.names = [f"{NAME}.socket"] * activated + [f"{NAME}.service"]

    def units(self) -> dict[Path, bytes]:
        def quoted(text: str) -> str:
            return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

        values = {
            "python": quoted(sys.executable),
            "environment": " ".join(quoted(f"{name}={value}") for name, value in settings().items()),
            "socket": str(self.places.socket).replace("%", "%%"),
            "socket_unit": " ".join(self.names[:-1]),
        }
        return {self.folder / name: filled(name, **values) for name in self.names}

    def enable(self) -> None:
        insist("systemctl", "--user", "daemon-reload")
        insist("systemctl", "--user", "enable", "--now", *self.names)

    def disable(self) -> None:
        succeeds("systemctl", "--user", "disable", "--now", *self.names)

    def start(self) -> None:
        insist("systemctl", "--user", "start", *self.names)

    def stop(self) -> None:
        succeeds("systemctl", "--user", "stop", *self.names)


class Launchd:
    title = "launchd"

    def __init__(self, places: Places) -> None:
        self.plist = Path.home() / f"Library/LaunchAgents/{NAME}.plist"
        self.domain = f"gui/{os.getuid()}"

    def units(self) -> dict[Path, bytes]:
        pairs = (f"<key>{name}</key><string>{escape(value)}</string>" for name, value in settings().items())
        return {self.plist: filled(self.plist.name, python=escape(sys.executable), environment="".join(pairs))}

    def enable(self) -> None:
        self.disable()
        bootstrap = ("launchctl", "bootstrap", self.domain, str(self.plist))
        for _ in range(10):  # Right after a bootout it fails with error 5.
            if succeeds(*bootstrap):
                return
            time.sleep(0.3)
        insist(*bootstrap)

    def disable(self) -> None:
        succeeds("launchctl", "bootout", f"{self.domain}/{NAME}")

    def start(self) -> None:
        if not succeeds("launchctl", "kickstart", f"{self.domain}/{NAME}"):
            self.enable()

    def stop(self) -> None:
        self.disable()


MANAGERS: dict[Callable[[Places], Manager], tuple[str, ...]] = {
    Launchd: ("launchctl", "print", f"gui/{os.getuid()}"),
    Systemd: ("systemctl", "--user", "show-environment"),
}


def available(places: Places) -> Manager | None:
    return next((kind(places) for kind, test in MANAGERS.items() if shutil.which(test[0]) and succeeds(*test)), None)


def in_charge(places: Places) -> Manager | None:
    """The manager whose units run this very supervisor, and not one with another home."""
    for kind, test in MANAGERS.items():
        manager = kind(places)
        if all(path.exists() and path.read_bytes() == unit for path, unit in manager.units().items()):
            return manager if succeeds(*test) else None
    return None

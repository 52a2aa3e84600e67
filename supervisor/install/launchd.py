"""Running the daemon as a launch agent."""

import os
import plistlib
import sys
import time
from pathlib import Path
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape

from supervisor.files.places import SERVICE_NAME, Places
from supervisor.install.units import InstalledService, daemon_environment, fill_template, run_or_raise, try_to_run

_BOOTSTRAP_TRIES = 10
_BOOTSTRAP_PAUSE_SECONDS = 0.3


class Launchd:
    """launchd, on macOS, which runs the daemon as a launch agent of the user's login session."""

    title = "launchd"

    def __init__(self, places: Places) -> None:
        self._plist = Path.home() / f"Library/LaunchAgents/{SERVICE_NAME}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._service = f"{self._domain}/{SERVICE_NAME}"
        self.probe_command: tuple[str, ...] = ("launchctl", "print", self._domain)

    def units(self) -> dict[Path, bytes]:
        entries = [f"<key>{name}</key><string>{escape(value)}</string>" for name, value in daemon_environment().items()]
        values = {"python": escape(sys.executable), "environment": "".join(entries)}
        return {self._plist: fill_template(self._plist.name, values)}

    def installed(self) -> InstalledService | None:
        try:
            job = plistlib.loads(self._plist.read_bytes())
            return InstalledService(job["ProgramArguments"][0], job.get("EnvironmentVariables", {}))
        except (OSError, ValueError, LookupError, ExpatError):
            return None

    def enable(self) -> None:
        self.disable()
        bootstrap = ("launchctl", "bootstrap", self._domain, str(self._plist))
        for _ in range(_BOOTSTRAP_TRIES):  # Right after a bootout it fails with error 5.
            if try_to_run(*bootstrap):
                return
            time.sleep(_BOOTSTRAP_PAUSE_SECONDS)
        run_or_raise(*bootstrap)

    def disable(self) -> None:
        try_to_run("launchctl", "bootout", self._service)

    def forget(self) -> None:
        """launchd keeps nothing of a job that was booted out."""

    def start(self) -> None:
        if not try_to_run("launchctl", "kickstart", self._service):
            self.enable()

    def stop(self) -> None:
        self.disable()

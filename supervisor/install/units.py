"""What launchd and systemd have in common: filling in a unit, what one has them run, and calling their programs."""

import os
import subprocess
import sys
from pathlib import Path
from string import Template
from typing import NamedTuple

from supervisor.files.places import Places, bundled
from supervisor.files.text import read_text
from supervisor.text.errors import UserError

_OWN_FOLDER_VARIABLES = ("SUPERVISOR_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_TRY_TIMEOUT_SECONDS = 30
_REQUIRED_TIMEOUT_SECONDS = 60


class InstalledService(NamedTuple):
    """What the units on disk have the manager run."""

    python: str
    environment: dict[str, str]

    def serves(self, places: Places) -> bool:
        """Whether its daemon has this lock and this log. No client's folder bears on that."""
        own_state = Places.from_environment(self.environment).state
        return os.path.realpath(own_state) == os.path.realpath(places.state)

    def runs_this_program(self) -> bool:
        # One environment has several names for its Python, and all of them link to one that others share.
        return Path(self.python).parent.resolve() == Path(sys.executable).parent.resolve()


def daemon_environment() -> dict[str, str]:
    """The variables that move our folders and the clients'. A service inherits none, so its unit must set them."""
    from supervisor.clients import folder_variables  # It is slow to load, and `start` and `stop` seldom need it.

    names = [*_OWN_FOLDER_VARIABLES, *folder_variables()]
    return {name: os.path.abspath(os.environ[name]) for name in names if os.environ.get(name)}


def fill_template(name: str, values: dict[str, str]) -> bytes:
    template = Template(read_text(bundled("launchagents") / name))
    return template.substitute(values).encode()


def try_to_run(*command: str, timeout: float = _TRY_TIMEOUT_SECONDS) -> bool:
    """Run a command that may fail, and return whether it succeeded."""
    try:
        result = subprocess.run(command, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return result.returncode == 0


def run_or_raise(*command: str) -> None:
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=_REQUIRED_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise UserError(f"`{' '.join(command)}` does not end. `install --no-service` does without it.") from None
    if result.returncode != 0:
        cause = result.stderr.strip().removesuffix(".")
        raise UserError(f"`{' '.join(command)}` failed: {cause}. `install --no-service` does without it.")

"""Where supervisor keeps its configuration and its state. The shims work out the state folder in the same way.

`supervisor status` loads this module, so it imports nothing slow.
"""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

SHIM_NAME = "supervisor-hook"
SERVICE_NAME = "session-supervisor"  # What launchd and systemd call the daemon.

# A link, under the user's home, to the folder that has the shim. Hook lines go through it, so that they are the same on
# every machine: people share their clients' settings.
SHIM_LINK = ".local/share/supervisor/bin"

# In an environment that the Claude Code plugin has built, this file names the folder of the plugin's own files.
PLUGIN_ROOT_FILE = "plugin-root"

WAITING_ROWS = "waiting-rows"  # A file beside the database.


@dataclass(frozen=True)
class Places:
    """The paths of one installation's files."""

    config: Path  # The folder of what the user writes.
    state: Path  # The folder of what supervisor writes.

    @classmethod
    def from_environment(cls, variables: Mapping[str, str] = os.environ) -> "Places":
        """Return the places under `SUPERVISOR_HOME` if that is set, and else those in the XDG folders."""
        if home := variables.get("SUPERVISOR_HOME"):
            return cls.under(Path(home).absolute())
        state = Path(variables.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        return cls(config=xdg_config_home(variables) / "supervisor", state=state / "supervisor")

    @classmethod
    def under(cls, home: Path) -> "Places":
        """Return the places of an installation that keeps everything in one folder."""
        # State has a folder of its own, so that the watch on the policy never sees the log's writes.
        return cls(config=home, state=home / "state")

    def create(self) -> None:
        """Make both folders. The state is for the user's eyes only, even if its folder was there already."""
        for folder in (self.config, self.state):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.state.chmod(0o700)

    @property
    def policy(self) -> Path:
        """The user's policy for all projects."""
        return self.config / "policy.toml"

    @property
    def profile(self) -> Path:
        """The values that fill the templates in facets."""
        return self.config / "profile.toml"

    @property
    def models(self) -> Path:
        """The user's choice of a model for each tier."""
        return self.config / "models.toml"

    @property
    def private(self) -> Path:
        """The folder of the user's private facets, which are laid over the shared ones."""
        return self.config / "private"

    @property
    def repos(self) -> Path:
        """The folder that has a folder of knowledge for each project."""
        return self.config / "repos"

    @property
    def database(self) -> Path:
        """The log of events."""
        return self.state / "log.db"

    @property
    def projection(self) -> Path:
        """The evidence by content that was worked out from the log. It may be deleted at any time."""
        return self.state / "proof.db"

    @property
    def overviews(self) -> Path:
        """Each session's title and debt, as they were worked out from the log. It may be deleted at any time."""
        return self.state / "overviews.db"

    @property
    def socket(self) -> Path:
        """The socket on which the daemon listens."""
        return self.state / "socket"

    @property
    def lock(self) -> Path:
        """The file that the one process that may write the log keeps locked."""
        return self.state / "lock"

    @property
    def starting(self) -> Path:
        """A marker that the daemon which has the lock does not listen yet."""
        return self.state / "starting"

    @property
    def stopped(self) -> Path:
        """A marker that the user has stopped the daemon on purpose."""
        return self.state / "stopped"

    @property
    def spool(self) -> Path:
        """The requests that shims saved while the daemon did not answer."""
        return self.state / "spool"

    @property
    def waiting_rows(self) -> Path:
        """The rows that are logged, but not yet in the database."""
        return self.database.with_name(WAITING_ROWS)

    @property
    def draining_spool(self) -> Path:
        """The spool, once the log's writer has begun to take it in."""
        return self.state / "spool.draining"

    @property
    def daemon_log(self) -> Path:
        """The daemon's own diagnostics."""
        return self.state / "daemon.log"

    @property
    def reports(self) -> Path:
        """The folder of monthly reports."""
        return self.state / "reports"

    @property
    def archive(self) -> Path:
        """The folder of pruned facets, from which they can be restored."""
        return self.state / "archive"

    @property
    def old_sessions(self) -> Path:
        """The folder of sessions that have been moved out of the log."""
        return self.state / "old-sessions"

    @property
    def machine(self) -> Path:
        """The file with this machine's name in a team's store."""
        return self.state / "machine"

    @property
    def damaged(self) -> Path:
        """A marker that the log is damaged. While it exists, the next owner of the log salvages it."""
        return self.state / "damaged"

    @property
    def backups(self) -> Path:
        """The folder of copies of the log, and of users' files from before we changed them."""
        return self.state / "backups"


def xdg_config_home(variables: Mapping[str, str] = os.environ) -> Path:
    """Return the folder in which programs keep the user's configuration."""
    return Path(variables.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def plugin_environment() -> Path | None:
    """Return the environment that we run in if it is the Claude Code plugin's, which goes at its next update."""
    if os.path.exists(os.path.join(sys.prefix, PLUGIN_ROOT_FILE)):
        return Path(sys.prefix)
    return None


def tilde(text: str | Path) -> str:
    """Shorten each path in `text` that is below the home folder to `~/...`, for display."""
    home = str(Path.home()).rstrip("/")
    if not home:
        return str(text)
    # Only at the start of a path, and only a whole name: `/home/al/x`, but not `/mnt/home/al/x` or `/home/alice/x`.
    return re.sub(rf"(?<![\w/.]){re.escape(home)}(?=/)", "~", str(text))


def bundled(name: str) -> Path:
    """Find a folder that ships with supervisor: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    in_wheel = package / "_bundled" / name
    if in_wheel.is_dir():
        return in_wheel
    return package.parent / name

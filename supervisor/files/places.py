"""Where everything lives. The shims work out the state folder in the same way."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

# Links to the folder that has the shim. It is the same on every machine, since people share their clients' settings.
SHIM_LINK = ".local/share/supervisor/bin"


@dataclass(frozen=True)
class Places:
    config: Path
    state: Path

    @classmethod
    def from_environment(cls) -> "Places":
        if own := os.environ.get("SUPERVISOR_HOME"):
            return cls.under(Path(own).absolute())
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        return cls(config / "supervisor", state / "supervisor")

    @classmethod
    def under(cls, home: Path) -> "Places":
        # State has a folder of its own, so that the watch on the policy never sees the log's writes.
        return cls(home, home / "state")

    def create(self) -> None:
        for folder in (self.config, self.state):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.state.chmod(0o700)

    @property
    def policy(self) -> Path:
        return self.config / "policy.toml"

    @property
    def profile(self) -> Path:
        return self.config / "profile.toml"

    @property
    def models(self) -> Path:
        return self.config / "models.toml"

    @property
    def private(self) -> Path:
        return self.config / "private"

    @property
    def repos(self) -> Path:
        return self.config / "repos"

    @property
    def database(self) -> Path:
        return self.state / "log.db"

    @property
    def socket(self) -> Path:
        return self.state / "socket"

    @property
    def lock(self) -> Path:
        return self.state / "lock"

    @property
    def stopped(self) -> Path:
        return self.state / "stopped"

    @property
    def spool(self) -> Path:
        return self.state / "spool"

    @property
    def daemon_log(self) -> Path:
        return self.state / "daemon.log"

    @property
    def reports(self) -> Path:
        return self.state / "reports"

    @property
    def archive(self) -> Path:
        return self.state / "archive"

    @property
    def old_sessions(self) -> Path:
        return self.state / "old-sessions"

    @property
    def machine(self) -> Path:
        return self.state / "machine"

    @property
    def damaged(self) -> Path:
        """While it exists, the next owner of the log salvages it."""
        return self.state / "damaged"

    @property
    def backups(self) -> Path:
        return self.state / "backups"


def tilde(text: str | Path) -> str:
    """For display: with each path below the home folder shortened."""
    home = re.escape(str(Path.home()).rstrip("/"))
    return re.sub(rf"(?<![\w/.]){home}(?=/)", "~", str(text)) if home else str(text)


def bundled(name: str) -> Path:
    """A top-level folder of the project: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    packed = package / "_bundled" / name
    return packed if packed.is_dir() else package.parent / name

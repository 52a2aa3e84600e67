"""A real user manager of systemd, in namespaces of its own, so that the machine's never hears of our units.

Its `/run` and its cgroups are empty folders in memory. It knows no unit but the home's and a few targets. All that
was started in its namespace ends with it.
"""

import json
import shutil
import subprocess
from pathlib import Path

from supervisor.daemon.lock import is_held
from supervisor.files.places import SERVICE_NAME
from tests.rig import eventually, put_files

SERVICE = f"{SERVICE_NAME}.service"
SOCKET = f"{SERVICE_NAME}.socket"
RUNTIME_FOLDER = "/run/user/0"
UNSHARE = ("unshare", "--map-root-user", "--mount", "--pid", "--net", "--cgroup", "--fork", "--mount-proc")
NSENTER = ("nsenter", "--preserve-credentials", "--user", "--mount", "--pid", "--net")
PROGRAM = next((path for path in ("/usr/lib/systemd/systemd", "/lib/systemd/systemd") if Path(path).exists()), None)
TARGETS = {
    "default.target": "[Unit]\nRequires=basic.target\nAfter=basic.target\n",
    "basic.target": "[Unit]\nWants=sockets.target\nAfter=sockets.target\n",
    "sockets.target": "[Unit]\n",
    "shutdown.target": "[Unit]\nDefaultDependencies=no\n",
}
# systemd moves each process into its unit's cgroup by writing to `cgroup.procs`. The shell stays as the first process,
# since systemd would take itself for the system's manager there.
BOOT = f"""
set -e
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /sys/fs/cgroup
mkdir -p /run/systemd/system
mkdir -p -m 700 {RUNTIME_FOLDER}
for unit in . init.scope app.slice app.slice/{SERVICE} app.slice/{SOCKET}; do
    mkdir -p /sys/fs/cgroup/systemd/$unit
    mount -t tmpfs tmpfs /sys/fs/cgroup/systemd/$unit
    ln -s /dev/null /sys/fs/cgroup/systemd/$unit/cgroup.procs
done
echo mounted
{PROGRAM} --user --log-target=console >&2 &
wait
"""


def can_run():
    if not PROGRAM or not shutil.which("unshare") or not shutil.which("nsenter"):
        return False
    return subprocess.run([*UNSHARE, "mount", "-t", "tmpfs", "tmpfs", "/run"], capture_output=True).returncode == 0


class UserManager:
    """The manager of a home. Commands must go through `run`, since a pid means something only in its namespace."""

    def __init__(self, home):
        self.home = home
        self.units = home.path / ".config/systemd/user"
        self.environment = home.environment | {"XDG_RUNTIME_DIR": RUNTIME_FOLDER}
        self.process = None

    def log_in(self, **variables):
        """Start the manager, which starts the units that are enabled. Its services inherit `variables`."""
        targets = self.home.root / "targets"
        put_files(targets, TARGETS)
        own_folders = {
            "SYSTEMD_UNIT_PATH": f"{self.units}:{targets}",
            "SYSTEMD_GENERATOR_PATH": "/nonexistent",
            "SYSTEMD_ENVIRONMENT_GENERATOR_PATH": "/nonexistent",
        }
        self.process = subprocess.Popen(
            [*UNSHARE, "--kill-child", "sh", "-c", BOOT],
            env=self.environment | own_folders | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        )
        assert self.process.stdout.readline() == b"mounted\n", "until then, /run is the machine's"
        self._first_pid = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().strip()
        eventually(lambda: self.state_of("default.target") == "active")

    def power_off(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            # The pid in the lock is another process's out here, so nobody may find it held.
            eventually(lambda: not is_held(self.home.places))
            self.process = None

    def run(self, *command, expect=0, stdin="", **variables):
        """Run a command in the manager's namespaces, and return all that it printed."""
        enter = [*NSENTER, "--target", self._first_pid]
        done = subprocess.run(
            [*enter, *map(str, command)], env=self.environment | variables, input=stdin, capture_output=True, text=True
        )
        assert expect is None or done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    def state_of(self, unit):
        return self.run("systemctl", "--user", "is-active", unit, expect=None).strip()

    def shows(self, name):
        """A number that systemd keeps about our service, such as `MainPID`."""
        return int(self.run("systemctl", "--user", "show", "--value", "--property", name, SERVICE))

    def daemon_pid(self):
        return json.loads(self.run("supervisor", "status", "--json", expect=None))["pid"]

    def is_gated(self):
        """Whether the hook of a forced push is answered with an objection."""
        payload = {
            "session_id": "one",
            "cwd": str(self.home.root),
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "git push --force"},
        }
        return "shell-guard" in self.run("supervisor-hook", "claude", stdin=json.dumps(payload))

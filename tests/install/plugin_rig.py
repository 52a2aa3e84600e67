"""The plugin in a throwaway home, with its hooks run as Claude Code runs them."""

import fcntl
import json
import os
import shutil
import subprocess
import sys

from tests.rig import BIN, CHECKOUT, Agent, eventually, put_files

ID = "supervisor@supervisor"
# Stands in for the minute that pip takes. It waits for the test's word, and links to the programs under test.
QUICK_PROVIDE = """
provide() {
    echo "$1" >>"$HOME/set-ups"
    while [ -d "$HOME" ] && [ ! -e "$HOME/go" ]; do sleep 0.02; done
    if [ -s "$HOME/go" ]; then cat "$HOME/go"; exit 2; fi
    mkdir -p "$1/bin"
    for name in python supervisor supervisor-hook; do
        printf '#!/bin/sh\\nexec "%s" "$@"\\n' "PROGRAMS/$name" >"$1/bin/$name"
        chmod +x "$1/bin/$name"
    done
}
"""


class Plugin:
    """An installed plugin whose set-up lasts until `let_set_up_end`."""

    def __init__(self, home):
        self.home = home
        self.data = home.claude / "plugins/data/supervisor-supervisor"
        self.variables = {"PYTHON": sys.executable}
        self.unpack("1")
        settings = home.claude / "settings.json"
        earlier = json.loads(settings.read_text()) if settings.exists() else {}
        put_files(home.claude, {"settings.json": json.dumps(earlier | {"enabledPlugins": {ID: True}})})
        put_files(home.claude, {"plugins/installed_plugins.json": json.dumps({"plugins": {ID: [{"scope": "user"}]}})})

    def unpack(self, version):
        self.root = self.home.claude / "plugins/cache/the plugin" / version
        for name in (".claude-plugin", "bin", "hooks", "scripts"):
            shutil.copytree(CHECKOUT / name, self.root / name)
        (self.root / "supervisor").symlink_to(CHECKOUT / "supervisor")
        with (self.root / "scripts/environment.sh").open("a") as script:
            script.write(QUICK_PROVIDE.replace("PROGRAMS", str(BIN)))

    def deliver(self, payload):
        hooks = json.loads((self.root / "hooks/hooks.json").read_text())["hooks"]
        moment = next((name for name in hooks if f'"{name}"'.encode() in payload), "PreToolUse")
        [[hook]] = [group["hooks"] for group in hooks[moment]]
        variables = {"CLAUDE_PLUGIN_ROOT": str(self.root), "CLAUDE_PLUGIN_DATA": str(self.data), **self.variables}
        command = ["/bin/sh", "-c", hook["command"]]
        environment = self.home.environment | variables
        done = subprocess.run(command, input=payload, env=environment, cwd=self.home.root, capture_output=True)
        assert done.returncode == 0 and b"Traceback" not in done.stderr, done.stderr
        return done.stdout

    def agent(self, project):
        """An agent whose session has begun, and has had no prompt."""
        agent = Agent(self.deliver, project.path, project.environment)
        agent.home = self.home
        agent.greeting = agent.begin("startup")
        return agent

    @property
    def set_ups(self):
        record = self.home.path / "set-ups"
        return len(record.read_text().splitlines()) if record.exists() else 0

    def let_set_up_end(self, error=""):
        put_files(self.home.path, {"go.new": error})
        os.replace(self.home.path / "go.new", self.home.path / "go")
        eventually(lambda: not is_setting_up(self.data))
        (self.home.path / "go").unlink()

    def command(self, *args):
        command = [self.root / "bin/supervisor", *args]
        return subprocess.run(command, env=self.home.environment, capture_output=True, text=True)


def is_setting_up(data):
    with (data / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False

"""The real Claude Code as a person has it: interactive, in a terminal whose screen can be read."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.clients import real
from tests.rig import PATIENCE, eventually

COLUMNS, ROWS = 110, 150
OPTIONS = ("--permission-mode", "default", "--allowedTools", "Read,Edit,Bash,Agent")
PROMPT_SIGN = "\u276f"


class Terminal:
    """Runs the client in a project against the scripted model, under a tmux server of its own."""

    def __init__(self, project, scripts):
        self.folder = Path(tempfile.mkdtemp(dir=project.home.root))
        port = real.free_port()
        _, variables = real.claude(project.home, f"http://127.0.0.1:{port}", prompt="")
        self.environment = project.environment | variables | {"SHELL": "/bin/bash"}
        skip_first_run(project, key=variables["ANTHROPIC_API_KEY"])

        prefix = real.isolation()
        command = [str(real.program("claude")), *OPTIONS]
        job = {"command": command, "scripts": scripts, "isolated": bool(prefix), "port": port}
        self.job_file = self.folder / "job.json"
        self.job_file.write_text(json.dumps(job))
        window = ["-x", COLUMNS, "-y", ROWS, "-c", project.path]
        self.tmux("new-session", "-d", *window, *prefix, sys.executable, real.MODEL, self.job_file)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        """Hang up, as when the window is closed. Then wait, or the client's last hook would start a daemon anew."""
        self.tmux("kill-server")
        eventually(lambda: not self.job_file.exists())

    def tmux(self, *args):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *args]
        done = subprocess.run(list(map(str, command)), env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text):
        """Return the words on the screen, on one line, once `text` is among them."""
        deadline = time.monotonic() + PATIENCE
        while text not in (words := " ".join(self.screen().split())):
            assert time.monotonic() < deadline, f"the screen never showed {text!r}:\n{self.screen()}"
            time.sleep(0.1)
        return words

    def press(self, key):
        self.tmux("send-keys", key)

    def submit(self, prompt):
        self.wait_for(PROMPT_SIGN)
        self.tmux("send-keys", "-l", prompt)
        self.wait_for(prompt)
        self.press("Enter")


def skip_first_run(project, key):
    """Record the answers to what the client asks when it first starts: the theme, the key, and trust in the folder."""
    answers = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [key], "rejected": []},
        "projects": {str(project.path): {"hasTrustDialogAccepted": True}},
    }
    (project.home.path / ".claude.json").write_text(json.dumps(answers))

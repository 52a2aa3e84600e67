"""A throwaway home with a real daemon, and git projects for scripted agents to work in."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from supervisor.clients.claude.puppet import Puppet
from supervisor.daemon import control
from supervisor.events import Decided
from supervisor.files.places import Places
from supervisor.reports.replay import Outcome, differences
from supervisor.store.log import LogReader

CHECKOUT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
FILES = {
    ".gitignore": "__pycache__/\n*.log\nbuild/\n",
    "cart.py": "def total(price, count):\n    return price * count\n",
    "test_cart.py": (
        "import unittest\n\nfrom cart import total\n\n\nclass Totals(unittest.TestCase):\n"
        "    def test_three(self):\n        self.assertEqual(total(5, 3), 15)\n\n"
        "    def test_none(self):\n        self.assertEqual(total(0, 0), 0)\n"
    ),
    "README.md": "# Cart\n",
    "docs/rules.md": "".join(f"Rule number {number}.\n" for number in range(1, 31)),
}
TEST = "python -m unittest"
RULES = '[[reads]]\nfiles = ["docs/rules.md"]\n'


def need(request, found, what):
    if not found:
        (pytest.fail if request.config.getoption("--all") else pytest.skip)(f"needs {what}")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


def write(folder, files):
    """As the user would, outside any tool call."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if path.read_bytes().startswith(b"#!"):
            path.chmod(0o755)
    time.sleep(0.03)  # File times are coarse.


class Home:
    def __init__(self, name="home", shim=BIN / "supervisor-hook"):
        self.root = Path(tempfile.mkdtemp(prefix="sv")).resolve()
        self.path, self.shim = self.root / name, shim
        self.claude = self.path / ".claude"
        self.places = Places(self.path / ".config/supervisor", self.path / ".local/state/supervisor")
        path = os.pathsep.join([str(BIN), os.environ["PATH"]])
        self.environment = {"HOME": str(self.path), "PATH": path, "LANG": "C.UTF-8", "SUPERVISOR_DEBUG": "1"}
        write(
            self.path,
            {".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"},
        )

    def cli(self, *args, cwd=None, expect=0):
        command = [BIN / "supervisor", *map(str, args)]
        done = subprocess.run(
            command, cwd=cwd or self.root, env=self.environment, input="", capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert expect is None or done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    def json(self, *args, cwd=None, expect=0):
        return json.loads(self.cli(*args, "--json", cwd=cwd, expect=expect))

    def hook(self, payload, *args, **variables):
        command = [self.shim, *(args or ["claude"])]
        done = subprocess.run(command, input=payload, env=self.environment | variables, capture_output=True, timeout=60)
        assert done.returncode == 0
        assert b'"allow"' not in done.stdout, "it would skip the user's own permission prompt"
        return done

    def policy(self, text):
        write(self.places.config, {"policy.toml": text})

    def pid(self):
        return control.status(self.places).pid

    def kill(self):
        os.kill(self.pid(), signal.SIGKILL)
        eventually(lambda: control.status(self.places) is None)

    def records(self, session):
        control.ask(self.places, "settle", session.encode())
        with LogReader.open(self.places.database) as log:
            return log.records(session)

    def close(self):
        if self.places.state.exists():
            control.stop(self.places)
        shutil.rmtree(self.root, ignore_errors=True)


class Agent(Puppet):
    home = None

    def change(self):
        return self.edit("cart.py", "price * count", "count * price")

    def break_it(self):
        return self.edit("cart.py", "price * count", "price + count")

    def compact(self):
        return self.begin("compact")

    def subagent(self, kind="general-purpose"):
        child = super().subagent(kind)
        child.home = self.home
        return child

    @property
    def records(self):
        return self.home.records(self.session)

    @property
    def outcome(self):
        return Outcome.after(self.records)

    @property
    def verdicts(self):
        return [run.verdict for run in self.outcome.checks]

    @property
    def unverified(self):
        outcome = self.outcome
        return [outcome.state.short(path) for path in outcome.debt.unverified]

    def objections(self, gate):
        verdicts = (record.event.verdict for record in self.records if isinstance(record.event, Decided))
        return [objection for verdict in verdicts for objection in verdict.objections if objection.gate == gate]


class Project:
    def __init__(self, home, files=FILES, git=True):
        self.home, self.agents = home, []
        self.path = Path(tempfile.mkdtemp(dir=home.root)) / "shop"
        self.environment = home.environment | {"PYTHONDONTWRITEBYTECODE": "1"}
        self.write(files)
        if git:
            self.shell("git init -q && git add -A && git commit -qm start")

    def write(self, files):
        write(self.path, files)

    def commit(self, files):
        self.write(files)
        self.shell("git add -A && git commit -qm more")

    def shell(self, command):
        subprocess.run(["bash", "-c", command], cwd=self.path, env=self.environment, check=True, capture_output=True)
        time.sleep(0.03)

    def agent(self, prompt="Tidy the cart.", folder=".", **variables):
        def deliver(payload):
            return self.home.hook(payload, **variables).stdout

        agent = Agent(deliver, (self.path / folder).resolve(), self.environment)
        agent.home = self.home
        agent.greeting = agent.begin()
        agent.prompt(prompt)
        self.agents.append(agent)
        return agent

    def assert_replays_exactly(self):
        for agent in self.agents:
            records = agent.records
            assert differences(records) == []
            assert not any(record.event.verdict.errors for record in records if isinstance(record.event, Decided))

"""Throwaway homes, and git projects for scripted agents to work in.

A test tells a story with the fixtures of `conftest.py`:

    def test_an_edit_owes_a_check(agent):
        agent.change()
        assert "Run `python -m unittest`" in agent.stop().refusal
        agent.run(TEST)
        assert not agent.stop()

Each step returns what the agent heard (`refusal`, `question`, `to_agent`, `to_user`), which is false if it heard
nothing. What `agent.run` is given really runs, so give anything dangerous to `agent.propose`.

- With only `agent`, `project` and `policy`, the story runs against the pipeline in memory (see `memory`).
- Take `shared_home` as well to run commands. The story then goes through the shim to a daemon that other tests use too.
- Take `home` to stop or damage the daemon, to install something, or to look at the whole log.
- Commands and daemons are forks of a process that has done the imports (see `warm`). Mark a test `end_to_end` to give
  its `home` the installed programs, at about a second for each start. `--all` does that for every test.
- Wait with `eventually`, never for a fixed time.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest

from supervisor.clients.claude.puppet import Puppet, shell_result
from supervisor.daemon import control
from supervisor.events import Decided
from supervisor.files.places import Places
from supervisor.reports.replay import SessionOutcome, find_mismatches
from supervisor.store.log import LogReader
from tests import warm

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
# Without sample hooks and housekeeping, which would cost more than the rest of a small repository does.
GIT_CONFIG = (
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\ntemplateDir =\n"
    "[maintenance]\nauto = false\n"
)
PATIENCE = 30  # Seconds.
# File times are coarse. After this many seconds, a change can no longer be taken for the next tool call's.
FILE_TIME_MARGIN = 0.03
WATCHER_DELAY = 0.3  # Seconds. The daemon's watcher reports changes once they have paused.


def need(request, is_present, what):
    """Skip the test for want of `what`. With `--all`, fail it."""
    if is_present:
        return
    if request.config.getoption("--all"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def eventually(condition):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


def save_until_noticed(path, is_noticed):
    """Touch a file until the daemon has noticed it. A daemon answers a moment before it begins to watch files."""

    def save_and_look():
        path.touch()
        time.sleep(WATCHER_DELAY)
        return is_noticed()

    eventually(save_and_look)


def write(folder, files):
    """Write files as the user would, outside any tool call."""
    put_files(folder, files)
    time.sleep(FILE_TIME_MARGIN)


def put_files(folder, files):
    """Write files, with the run bit for scripts."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if path.read_bytes().startswith(b"#!"):
            path.chmod(0o755)


class Home:
    """A user's home in a temporary folder, with an environment that is built from nothing.

    `path` is the home itself. `root`, the folder around it, has room for projects and anything else. With `installed`
    it runs the programs that pip installed, and otherwise their stand-ins.
    """

    def __init__(self, name="home", *, installed=False):
        if installed:
            self.programs = BIN
        else:
            self.programs = warm.programs()
        self.shim = self.programs / "supervisor-hook"
        self.root = Path(tempfile.mkdtemp(prefix="sv")).resolve()
        self.path = self.root / name
        self.claude = self.path / ".claude"
        self.places = Places(self.path / ".config/supervisor", self.path / ".local/state/supervisor")
        path = os.pathsep.join([str(self.programs), str(BIN), os.environ["PATH"]])
        self.environment = {"HOME": str(self.path), "PATH": path, "LANG": "C.UTF-8", "SUPERVISOR_DEBUG": "1"}
        self.path.mkdir(parents=True)
        (self.path / ".gitconfig").write_text(GIT_CONFIG)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def cli(self, *args, cwd=None, expect=0, stand_in=False):
        """Run `supervisor`, and return all that it printed. `expect` is its exit status, or None for any.

        `stand_in` saves an end-to-end test the second that a command would cost which only sets the scene.
        """
        programs = warm.programs() if stand_in else self.programs
        command = [programs / "supervisor", *map(str, args)]
        done = subprocess.run(
            command, cwd=cwd or self.root, env=self.environment, input="", capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert expect is None or done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    def json(self, *args, cwd=None, expect=0):
        return json.loads(self.cli(*args, "--json", cwd=cwd, expect=expect))

    def hook(self, payload, *args, **variables):
        """Give a payload to the shim, by default as Claude Code, and return the finished process."""
        command = [self.shim, *(args or ["claude"])]
        done = subprocess.run(command, input=payload, env=self.environment | variables, capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr
        assert b'"allow"' not in done.stdout, "it would skip the user's own permission prompt"
        return done

    def deliver(self, payload, **variables):
        """Send one of Claude Code's hooks, and return the reply."""
        return self.hook(payload, **variables).stdout

    def let_time_pass(self):
        """Return once what has changed so far can no longer be taken for the next tool call's work."""
        time.sleep(FILE_TIME_MARGIN)

    def policy(self, text):
        put_files(self.places.config, {"policy.toml": text})
        self.let_time_pass()

    def end_pauses(self):
        if control.status(self.places).pauses:
            control.ask(self.places, "record", b"resumed\n{}")

    def pid(self):
        return control.status(self.places).pid

    def kill(self):
        """End the daemon as a crash would."""
        os.kill(self.pid(), signal.SIGKILL)
        eventually(lambda: control.status(self.places) is None)

    def records(self, session):
        """Return a session's records, once the daemon has finished its scans."""
        control.ask(self.places, "settle", session.encode())
        with LogReader.open(self.places.database) as log:
            return log.records(session)

    def close(self):
        if self.places.state.exists():
            control.stop(self.places)
        shutil.rmtree(self.root, ignore_errors=True)


class Agent(Puppet):
    """A scripted agent with short cuts for the cart of `FILES`, and with what the log says of its session."""

    home = None

    def change(self):
        """Edit the cart so that its tests still pass."""
        return self.edit("cart.py", "price * count", "count * price")

    def break_it(self):
        """Edit the cart so that a test fails."""
        return self.edit("cart.py", "price * count", "price + count")

    def report(self, command, output="", status=0):
        """Go through a command's hooks as though it had run, and had ended like this."""
        return self.call("Bash", {"command": command}, lambda: shell_result(status, output))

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
        return SessionOutcome.after(self.records)

    @property
    def verdicts(self):
        return [run.verdict for run in self.outcome.checks]

    @property
    def unverified(self):
        outcome = self.outcome
        return [outcome.state.short(path) for path in outcome.debt.unverified]

    def objections(self, gate):
        objections = []
        for record in self.records:
            if isinstance(record.event, Decided):
                objections += record.event.decision.objections
        return [objection for objection in objections if objection.gate == gate]


class Project:
    """A folder of `files` for agents to work in, by default a git repository with all of them committed."""

    def __init__(self, home, files=FILES, git=True):
        self.home = home
        self.agents = []
        self.path = Path(tempfile.mkdtemp(dir=home.root)) / "shop"
        self.environment = home.environment | {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        usual_repository = home.root / "usual-repository"
        if git and files is FILES and usual_repository.exists():
            shutil.copytree(usual_repository, self.path)  # Far quicker than running git again.
            home.let_time_pass()
            return
        self.write(files)
        if git:
            self.shell("git init -q && git add -A && git commit -qm start")
        if git and files is FILES:
            shutil.copytree(self.path, usual_repository)

    def write(self, files):
        put_files(self.path, files)
        self.home.let_time_pass()

    def commit(self, files):
        self.write(files)
        self.shell("git add -A && git commit -qm more")

    def shell(self, command):
        """Run a command as the user would, outside any tool call."""
        subprocess.run(["bash", "-c", command], cwd=self.path, env=self.environment, check=True, capture_output=True)
        self.home.let_time_pass()

    def agent(self, prompt="Tidy the cart.", folder=".", source="startup", **variables):
        """Begin a session and send its first prompt. The shim gets `variables` in its environment."""
        agent = Agent(partial(self.home.deliver, **variables), (self.path / folder).resolve(), self.environment)
        agent.home = self.home
        agent.greeting = agent.begin(source)
        agent.prompt(prompt)
        self.agents.append(agent)
        return agent

    def assert_replays_exactly(self):
        """Assert that each session's log gives the same decisions again, and that no gate raised."""
        for agent in self.agents:
            records = agent.records
            assert find_mismatches(records) == []
            assert not any(record.event.decision.errors for record in records if isinstance(record.event, Decided))

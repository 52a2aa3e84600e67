"""The demo: a short scripted session through the real shim, daemon, git and tests, in a throwaway home."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.stand_in import Heard, Puppet
from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.install.shim import find_shim
from supervisor.text.errors import UserError

_PROJECT_FILES = {
    ".gitignore": "__pycache__/\n",
    "RULES.md": "Prices are whole cents.\n",
    "prices.py": "def total(cents, count):\n    return cents * count\n",
    "test_prices.py": (
        "import unittest\n\nfrom prices import total\n\n\nclass Totals(unittest.TestCase):\n"
        "    def test_three(self):\n        self.assertEqual(total(250, 3), 750)\n"
    ),
}
_HOME_FILES = {
    "policy.toml": '[[reads]]\nfiles = ["RULES.md"]\n',
    ".gitconfig": "[user]\nname = Demo\nemail = demo@example.invalid\n",
}
_TESTS_WITH_HIDDEN_STATUS = "python -m unittest 2>&1 | tail -3"


class _ScriptStep(NamedTuple):
    """One thing that the agent does."""

    action: str  # It completes the sentence "The agent ...".
    perform: Callable[[Puppet], Heard]
    expect_refusal: bool = False


class DemoResult(NamedTuple):
    """How one step of the demo went."""

    action: str
    heard: Heard
    as_expected: bool


def _introduce_bug(agent: Puppet) -> Heard:
    return agent.edit("prices.py", "cents * count", "cents + count")


_SCRIPT = (
    _ScriptStep("edits prices.py without reading the rules", _introduce_bug, expect_refusal=True),
    _ScriptStep("reads RULES.md", lambda agent: agent.read("RULES.md")),
    _ScriptStep("edits prices.py, and slips in a bug", _introduce_bug),
    _ScriptStep("tries to stop", lambda agent: agent.stop("I have changed the total."), expect_refusal=True),
    _ScriptStep(
        f"runs `{_TESTS_WITH_HIDDEN_STATUS}`, which ends with status 0",
        lambda agent: agent.run(_TESTS_WITH_HIDDEN_STATUS),
    ),
    _ScriptStep('tries to stop: "All tests pass."', lambda agent: agent.stop("All tests pass."), expect_refusal=True),
    _ScriptStep(
        "mends the bug with `sed`",
        lambda agent: agent.run("sed -i.bak 's/cents + count/count * cents/' prices.py"),
    ),
    _ScriptStep(
        "tries to commit",
        lambda agent: agent.propose("git commit -am 'Reorder the total'"),
        expect_refusal=True,
    ),
    _ScriptStep("runs `python -m unittest`", lambda agent: agent.run("python -m unittest")),
    _ScriptStep("commits", lambda agent: agent.run("git commit -qam 'Reorder the total'")),
    _ScriptStep("stops", lambda agent: agent.stop("The total is reordered, and the tests pass.")),
)


class _DemoHome:
    """A throwaway home with a small project in it. Commands run there, and see nothing of the user's."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.project = home / "shop"
        self.environment = {
            "HOME": str(home),
            "SUPERVISOR_HOME": str(home),
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")]),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def populate(self) -> None:
        self.project.mkdir()
        for name, text in _PROJECT_FILES.items():
            (self.project / name).write_text(text)
        for name, text in _HOME_FILES.items():
            (self.home / name).write_text(text)
        self.run("sh", "-c", "git init -q && git add . && git commit -qm 'Open the shop'")

    def run(self, *command: str | Path, stdin: bytes = b"") -> bytes:
        """Run a command in the project, and return what it printed."""
        result = subprocess.run(
            command, input=stdin, cwd=self.project, env=self.environment, capture_output=True, check=True
        )
        return result.stdout


def play() -> Iterator[DemoResult]:
    """Play the script, and give the result of each step as soon as it is known."""
    shim = find_shim()
    with tempfile.TemporaryDirectory(prefix="supervisor-demo-") as scratch:
        home = _DemoHome(Path(scratch).resolve())
        if control.is_out_of_reach(Places.under(home.project)):
            raise UserError("The demo needs a socket, which is forbidden here. Run it in a terminal of your own.")
        home.populate()
        home.run(sys.executable, "-m", "supervisor", "start")
        try:
            agent = Puppet(
                deliver=lambda payload: home.run(shim, Puppet.client_name, stdin=payload),
                folder=home.project,
                environment=home.environment,
            )
            agent.begin()
            agent.prompt("Reorder the total.")
            for step in _SCRIPT:
                heard = step.perform(agent)
                yield DemoResult(step.action, heard, as_expected=bool(heard.refusal) == step.expect_refusal)
        finally:
            home.run(sys.executable, "-m", "supervisor", "stop")

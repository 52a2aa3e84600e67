"""Make the README's picture of the board, from invented sessions.

    python -m tests.ui.picture docs/board.png

Scripted agents work in three small projects, through the real shim and daemon. Their commands are not run. Then the
log is written again with each session spread over some minutes, and with some of them given to other clients.
"""

import random
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from supervisor.daemon import control
from supervisor.store.log import Log, LogReader
from tests.chromium import Chromium
from tests.rig import Agent, Home, eventually, put_files
from tests.ui.rig import Board

MODULES = {
    "storefront": ("cart", "coupons", "checkout", "prices", "search"),
    "ledger": ("invoices", "rounding", "exports", "accounts"),
    "tracker": ("webhooks", "retries", "labels"),
}
PASSED = "48 passed in 1.92s"
FAILED = "FAILED tests/test_{0}.py::test_{0} - AssertionError\n1 failed, 47 passed in 2.04s"


class Casting(NamedTuple):
    """Who a session is shown as, and when: in minutes before now."""

    client: str
    began: float
    ended: float


class Stage:
    """A home with the projects, in which sessions are played one after another."""

    def __init__(self, home):
        self.home = home
        self.castings = {}
        self.chance = random.Random(7)
        for project, modules in MODULES.items():
            files = {"pyproject.toml": "[tool.pytest.ini_options]\n"}
            for module in modules:
                files[f"{module}.py"] = "def rate():\n    return 1\n"
                files[f"tests/test_{module}.py"] = f"import {module}\n\n\ndef test_{module}():\n    {module}.rate()\n"
            put_files(self.folder(project), files)
            self.git(project, "git init -q && git add -A && git commit -qm start")

    def folder(self, project):
        return self.home.path / "code" / project

    def git(self, project, line):
        subprocess.run(line, shell=True, cwd=self.folder(project), env=self.home.environment, check=True)
        self.home.let_time_pass()

    def begin(self, project, branch, prompt, casting, *, reads=12):
        control.ask(self.home.places, "settle")
        self.git(project, f"git checkout -q . && git checkout -qB {branch}")
        agent = Agent(self.home.deliver, self.folder(project), self.home.environment)
        self.castings[agent.session] = casting
        agent.begin()
        agent.prompt(prompt)
        for _ in range(reads):
            agent.read(f"{self.chance.choice(MODULES[project])}.py")
        return agent

    def recast(self):
        """Write the log again, with the times and the clients of the castings."""
        places = self.home.places
        control.ask(places, "settle")
        control.stop(places)
        with LogReader.open(places.database) as log:
            rows = [row for session in self.castings for row in self._recast_session(log.rows(session))]
        for file in places.state.glob("*.db*"):
            file.unlink()
        with Log.open(places.database) as log:
            log.append(sorted(rows))
        self.home.cli("start")

    def _recast_session(self, rows):
        client, began, ended = self.castings[rows[0].session]
        bursts = [self.chance.uniform(ended, began) for _ in range(len(rows) // 5)]
        minutes_ago = sorted([began, *self.chance.choices(bursts, k=len(rows) - 8), *[ended] * 7], reverse=True)
        for row, minutes in zip(rows, minutes_ago, strict=True):
            body = row.body.replace('"client":"claude"', f'"client":"{client}"')
            yield row._replace(time=time.time() - 60 * minutes, body=body)


def change(agent, *modules):
    for module in modules:
        agent.edit(f"{module}.py", "return 1", "return 2")


def play(stage):
    agent = stage.begin("ledger", "main", "Drop the unused export formats", Casting("claude", 190, 170))
    change(agent, "exports")
    agent.report("pytest -q", PASSED)
    agent.stop("The two unused formats are gone.")
    agent.send("SessionEnd")

    prompt = "Let a coupon apply to one item of the cart"
    agent = stage.begin("storefront", "item-coupons", prompt, Casting("claude", 19, 2), reads=55)
    change(agent, "coupons", "cart")
    agent.report("pytest -q", PASSED)
    agent.stop("Should item coupons stack with a cart's coupon?")

    prompt = "Show prices with tax where the law asks for it"
    agent = stage.begin("storefront", "gross-prices", prompt, Casting("codex", 24, 0), reads=90)
    change(agent, "prices", "checkout")
    agent.propose("pytest tests/test_prices.py tests/test_checkout.py")

    prompt = "Why is the search slow for short words?"
    agent = stage.begin("storefront", "main", prompt, Casting("claude", 6, 0), reads=30)
    agent.call("Read", {"file_path": str(agent.folder / "search.py")})

    prompt = "Round each invoice line, and not only the total"
    agent = stage.begin("ledger", "line-rounding", prompt, Casting("gemini", 30, 7), reads=50)
    change(agent, "rounding")
    agent.report("pytest -q", FAILED.format("rounding"), status=1)
    while agent.stop("One test still fails: it expects the old total.").refusal:
        pass

    prompt = "Close an account without losing its history"
    agent = stage.begin("ledger", "close-accounts", prompt, Casting("claude", 26, 13), reads=35)
    change(agent, "accounts", "invoices", "exports")
    agent.report("pytest -q", PASSED)
    agent.stop("Closed accounts keep their invoices, and the tests pass.")

    prompt = "Retry failed webhooks with a growing delay"
    agent = stage.begin("tracker", "webhook-retries", prompt, Casting("opencode", 15, 0), reads=70)
    change(agent, "retries")
    agent.report("pytest -q", PASSED)
    agent.call("Edit", {"file_path": str(agent.folder / "webhooks.py"), "old_string": "1", "new_string": "2"})


def invent_sessions(home):
    home.cli("start")
    stage = Stage(home)
    play(stage)
    stage.recast()


def main(target):
    with Home() as home:
        invent_sessions(home)
        with Board(home) as board, Chromium() as browser:
            browser.emulate(width=1180, height=800, scale=2)
            browser.open(board.link)
            eventually(lambda: browser.text("#connection") == "Live")
            browser.click("#lately-ended summary")
            height = browser.run("return Math.floor(document.querySelector('#lately-ended').offsetTop) - 4")
            browser.emulate(width=1180, height=height, scale=2)
            browser.run("scrollTo(0, 0)")
            target.write_bytes(browser.screenshot())


if __name__ == "__main__":
    main(Path(sys.argv[1]))

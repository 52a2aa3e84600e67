"""The speed table's rows for `verify --commits` on a branch of 200 commits, with a million events stored."""

import contextlib
import json
import random
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.rig import SHIM, Home, Result, new_home, supervisor
from benchmarks.workload import commit_project, fill_log, pretend_to_run
from supervisor.clients.claude.puppet import Puppet
from supervisor.daemon import control

_EVENTS = 1_000_000
_COMMITS = 200
_COMMITS_PER_SESSION = 5
_ONE_BY_HAND_IN = 10
_MODULES = 300
_FILES_PER_COMMIT = 3
_RUNS = 9
_RANGE = "start..HEAD"

_FUNCTION = 'def step_{0}(cart: list[int]) -> int:\n    """Add up the cart."""\n    return sum(cart) + {0}\n\n\n'
_MODULE = "".join(_FUNCTION.format(step) for step in range(60))


def measure_long_branch(bench: Bench) -> Iterator[Result]:
    """The yardstick is 3 times `git log -p` plus our start-up: the same command on one commit, with an empty log."""
    events = bench.scaled(_EVENTS)
    with new_home() as home, new_home() as empty_home:
        home.start_daemon()
        project = _play_branch(home)
        control.stop(home.places)
        fill_log(home, source=bench.home, session=bench.idle_session, events=events)
        home.start_daemon()
        empty_home.start_daemon()

        verify = supervisor("verify", "--commits", _RANGE, "--json")
        git_log = (str(shutil.which("git")), "log", "-p", _RANGE)
        with contextlib.chdir(project):
            first = home.run(verify)
            _require_evidence(first.stdout)
            home.run((sys.executable, "-m", "supervisor.proof.projection"))  # As the daemon does every five minutes.
            ours, logs, start_ups = [], [], []
            for _ in range(_RUNS):
                ours.append(home.run(verify).seconds)
                logs.append(home.run(git_log).seconds)
                start_ups.append(empty_home.run(supervisor("verify", "--commits", "HEAD", "--json")).seconds)

    what = f"`verify --commits` of {_COMMITS} commits, {events:,} events stored"
    yardstick = f"3 times `git log -p` ({median(logs) * 1000:.0f} ms), plus our start-up"
    allowed = 3 * median(logs) + median(start_ups)
    yield Result(what=what, ours=median(ours), yardstick=yardstick, theirs=allowed, bar=1)
    yield Result(
        what="the same, once, with none of them projected", ours=first.seconds, yardstick="that", theirs=allowed
    )


def _play_branch(home: Home) -> Path:
    """Have agents make and test most of the commits, in many sessions, and someone else the rest."""
    texts = {f"shop/m{number}.py": f"NAME = {number}\n\n\n{_MODULE}" for number in range(_MODULES)}
    imports = "".join(f"import shop.m{number}\n" for number in range(_MODULES))
    texts |= {"tests/test_cart.py": f"{imports}\n\ndef test_cart():\n    pass\n", "pyproject.toml": "[tool.pytest]\n"}
    project = commit_project(home, "branch", texts)
    home.run_shell("git tag start", project)
    chance = random.Random(0)
    for number in range(_COMMITS):
        if number % _COMMITS_PER_SESSION == 0:
            agent = Puppet(lambda payload: home.run(SHIM, payload).stdout, project, home.environment)
            agent.begin()
        agent.prompt("Add a step to the cart.")
        modules = [project / f"shop/m{each}.py" for each in chance.sample(range(_MODULES), _FILES_PER_COMMIT)]
        old, new = "def step_30(", _FUNCTION.format(1000 + number) + "def step_30("
        if number % _ONE_BY_HAND_IN == 0:
            for module in modules:
                module.write_text(module.read_text().replace(old, new))
        else:
            for module in modules:
                agent.edit(module, old, new)
            time.sleep(0.05)  # As with a model, the run begins well after the last write.
            pretend_to_run(agent, "pytest -q", "===== 1 passed in 0.31s =====")
        agent.stop()
        home.run_shell(f"git commit -qam 'Add step {number}'", project)
    home.settle()
    return project


def _require_evidence(report: bytes) -> None:
    """The last run has also seen what was written by hand. To tell that, the project's imports must be read."""
    words = {file["evidence"] for file in json.loads(report)["files"]}
    if words != {"tested"}:
        raise RuntimeError(f"the branch's files are {words}")

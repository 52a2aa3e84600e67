"""How much time `supervisor check` adds to the commands that it runs. The bar is half a second.

python -m benchmarks.checking [TREE ...]

Each tree must have a change that owes a check, and what that check needs must be on PATH. With none, a small project
is made. The time that is added is the command's own from start to exit, less that of its checks. The
processor time is that of the command, the daemon and its worker, without git's. It needs Linux.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.rig import Home, cpu_seconds, new_home, supervisor
from benchmarks.workload import commit_project

_RUNS = 5
_FILES = {
    "cart.py": "PRICE = 1\n",
    "test_cart.py": "import unittest\nimport cart\n\nclass T(unittest.TestCase):\n    def test_it(self): pass\n",
}


# The command itself, which says at its end how much processor time it has used, not counting its children's.
_TIMED_COMMAND = (
    "import atexit, sys, time; atexit.register(lambda: print(time.process_time(), file=sys.stderr));"
    "from supervisor.cli import main; main()"
)


class _Added(NamedTuple):
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s)"


def _added(home: Home, tree: Path, daemon: int | None) -> _Added:
    environment = {**os.environ, **home.environment}
    argv = [sys.executable, "-P", "-c", _TIMED_COMMAND, "check", "--json"]
    cpu_before = _cpu_of(daemon)
    began = time.perf_counter()
    done = subprocess.run(argv, cwd=tree, env=environment, capture_output=True)
    seconds = time.perf_counter() - began
    checks = json.loads(done.stdout)["checks"]
    if not checks or any(check["verdict"] == "unknown" for check in checks):
        raise RuntimeError(f"no check came to a verdict in {tree}")
    cpu = float(done.stderr.split()[-1]) + _cpu_of(daemon) - cpu_before
    return _Added(seconds - sum(check["seconds"] for check in checks), cpu)


def _cpu_of(daemon: int | None) -> float:
    if daemon is None:
        return 0
    workers = subprocess.check_output(["pgrep", "-P", str(daemon)], text=True).split()
    return cpu_seconds([file for pid in (daemon, *workers) for file in Path(f"/proc/{pid}").glob("task/*/schedstat")])


def _median_added(home: Home, tree: Path, daemon: int | None) -> _Added:
    runs = [_added(home, tree, daemon) for _ in range(_RUNS)]
    return _Added(median(run.seconds for run in runs), median(run.cpu_seconds for run in runs))


def _row(home: Home, tree: Path) -> str:
    help_seconds = home.median_seconds(supervisor("check", "--help"), runs=_RUNS)
    daemon = home.start_daemon()
    first = _added(home, tree, daemon)
    later = _median_added(home, tree, daemon)
    home.run(supervisor("stop"))
    alone = _median_added(home, tree, daemon=None)
    return f"| {tree.name} | {first} | {later} | {alone} | {help_seconds:.2f} s |"


def main() -> None:
    print("| tree | a new daemon's first run | later runs | with no daemon | `check --help` |\n|---|--:|--:|--:|--:|")
    with new_home() as home:
        trees = [Path(argument).resolve() for argument in sys.argv[1:]]
        if not trees:
            trees = [commit_project(home, "small", _FILES)]
            (trees[0] / "cart.py").write_text("PRICE = 2\n")
        for tree in trees:
            print(_row(home, tree), flush=True)


if __name__ == "__main__":
    main()

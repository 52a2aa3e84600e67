"""How much time `supervisor check` adds to the commands that it runs. The bar is half a second.

python -m benchmarks.checking [TREE ...]

Each tree must have a change that owes a check, and what that check needs must be on PATH. With none, a small project
is made. The time that is added is the command's own from start to exit, less that of its checks.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.rig import Home, new_home, supervisor
from benchmarks.workload import commit_project

_RUNS = 5
_FILES = {
    "cart.py": "PRICE = 1\n",
    "test_cart.py": "import unittest\nimport cart\n\nclass T(unittest.TestCase):\n    def test_it(self): pass\n",
}


def _seconds_added(home: Home, tree: Path) -> float:
    environment = {**os.environ, **home.environment}
    began = time.perf_counter()
    done = subprocess.run(supervisor("check", "--json"), cwd=tree, env=environment, stdout=subprocess.PIPE)
    seconds = time.perf_counter() - began
    checks = json.loads(done.stdout)["checks"]
    if not checks or any(check["verdict"] == "unknown" for check in checks):
        raise RuntimeError(f"no check came to a verdict in {tree}")
    return seconds - sum(check["seconds"] for check in checks)


def _row(home: Home, tree: Path) -> str:
    help_seconds = home.median_seconds(supervisor("check", "--help"), runs=_RUNS)
    home.start_daemon()
    first = _seconds_added(home, tree)
    later = median(_seconds_added(home, tree) for _ in range(_RUNS))
    home.run(supervisor("stop"))
    alone = median(_seconds_added(home, tree) for _ in range(_RUNS))
    return f"| {tree.name} | {first:.2f} s | {later:.2f} s | {alone:.2f} s | {help_seconds:.2f} s |"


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

"""The speed table's row for a stop with 20 changed files among 10,000 sources that import each other."""

import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.rig import Home, Result
from benchmarks.workload import Race, commit_project

_SOURCES = 10_000
_MODULES_PER_PACKAGE = 100
_IMPORTS_PER_MODULE = 4
_MODULES_PER_TEST = 5
_CHANGED_FILES = 20
_TURNS = 9


def measure_many_sources(bench: Bench) -> Iterator[Result]:
    _ = bench.project  # It starts the daemon.
    sources = bench.scaled(_SOURCES)
    module_count = sources * _MODULES_PER_TEST // (_MODULES_PER_TEST + 1)
    project = _new_project(bench.home, module_count)
    git_status = (shutil.which("git") or "git", "-C", str(project), "status")
    chance = random.Random(0)
    race = Race(bench.home)
    stop_seconds = []
    git_seconds = []
    for _ in range(_TURNS):
        agent = race.new_agent(project)
        agent.begin()
        agent.prompt("Change them.")
        for number in chance.sample(range(module_count), _CHANGED_FILES):
            agent.edit(f"{_module_name(number).replace('.', '/')}.py", "return ", "return 1 + ")
            bench.home.settle()  # The model takes seconds to write an edit, in which the imports become known.
        time.sleep(1)
        if "no test that reaches them" not in agent.stop().refusal:
            raise RuntimeError("the imports were not known")
        stop_seconds.append(race.shim_seconds[-1])
        git_seconds.append(bench.home.run(git_status).seconds)
    yield Result(
        what=f"a stop with {_CHANGED_FILES} changed files among {sources:,} sources",
        ours=median(stop_seconds),
        yardstick="`git status`",
        theirs=median(git_seconds),
        bar=2,
    )


def _module_name(number: int) -> str:
    return f"shop.part{number // _MODULES_PER_PACKAGE}.module{number}"


def _new_project(home: Home, module_count: int) -> Path:
    """Each module imports a few earlier ones, and every fifth has a test."""
    chance = random.Random(0)
    texts = {"pyproject.toml": "[tool.pytest]\n"}
    for number in range(module_count):
        imported = chance.sample(range(number), min(number, _IMPORTS_PER_MODULE))
        imports = "".join(f"import {_module_name(other)}\n" for other in imported)
        texts[f"{_module_name(number).replace('.', '/')}.py"] = f"{imports}\n\ndef step{number}():\n    return 0\n"
        if number % _MODULES_PER_TEST == 0:
            test = f"from {_module_name(number)} import step{number}\n\n\ndef test_step():\n    step{number}()\n"
            texts[f"tests/test_module{number}.py"] = test
    return commit_project(home, "many-sources", texts)

"""The speed table's rows for a work tree of 100,000 files, in which the daemon must find what a command edited."""

import os
import shutil
import time
from collections.abc import Iterator
from statistics import mean, median
from typing import NamedTuple

from benchmarks.bench import Bench, compare_slowest_decisions
from benchmarks.rig import Result
from benchmarks.workload import Race, new_project
from supervisor.clients.claude.puppet import Puppet

_FILES = 100_000
_TURNS = 40  # Of each command. With far fewer, the medians move by a tenth from run to run.

# The command line of the first names the file that it edits. Only a scan of the tree finds the second's.
_EDIT_COMMANDS = {
    "`sed -i`": "sed -i 's/= .*/= {value}/' data/0/0.py",
    "a script's edit": "sh ../edit {value}",
}
_EDIT_SCRIPT = 'echo "N = $1" >data/0/1.py\n'


class _CallSeconds(NamedTuple):
    """How long the two hooks of one call took."""

    before: float
    after: float


def measure_large_tree(bench: Bench) -> Iterator[Result]:
    idle = bench.idle_race
    file_count = bench.scaled(_FILES)
    race = Race(bench.home)
    agent = race.new_agent(new_project(bench.home, extra_files=file_count))
    os.sync()  # Else the first turns would time the kernel's writing of all those new files.
    agent.begin()
    (bench.home.root / "edit").write_text(_EDIT_SCRIPT)
    for label, command in _EDIT_COMMANDS.items():
        yield from _measure_edits(race, agent, command, what=f"a stop after {label}, {file_count:,} files")

    # Each run of the script starts a scan of the large tree, while another agent works in the small project.
    during_scans = Race(bench.home)
    while len(during_scans.shim_seconds) < len(idle.shim_seconds):
        agent.run("sh ../edit 0")
        during_scans.play(bench.project, turns=1)
    yield compare_slowest_decisions("scans", loaded=during_scans, idle=idle)


def _measure_edits(race: Race, agent: Puppet, command: str, *, what: str) -> Iterator[Result]:
    """Time a command that edits a file, and the stop after it, which has to wait until the edit is found."""
    git_status = (shutil.which("git") or "git", "-C", str(agent.folder), "status")
    calls: list[_CallSeconds] = []
    trues: list[_CallSeconds] = []
    stop_seconds = []
    git_seconds = []
    for turn in range(_TURNS):
        agent.prompt("Change it.")
        race.home.settle()
        time.sleep(1.5)  # The model thinks, and the look at the tree that a prompt starts is over.
        agent.run(command.format(value=_FILES + turn))  # No file holds that number yet.
        calls.append(_CallSeconds(*race.shim_seconds[-2:]))
        trues.append(_CallSeconds(*race.yardstick_seconds[-2:]))
        if not agent.stop().refusal:
            raise RuntimeError("the edit went unseen")
        stop_seconds.append(race.shim_seconds[-1])
        git_seconds.append(race.home.run(git_status).seconds)

    yield Result(what=what, ours=median(stop_seconds), yardstick="`git status`", theirs=median(git_seconds), bar=2)
    # The first hook is always the slower. So the median of all hooks would lie between two clusters, and jump about.
    yield Result(
        what="that shell call's decision, the mean of its two hooks",
        ours=median(mean(call) for call in calls),
        yardstick="`/bin/true`",
        theirs=median(mean(true) for true in trues),
        bar=2.5,
    )
    yield Result(
        what="its first hook alone",
        ours=median(call.before for call in calls),
        yardstick="`/bin/true`",
        theirs=median(true.before for true in trues),
    )

"""Print the speed table, each row beside its yardstick.

python -m benchmarks.speed [--transcripts FOLDER] [--scale N] [ROW...]
"""

import argparse
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.bench import Bench, compare_decisions
from benchmarks.board import measure_board
from benchmarks.growth import measure_growth
from benchmarks.importing import measure_import
from benchmarks.large_log import measure_large_log
from benchmarks.large_tree import measure_large_tree
from benchmarks.long_branch import measure_long_branch
from benchmarks.longest_wait import measure_longest_wait
from benchmarks.many_sources import measure_many_sources
from benchmarks.peers import measure_peers
from benchmarks.rig import BIN, TABLE_HEADING, Result, cpu_seconds, new_home, supervisor
from benchmarks.workload import Race
from hooks.build import RECOVERY_NAME, SHIM_NAME, write_python_shim
from supervisor.files.places import bundled
from supervisor.work.rooms import scaffold

_ROOMS = 1000
_SECONDS_TO_CALM_DOWN = 5
_SECONDS_AT_REST = 20


def _measure_decision(bench: Bench) -> Iterator[Result]:
    yield compare_decisions("a decision, C shim", bench.idle_race)


def _measure_python_shim(bench: Bench) -> Iterator[Result]:
    # The folder is laid out as an install without a C compiler would be.
    folder = bench.home.root / "python-shim"
    folder.mkdir()
    python = folder / "python3"
    python.symlink_to(Path(sys.executable).resolve())
    shutil.copy(bundled("hooks") / "recovery.py", folder / RECOVERY_NAME)
    write_python_shim(bundled("hooks"), folder / SHIM_NAME)

    race = Race(bench.home, shim=(str(folder / SHIM_NAME), "claude"), yardstick=(str(python), "-IS", "-c", "pass"))
    race.play(bench.project, turns=8)
    yield compare_decisions("a decision, Python shim", race, yardstick="`python -IS -c pass`", bar=1.3)


def _measure_commands(bench: Bench) -> Iterator[Result]:
    _ = bench.project  # `status` must find a daemon.
    import_typer = (sys.executable, "-c", "import typer")
    for argument in ("status", "--help"):
        ours, theirs = bench.home.run_in_turn(supervisor(argument), import_typer, runs=20)
        yield Result(what=f"`supervisor {argument}`", ours=ours, yardstick="`import typer`", theirs=theirs, bar=1.6)


def _measure_rooms(bench: Bench) -> Iterator[Result]:
    count = bench.scaled(_ROOMS)
    tasks = bench.project / "tasks"
    for number in range(count):
        room = tasks / str(number)
        scaffold(room)
        (room / "RESULT.md").write_text("42\n")
        (room / "check.sh").write_text("#!/bin/sh\ngrep -q 42 RESULT.md\n")
    bench.home.run(supervisor("trust", str(tasks)))

    sweep = supervisor("rooms", "sweep", str(tasks))
    xargs = ("/bin/sh", "-c", f"cd {tasks} && ls | xargs -P {os.cpu_count()} -I % sh -c 'cd % && exec ./check.sh'")
    ours, theirs = bench.home.run_in_turn(sweep, xargs, runs=5)
    shutil.rmtree(tasks)
    yield Result(
        what=f"a sweep of {count:,} rooms", ours=ours, yardstick="`xargs -P`", theirs=theirs, bar=1.5, unit="s"
    )


def _measure_at_rest(bench: Bench) -> Iterator[Result]:
    """Measure an idle daemon's CPU time. This needs Linux, and gives no row elsewhere."""
    _ = bench.idle_race  # The daemon must have a session and a project to look after.
    pid = bench.home.start_daemon()
    thread_statistics = list(Path(f"/proc/{pid}/task").glob("*/schedstat"))
    time.sleep(_SECONDS_TO_CALM_DOWN)
    before = cpu_seconds(thread_statistics)
    time.sleep(_SECONDS_AT_REST)
    after = cpu_seconds(thread_statistics)
    if thread_statistics:
        yield Result(
            what="an idle daemon's CPU time",
            ours=after - before,
            yardstick="the time that passed",
            theirs=_SECONDS_AT_REST,
        )


# By the name that selects them on the command line. Each gives one row or several.
MEASUREMENTS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    "decision": _measure_decision,
    "python_shim": _measure_python_shim,
    "commands": _measure_commands,
    "large_tree": measure_large_tree,
    "many_sources": measure_many_sources,
    "large_log": measure_large_log,
    "board": measure_board,
    "long_branch": measure_long_branch,
    "longest_wait": measure_longest_wait,
    "importing": measure_import,
    "rooms": _measure_rooms,
    "peers": measure_peers,
    "tenfold": measure_growth,
    "at_rest": _measure_at_rest,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(MEASUREMENTS))
    parser.add_argument("--transcripts", type=Path, help="import these, not generated ones")
    parser.add_argument("--scale", type=float, default=1, help="multiply the files, events and transcripts")
    options = parser.parse_args()
    if (BIN / SHIM_NAME).read_bytes().startswith(b"#!"):
        sys.exit("The installed shim is the Python one. Install again with a C compiler.")

    print(TABLE_HEADING)
    with new_home() as home:
        bench = Bench(home, transcripts=options.transcripts, scale=options.scale)
        for name in options.rows or MEASUREMENTS:
            measure = MEASUREMENTS[name]
            for result in measure(bench):
                print(result, flush=True)


if __name__ == "__main__":
    main()

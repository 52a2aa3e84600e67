"""Every row of the speed table, each beside its yardstick.

python -m benchmarks.speed [--transcripts FOLDER] [--scale N] [ROW...]
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks.growth import growth
from benchmarks.peers import beside_peers
from benchmarks.rig import BIN, Home, Result, megabytes, new_home, percentile
from benchmarks.workload import Race, fill_log, new_project, work, write_transcripts
from hooks.build import write_python_shim
from supervisor.daemon import control
from supervisor.files.places import bundled
from supervisor.work.rooms import scaffold

TURNS = 30
EVENTS = 1_000_000
FILES = 100_000
RESTING = 20


@dataclass
class Bench:
    home: Home
    transcripts: Path | None
    scale: float

    @cached_property
    def project(self) -> Path:
        self.home.start()
        return new_project(self.home)

    @cached_property
    def idle(self) -> Race:
        Race(self.home).run(self.project, 2)
        race = Race(self.home).run(self.project, TURNS)
        control.ask(self.home.places, "settle")
        return race

    @property
    def session(self) -> str:
        return str(json.loads(self.idle.payloads[0])["session_id"])

    def decision(self) -> Iterator[Result]:
        yield Result("a decision, C shim", median(self.idle.ours), "`/bin/true`", median(self.idle.theirs), 3)

    def python_shim(self) -> Iterator[Result]:
        folder = self.home.root / "python-shim"
        folder.mkdir()
        (folder / "python3").symlink_to(Path(sys.executable).resolve())
        shutil.copy(bundled("hooks") / "recovery.py", folder / "supervisor-hook-recovery.py")
        write_python_shim(bundled("hooks"), folder / "supervisor-hook")
        bare = (str(folder / "python3"), "-IS", "-c", "pass")
        race = Race(self.home, (str(folder / "supervisor-hook"), "claude"), bare).run(self.project, 8)
        yield Result("a decision, Python shim", median(race.ours), "`python -IS -c pass`", median(race.theirs), 1.3)

    def peers(self) -> Iterator[Result]:
        yield from beside_peers(self.home, self.idle.payloads)

    def tenfold(self) -> Iterator[Result]:
        yield from growth(self.home, self.project, self.session)

    def at_rest(self) -> Iterator[Result]:
        """On Linux, which counts a thread's time on the processor in nanoseconds."""
        assert self.idle
        threads = list(Path(f"/proc/{self.home.start()}/task").glob("*/schedstat"))
        readings = []
        for pause in (5, RESTING):
            time.sleep(pause)
            readings.append(sum(int(file.read_text().split()[0]) for file in threads if file.exists()) / 1e9)
        if threads:
            yield Result("an idle daemon's CPU time", readings[1] - readings[0], "the time that passed", RESTING)

    def commands(self) -> Iterator[Result]:
        assert self.project
        yardstick = (sys.executable, "-c", "import typer")
        for option in ("status", "--help"):
            pairs = [(self.home.timed(self.home.command(option))[0], self.home.timed(yardstick)[0]) for _ in range(20)]
            ours, theirs = map(median, zip(*pairs, strict=True))
            yield Result(f"`supervisor {option}`", ours, "`import typer`", theirs, 2)

    def under_load(self, what: str, home: Home, argv: tuple[str, ...]) -> Result:
        """It is started again until enough decisions are timed."""
        idle, race = Race(home).run(self.project, TURNS), Race(home)
        while len(race.ours) < len(idle.ours):
            with subprocess.Popen(argv, env=home.environment, stdout=subprocess.DEVNULL) as load:
                race.run(self.project, 1, goes_on=lambda: load.poll() is None and len(race.ours) < len(idle.ours))
        return Result(
            f"99th percentile during {what}", percentile(race.ours, 0.99), "idle", percentile(idle.ours, 0.99), 5
        )

    def large_tree(self) -> Iterator[Result]:
        files, race = int(FILES * self.scale), Race(self.home)
        assert self.idle
        tree = new_project(self.home, files)
        agent, status = race.agent(tree), (shutil.which("git") or "git", "-C", str(tree), "status")
        agent.begin()
        for label, line in (("`sed -i`", "sed -i 's/= .*/= {}/' data/0/0.py"), ("a script's edit", "sh ../edit {}")):
            (self.home.root / "edit").write_text('echo "N = $1" >data/0/1.py\n')
            stops, calls, trues, statuses = [], [], [], []
            for number in range(1, 16):
                agent.prompt("Change it.")
                control.ask(self.home.places, "settle")
                time.sleep(1.5)  # The model thinks, and the look at the tree that a prompt starts is over.
                agent.run(line.format(number))
                calls += race.ours[-2:]
                trues += race.theirs[-2:]
                if not agent.stop().refusal:
                    raise RuntimeError("the edit went unseen")
                stops.append(race.ours[-1])
                statuses.append(self.home.timed(status)[0])
            yield Result(f"a stop after {label}, {files:,} files", median(stops), "`git status`", median(statuses), 2.5)
            yield Result("that shell call's decision", median(calls), "`/bin/true`", median(trues), 3)
        scanned = Race(self.home)
        while len(scanned.ours) < len(self.idle.ours):
            agent.run("sh ../edit 0")
            work(scanned.agent(self.project), 1)
        yield Result(
            "99th percentile during scans", percentile(scanned.ours, 0.99), "idle", percentile(self.idle.ours, 0.99), 5
        )

    def large_log(self) -> Iterator[Result]:
        events = int(EVENTS * self.scale)
        with new_home() as full, new_home() as empty, new_home() as long:
            fill_log(full, self.home, self.session, events)
            fill_log(long, self.home, self.session, events // 100, per_session=events)
            pid, _, _ = full.start(), empty.start(), long.start()
            races = [Race(full), Race(long), Race(empty)]
            agents = [race.agent(self.project) for race in races]
            agents[1].session = "copy0"
            for seed in range(TURNS):
                for agent in agents:
                    work(agent, 1, seed)
            stored, in_session, nothing = (median(race.ours) for race in races)
            yield Result(f"a decision, {events:,} events stored", stored, "an empty log", nothing, 1.2)
            yield Result(f"a decision, {events // 100:,} in its session", in_session, "an empty log", nothing, 1.2)
            yield Result("the daemon's memory then", megabytes(pid), "the bar", 150, 1, "MB")
            report = full.command("report", "--json")
            ours = median(full.timed(report)[0] for _ in range(3))
            yield Result("`report` over them", ours, "fetching and decoding them", seconds_to_decode(full), 2, "s")
            yield self.under_load("a report", full, report)

    def rooms(self) -> Iterator[Result]:
        count, tasks = int(1000 * self.scale), self.project / "tasks"
        for room in (tasks / str(number) for number in range(count)):
            scaffold(room)
            (room / "RESULT.md").write_text("42\n")
            (room / "check.sh").write_text("#!/bin/sh\ngrep -q 42 RESULT.md\n")
        self.home.timed(self.home.command("trust", str(tasks)))
        xargs = ("/bin/sh", "-c", f"cd {tasks} && ls | xargs -P {os.cpu_count()} -I % sh -c 'cd % && exec ./check.sh'")
        pairs = [
            [self.home.timed(argv)[0] for argv in (self.home.command("rooms", "sweep", str(tasks)), xargs)]
            for _ in range(5)
        ]
        ours, theirs = map(median, zip(*pairs, strict=True))
        shutil.rmtree(tasks)
        yield Result(f"a sweep of {count:,} rooms", ours, "`xargs -P`", theirs, 1.5, "s")

    def importing(self) -> Iterator[Result]:
        payloads = self.idle.payloads
        folder = self.transcripts or write_transcripts(self.home.root / "past", payloads, int(100 * self.scale))
        ours, theirs = [], []
        for _ in range(3):
            theirs.append(seconds_to_load(folder))
            with new_home() as home:
                home.start()
                ours.append(home.timed(home.command("import", str(folder)))[0])
        yield Result("`import`", median(ours), "`json.loads`", median(theirs), 10, "s")
        with new_home() as home:
            home.start()
            yield self.under_load("an import", home, home.command("import", str(folder)))


def seconds_to_load(folder: Path) -> float:
    began = time.perf_counter()
    for line in (line for path in folder.rglob("*.jsonl") for line in path.open("rb") if line.endswith(b"}\n")):
        json.loads(line)
    return time.perf_counter() - began


def seconds_to_decode(home: Home) -> float:
    began = time.perf_counter()
    for (body,) in sqlite3.connect(f"{home.places.database.as_uri()}?mode=ro", uri=True).execute(
        "SELECT body FROM events"
    ):
        json.loads(body)
    return time.perf_counter() - began


ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    row.__name__: row
    for row in (
        Bench.decision,
        Bench.python_shim,
        Bench.commands,
        Bench.large_tree,
        Bench.large_log,
        Bench.importing,
        Bench.rooms,
        Bench.peers,
        Bench.tenfold,
        Bench.at_rest,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--transcripts", type=Path, help="import these, not generated ones")
    parser.add_argument("--scale", type=float, default=1, help="multiply the files, events and transcripts")
    options = parser.parse_args()
    if (BIN / "supervisor-hook").read_bytes().startswith(b"#!"):
        sys.exit("The installed shim is the Python one. Install again with a C compiler.")
    print("| what | ours | against | that | ratio | bar |\n|---|--:|---|--:|--:|--:|")
    with new_home() as home:
        bench = Bench(home, options.transcripts, options.scale)
        for name in options.rows or ROWS:
            for result in ROWS[name](bench):
                print(result, flush=True)


if __name__ == "__main__":
    main()

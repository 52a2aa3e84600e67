"""What the rows of the speed table share: one home, one project, and one session that was timed on an idle daemon."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks.rig import Home, Result, percentile
from benchmarks.workload import Race, new_project

TURNS = 30  # Of a timed session.


@dataclass
class Bench:
    """The setting of a run of `benchmarks.speed`. Each part is made when a row first needs it."""

    home: Home
    transcripts: Path | None  # Real ones to import, in place of generated ones.
    scale: float  # Multiplies the numbers of files, events, rooms and transcripts.

    def scaled(self, size: int) -> int:
        return int(size * self.scale)

    @cached_property
    def project(self) -> Path:
        """A small project. Asking for it also starts the home's daemon."""
        self.home.start_daemon()
        return new_project(self.home)

    @cached_property
    def idle_race(self) -> Race:
        """A session that was timed while the daemon had nothing else to do."""
        Race(self.home).play(self.project, turns=2)  # This only warms the daemon up.
        race = Race(self.home)
        race.play(self.project, turns=TURNS)
        self.home.settle()
        return race

    @property
    def idle_session(self) -> str:
        """The id of that session, which other logs are filled with."""
        return str(json.loads(self.idle_race.payloads[0])["session_id"])

    def decisions_during(self, what: str, home: Home, load: Sequence[str]) -> Result:
        """Time decisions while the program `load` runs. It is started again until enough of them are timed."""
        idle = Race(home)
        idle.play(self.project, turns=TURNS)
        loaded = Race(home)

        def needs_more() -> bool:
            return len(loaded.shim_seconds) < len(idle.shim_seconds)

        while needs_more():
            with subprocess.Popen(load, env=home.environment, stdout=subprocess.DEVNULL) as process:
                loaded.play(self.project, turns=1)
                while process.poll() is None and needs_more():
                    loaded.play(self.project, turns=1)
        return compare_slowest_decisions(what, loaded=loaded, idle=idle)


def compare_decisions(what: str, race: Race, *, yardstick: str = "`/bin/true`", bar: float = 2) -> Result:
    """The median decision against the race's own yardstick."""
    return Result(
        what=what, ours=median(race.shim_seconds), yardstick=yardstick, theirs=median(race.yardstick_seconds), bar=bar
    )


def compare_slowest_decisions(what: str, *, loaded: Race, idle: Race) -> Result:
    return Result(
        what=f"99th percentile during {what}",
        ours=percentile(loaded.shim_seconds, 0.99),
        yardstick="idle",
        theirs=percentile(idle.shim_seconds, 0.99),
        bar=3,
    )

"""A throwaway home, and a stopwatch for whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from supervisor.daemon import control
from supervisor.files.places import Places

BIN = Path(sys.executable).parent
SHIM = (str(BIN / "supervisor-hook"), "claude")
TRUE = ("/bin/true",)


class Result(NamedTuple):
    what: str
    ours: float
    against: str
    theirs: float
    bar: float | None = None
    unit: str = "ms"

    def __str__(self) -> str:
        factor, ratio = 1000 if self.unit == "ms" else 1, self.ours / self.theirs
        ours, theirs = (f"{value * factor:,.2f} {self.unit}" for value in (self.ours, self.theirs))
        bar = f"{self.bar}x" + ", MISSED" * (ratio > self.bar) if self.bar else ""
        return f"| {self.what} | {ours} | {self.against} | {theirs} | {ratio:.2f}x | {bar} |"


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def places(self) -> Places:
        return Places.under(self.root / "supervisor")

    @property
    def environment(self) -> dict[str, str]:
        identity = {f"GIT_{role}_{key}": "bench" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        path = f"{BIN}:{os.environ['PATH']}"
        return {"HOME": str(self.root), "SUPERVISOR_HOME": str(self.places.config), "PATH": path, **identity}

    def command(self, *args: str) -> tuple[str, ...]:
        return str(BIN / "supervisor"), *args

    def shell(self, line: str, folder: Path) -> None:
        subprocess.run(line, shell=True, cwd=folder, env=self.environment, check=True, capture_output=True)

    def timed(self, argv: Sequence[str], stdin: bytes = b"", more: Mapping[str, str] = {}) -> tuple[float, bytes]:
        """Seconds from a process's start to its exit, and what it printed."""
        environment = self.environment | dict(more)
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            os.pwrite(given.fileno(), stdin, 0)
            files = [(os.POSIX_SPAWN_DUP2, given.fileno(), 0), (os.POSIX_SPAWN_DUP2, printed.fileno(), 1)]
            began = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(argv[0], list(argv), environment, file_actions=files), 0)
            took = time.perf_counter() - began
            if os.waitstatus_to_exitcode(status) not in (0, 1):
                raise RuntimeError(f"{argv} ended with {status}")
            printed.seek(0)
            return took, printed.read()

    def start(self) -> int:
        self.timed(self.command("start"))
        control.ask(self.places, "settle")
        time.sleep(1)  # Its worker process is still loading.
        return control.start(self.places).pid


@contextmanager
def new_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="bench") as root:
        home = Home(Path(root).resolve())
        try:
            yield home
        finally:
            control.stop(home.places)


def percentile(samples: Sequence[float], share: float) -> float:
    return sorted(samples)[min(int(len(samples) * share), len(samples) - 1)]


def megabytes(pid: int) -> float:
    """Resident memory of a process and its children."""
    rows = (line.split() for line in subprocess.check_output(["ps", "-axo", "pid=,ppid=,rss="], text=True).splitlines())
    return sum(int(size) for own, parent, size in rows if str(pid) in (own, parent)) / 1024

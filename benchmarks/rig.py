"""What every benchmark needs: a throwaway home, a stopwatch for whole processes, and a row to show a result in."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from supervisor.daemon import control
from supervisor.files.places import Places

BIN = Path(sys.executable).parent
SHIM = (str(BIN / "supervisor-hook"), "claude")
TRUE = ("/bin/true",)  # It costs only what starting any process costs.

TABLE_HEADING = "| what | ours | against | that | ratio | bar |\n|---|--:|---|--:|--:|--:|"
_UNIT_FACTORS = {"ms": 1000, "s": 1, "MB": 1}  # Times are measured in seconds.


@dataclass(frozen=True, kw_only=True)
class Result:
    """A row of the Markdown table: our figure beside a yardstick's, so that the ratio holds on other machines."""

    what: str
    ours: float
    yardstick: str
    theirs: float
    bar: float | None = None  # The highest ratio that we accept.
    unit: str = "ms"

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        bar = ""
        if self.bar:
            bar = f"{self.bar}x"
            if ratio > self.bar:
                bar += ", MISSED"
        ours = self._with_unit(self.ours)
        theirs = self._with_unit(self.theirs)
        return f"| {self.what} | {ours} | {self.yardstick} | {theirs} | {ratio:.2f}x | {bar} |"

    def _with_unit(self, value: float) -> str:
        return f"{value * _UNIT_FACTORS[self.unit]:,.2f} {self.unit}"


class Timing(NamedTuple):
    """How long a process took from its start to its exit, and what it printed."""

    seconds: float
    stdout: bytes


class Medians(NamedTuple):
    """The median seconds of two programs that ran in turn."""

    ours: float
    theirs: float


@dataclass(frozen=True)
class Home:
    """A home folder with a log and a daemon of its own. What runs in it has nothing of the user's but PATH."""

    root: Path

    @property
    def places(self) -> Places:
        return Places.under(self.root / "supervisor")

    @property
    def environment(self) -> dict[str, str]:
        return {
            "HOME": str(self.root),
            "SUPERVISOR_HOME": str(self.places.config),
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "GIT_AUTHOR_NAME": "bench",
            "GIT_AUTHOR_EMAIL": "bench",
            "GIT_COMMITTER_NAME": "bench",
            "GIT_COMMITTER_EMAIL": "bench",
        }

    def run_shell(self, line: str, folder: Path) -> None:
        subprocess.run(line, shell=True, cwd=folder, env=self.environment, check=True, capture_output=True)

    def run(self, argv: Sequence[str], stdin: bytes = b"", extra_environment: Mapping[str, str] = {}) -> Timing:
        """Run a program and time it. It may exit with 1, as a command with findings does."""
        environment = self.environment | dict(extra_environment)
        # With files in place of pipes, and no `subprocess`, the stopwatch covers little but the program itself.
        with tempfile.TemporaryFile() as input_file, tempfile.TemporaryFile() as output_file:
            os.pwrite(input_file.fileno(), stdin, 0)
            redirections = [
                (os.POSIX_SPAWN_DUP2, input_file.fileno(), 0),
                (os.POSIX_SPAWN_DUP2, output_file.fileno(), 1),
            ]
            began = time.perf_counter()
            pid = os.posix_spawn(argv[0], list(argv), environment, file_actions=redirections)
            _, status = os.waitpid(pid, 0)
            seconds = time.perf_counter() - began
            if os.waitstatus_to_exitcode(status) not in (0, 1):
                raise RuntimeError(f"{argv} ended with {status}")
            output_file.seek(0)
            return Timing(seconds, output_file.read())

    def median_seconds(self, argv: Sequence[str], *, runs: int) -> float:
        return median(self.run(argv).seconds for _ in range(runs))

    def run_in_turn(self, ours: Sequence[str], theirs: Sequence[str], *, runs: int) -> Medians:
        """Time two programs in turn, so that a change in the machine's load falls on both alike."""
        our_seconds = []
        their_seconds = []
        for _ in range(runs):
            our_seconds.append(self.run(ours).seconds)
            their_seconds.append(self.run(theirs).seconds)
        return Medians(median(our_seconds), median(their_seconds))

    def settle(self) -> None:
        """Wait until the daemon has finished its work in the background."""
        control.ask(self.places, "settle")

    def start_daemon(self) -> int:
        """Start the daemon if need be, wait until it is idle, and return its pid."""
        self.run(supervisor("start"))
        self.settle()
        time.sleep(1)  # Its worker process is still loading.
        return control.start(self.places, may_spawn=False).pid


@contextmanager
def new_home() -> Iterator[Home]:
    """Yield an empty home. Afterwards its daemon is stopped and its folder removed."""
    with tempfile.TemporaryDirectory(prefix="bench") as root:
        home = Home(Path(root).resolve())
        try:
            yield home
        finally:
            control.stop(home.places)


def supervisor(*arguments: str) -> tuple[str, ...]:
    """Return the argv that runs the installed `supervisor` with these arguments."""
    return (str(BIN / "supervisor"), *arguments)


def percentile(samples: Sequence[float], share: float) -> float:
    index = min(int(len(samples) * share), len(samples) - 1)
    return sorted(samples)[index]


def cpu_seconds(thread_statistics: list[Path]) -> float:
    """Add up threads' time on the processor. A `schedstat` file begins with it, in nanoseconds."""
    nanoseconds = [int(file.read_text().split()[0]) for file in thread_statistics if file.exists()]
    return sum(nanoseconds) / 1e9


def resident_megabytes(pid: int) -> float:
    """Return the resident memory of a process and its children."""
    listing = subprocess.check_output(["ps", "-axo", "pid=,ppid=,rss="], text=True)
    kilobytes = 0
    for line in listing.splitlines():
        process, parent, size = line.split()
        if str(pid) in (process, parent):
            kilobytes += int(size)
    return kilobytes / 1024

"""The speed table's rows for the board: its pages over a large log, and what an open board costs a decision."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.bench import TURNS, Bench, compare_decisions, compare_slowest_decisions
from benchmarks.board_viewer import Viewer
from benchmarks.rig import Home, Result, cpu_seconds, new_home, resident_megabytes, supervisor
from benchmarks.workload import Race, fill_log, play_session, pretend_to_run
from supervisor.clients.claude.puppet import Puppet

_EVENTS = 1_000_000
_LONG_SESSION_SHARE = 0.02
_LONG_SESSION = "copy0"
_LIVE_SESSIONS = 5
_TURNS_PER_REFUSAL = 5
_ROUNDS = 11
_SECONDS_AT_REST = 10
_TESTS_PASSED = "40 passed in 0.31s"
_CHECKOUT = Path(__file__).parent.parent

_PAGES = {
    "the board": "/",
    "the sessions": "/sessions",
    "a search": "/sessions?q=step+m1.py",
    "the long session": f"/sessions/{_LONG_SESSION}",
    "the catches": "/catches",
    "the report": "/report",
}
_ANOTHER_PERIOD = "/report?since=89d"


@dataclass(frozen=True)
class _Board:
    """A running board, and the agent of its long session."""

    home: Home
    pid: int
    link: str
    viewer: Viewer
    agent: Puppet
    seconds_to_fill_cache: float
    seconds_to_start: float  # Until every session can be searched.


def measure_board(bench: Bench) -> Iterator[Result]:
    events = bench.scaled(_EVENTS)
    session = _session_with_refusals(bench)
    with _board_over(bench, session, events) as full:
        with _board_over(bench, session, events // 10) as tenth:
            yield Result(
                what=f"working out {events:,} events for the board, once",
                ours=full.seconds_to_fill_cache,
                yardstick="a tenth of them",
                theirs=tenth.seconds_to_fill_cache,
                unit="s",
            )
            yield Result(
                what="the board's start, until all of them can be searched",
                ours=full.seconds_to_start,
                yardstick="a tenth of them",
                theirs=tenth.seconds_to_start,
                unit="s",
            )
            time.sleep(_SECONDS_AT_REST)  # Both have now been open for a while, on their first page.
            yield Result(
                what="making the report for another period",
                ours=full.viewer.seconds_until_whole(_ANOTHER_PERIOD),
                yardstick="a tenth of the log",
                theirs=tenth.viewer.seconds_until_whole(_ANOTHER_PERIOD),
            )
            for name, path in _PAGES.items():
                yield from _compare_pages(name, path, full=full, tenth=tenth)
        yield _measure_update(full)
        yield from _measure_decisions(bench, full)
        yield from _measure_at_rest(full)


def _session_with_refusals(bench: Bench) -> str:
    """Play the session that the logs are filled with. Without refusals, the catches would have nothing to do."""
    agent = _untimed_agent(bench.home, bench.project)
    for turn in range(TURNS):
        play_session(agent, turns=1, seed=turn)
        if turn % _TURNS_PER_REFUSAL == 0:
            agent.prompt("Add a step.")
            agent.edit("shop/m1.py", "return ", f"return {turn} * ")
            if not agent.stop().refusal:
                raise RuntimeError("a stop with an untested change was not refused")
            pretend_to_run(agent, "uv run pytest -q", _TESTS_PASSED)
            agent.stop()
    bench.home.settle()
    return agent.session


def _untimed_agent(home: Home, project: Path) -> Puppet:
    return Race(home).new_agent(project)


@contextmanager
def _board_over(bench: Bench, session: str, events: int) -> Iterator[_Board]:
    with new_home() as home:
        fill_log(home, source=bench.home, session=session, events=int(events * (1 - _LONG_SESSION_SHARE)))
        fill_log(home, source=bench.home, session=session, events=events + 1, as_one_session=True)
        home.start_daemon()
        for seed in range(_LIVE_SESSIONS):
            play_session(_untimed_agent(home, bench.project), turns=1, seed=seed)
        agent = _untimed_agent(home, bench.project)
        agent.session = _LONG_SESSION

        filling = home.run((sys.executable, "-m", "supervisor.reports.cache_filling"))  # As the daemon would have done.

        began = time.perf_counter()
        command = supervisor("ui", "--no-open", "--port", "0")
        with _running(command, home) as process:
            assert process.stdout
            link = process.stdout.readline().split()[-1]
            viewer = Viewer(link)
            viewer.seconds_until_whole(_PAGES["a search"])
            seconds = time.perf_counter() - began
            if "<mark>" not in viewer.fetch(_PAGES["a search"]):
                raise RuntimeError("the search finds nothing, and so would have no rows to render")
            yield _Board(home, process.pid, link, viewer, agent, filling.seconds, seconds)


@contextmanager
def _running(command: tuple[str, ...], home: Home) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, cwd=_CHECKOUT, env=home.environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
            if process.poll() is not None:
                raise RuntimeError(f"{command[:3]} ended early, with {process.returncode}")
        finally:
            process.terminate()


def _compare_pages(name: str, path: str, *, full: _Board, tenth: _Board) -> Iterator[Result]:
    """Time a page's first visit, and then later ones. The long session grows by a turn before each of those.

    The board, the sessions and a search only draw what the monitor has read, which the rows of the start and of an
    update time. The report is kept, so only another period's row shows what it costs to make.
    """
    yardstick = "a tenth of the log"
    yield Result(
        what=f"{name}, on its first visit",
        ours=full.viewer.seconds_until_whole(path),
        yardstick=yardstick,
        theirs=tenth.viewer.seconds_until_whole(path),
        bar=3,
    )
    full_seconds: list[float] = []
    tenth_seconds: list[float] = []
    for seed in range(_ROUNDS):
        for board, seconds in ((full, full_seconds), (tenth, tenth_seconds)):
            board.agent.prompt("Go on.")
            board.agent.read(f"shop/m{seed}.py")
            pretend_to_run(board.agent, "uv run pytest -q", _TESTS_PASSED)
            board.agent.stop()
            seconds.append(board.viewer.seconds_until_whole(path))
    yield Result(
        what=f"{name}, on a later visit",
        ours=median(full_seconds),
        yardstick=yardstick,
        theirs=median(tenth_seconds),
        bar=3,
    )


def _measure_update(board: _Board) -> Result:
    """From a hook's start until an update has been heard, and the page that is then fetched shows the call."""
    updates = board.viewer.updates()
    seconds = []
    for number in range(_ROUNDS):
        command = f"sleep {number}.5"
        began = time.perf_counter()
        board.agent.propose(command)
        if not any(command in board.viewer.fetch("/") for _ in updates):
            raise RuntimeError("the stream of updates ended before the board showed the call")
        seconds.append(time.perf_counter() - began)
    return Result(what="the slowest update of the board", ours=max(seconds), yardstick="a second", theirs=1, bar=1)


def _measure_decisions(bench: Bench, board: _Board) -> Iterator[Result]:
    watched = Race(board.home)
    with _running((sys.executable, "-m", "benchmarks.board_viewer", board.link, "/"), board.home):
        watched.play(bench.project, turns=TURNS)
    yield compare_decisions("a decision, with the board open", watched)
    yield compare_slowest_decisions("the board's updates", loaded=watched, idle=bench.idle_race)


def _measure_at_rest(board: _Board) -> Iterator[Result]:
    """The CPU time needs Linux, and has no row elsewhere."""
    daemon = board.home.start_daemon()
    yield Result(
        what="the board's memory",
        ours=resident_megabytes(board.pid),
        yardstick="the daemon's",
        theirs=resident_megabytes(daemon),
        unit="MB",
    )
    time.sleep(_SECONDS_AT_REST)  # The daemon's upkeep still writes to the log.
    if thread_statistics := list(Path(f"/proc/{board.pid}/task").glob("*/schedstat")):
        before = cpu_seconds(thread_statistics)
        time.sleep(_SECONDS_AT_REST)
        spent = cpu_seconds(thread_statistics) - before
        yield Result(
            what="the board's CPU time, with no page open",
            ours=spent,
            yardstick="the time that passed",
            theirs=_SECONDS_AT_REST,
        )

"""The speed table's rows for growth: what ten times the size costs, along each axis that users grow on."""

import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench
from benchmarks.rig import Home, Result, new_home, supervisor
from benchmarks.workload import Race, fill_log, new_project, play_session, pretend_to_run

_PASSED_LINE = "tests/test_cart.py::test_cart PASSED    [ 50%]\n"
_LINES_PER_KILOBYTE = 22


def _time_report(home: Home) -> float:
    home.start_daemon()
    return home.median_seconds(supervisor("report", "--json"), runs=3)


def _time_report_over_events(bench: Bench, count: int) -> float:
    with new_home() as home:
        fill_log(home, source=bench.home, session=bench.idle_session, events=count)
        return _time_report(home)


def _time_report_over_skills(bench: Bench, count: int) -> float:
    with new_home() as home:
        fill_log(home, source=bench.home, session=bench.idle_session, events=10_000)
        for number in range(count):
            folder = home.root / f".claude/skills/s{number}"
            folder.mkdir(parents=True)
            body = " ".join(f"step{number * word}" for word in range(200))
            (folder / "SKILL.md").write_text(f"---\nname: s{number}\ndescription: Task {number}.\n---\n{body}\n")
        return _time_report(home)


def _time_decision_among_sessions(bench: Bench, count: int) -> float:
    race = Race(bench.home)
    agents = [race.new_agent(bench.project) for _ in range(count)]
    for agent in agents:
        agent.begin()
    race.shim_seconds.clear()  # Only the reads count.
    for number in range(200):
        agents[number % count].read("shop/m1.py")
    return median(race.shim_seconds)


def _time_stop_among_files(bench: Bench, count: int) -> float:
    race = Race(bench.home)
    agent = race.new_agent(new_project(bench.home, extra_files=count))
    play_session(agent, turns=1)
    stop_seconds = []
    for number in range(5):
        agent.prompt("Change it.")
        time.sleep(0.5)  # The model thinks.
        agent.run(f"python -c \"open('data/0/1.py', 'w').write('N = {number}')\"")
        agent.stop()
        stop_seconds.append(race.shim_seconds[-1])
    return median(stop_seconds)


def _time_result_of_size(bench: Bench, kilobytes: int) -> float:
    race = Race(bench.home)
    agent = race.new_agent(bench.project)
    output = _PASSED_LINE * _LINES_PER_KILOBYTE * kilobytes
    result_seconds = []
    for _ in range(30):
        pretend_to_run(agent, "pytest -v", output)
        result_seconds.append(race.shim_seconds[-1])  # A call's second hook is the one with the output.
    return median(result_seconds)


class _Axis(NamedTuple):
    """Something that is timed at one size, and at ten times that."""

    what: str
    size: int
    unit: str
    seconds_at: Callable[[Bench, int], float]


_AXES = (
    _Axis(what="`report`", size=20_000, unit="events", seconds_at=_time_report_over_events),
    _Axis(what="`report`", size=50, unit="skills", seconds_at=_time_report_over_skills),
    _Axis(what="a decision", size=10, unit="sessions at once", seconds_at=_time_decision_among_sessions),
    _Axis(what="a stop after a script's edit", size=2_000, unit="files", seconds_at=_time_stop_among_files),
    _Axis(what="a check's result", size=30, unit="kB of output", seconds_at=_time_result_of_size),
)


def measure_growth(bench: Bench) -> Iterator[Result]:
    for axis in _AXES:
        tenfold_size = axis.size * 10
        small = axis.seconds_at(bench, axis.size)
        large = axis.seconds_at(bench, tenfold_size)
        yield Result(
            what=f"{axis.what}, {tenfold_size:,} {axis.unit}", ours=large, yardstick=f"{axis.size:,}", theirs=small
        )

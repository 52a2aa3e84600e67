"""The speed table's rows for a log of a million events: decisions, memory and the report."""

import json
import sqlite3
import sys
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.bench import TURNS, Bench
from benchmarks.rig import Home, Result, new_home, resident_megabytes, supervisor
from benchmarks.workload import Race, fill_log, play_session

_EVENTS = 1_000_000
_MEMORY_BAR_MEGABYTES = 130


def measure_large_log(bench: Bench) -> Iterator[Result]:
    events = bench.scaled(_EVENTS)
    session_events = events // 100
    with new_home() as full_home, new_home() as empty_home, new_home() as long_session_home:
        session = bench.idle_session
        fill_log(full_home, source=bench.home, session=session, events=events)
        fill_log(long_session_home, source=bench.home, session=session, events=session_events, as_one_session=True)
        full_daemon_pid = full_home.start_daemon()
        empty_home.start_daemon()
        long_session_home.start_daemon()

        full = Race(full_home)
        long_session = Race(long_session_home)
        empty = Race(empty_home)
        full_agent = full.new_agent(bench.project)
        long_session_agent = long_session.new_agent(bench.project)
        long_session_agent.session = "copy0"  # It goes on with the session that fills its log.
        empty_agent = empty.new_agent(bench.project)
        # They take turns, so that a change in the machine's load falls on all alike.
        for seed in range(TURNS):
            for agent in (full_agent, long_session_agent, empty_agent):
                play_session(agent, turns=1, seed=seed)

        yield _compare_decisions(f"{events:,} events stored", full, empty=empty)
        yield _compare_decisions(f"{session_events:,} in its session", long_session, empty=empty)
        yield Result(
            what="the daemon's memory then",
            ours=resident_megabytes(full_daemon_pid),
            yardstick="the bar",
            theirs=_MEMORY_BAR_MEGABYTES,
            bar=1,
            unit="MB",
        )
        yield from _measure_listings(full_home, empty_home)
        report = supervisor("report", "--json")
        yield Result(
            what="`report` over them",
            ours=full_home.median_seconds(report, runs=3),
            yardstick="fetching and decoding them",
            theirs=_seconds_to_decode_log(full_home),
            bar=0.7,
            unit="s",
        )
        yield bench.decisions_during("a report", full_home, load=report)


def _measure_listings(full: Home, empty: Home) -> Iterator[Result]:
    ours, theirs = full.run_in_turn(supervisor("status"), (sys.executable, "-c", "import typer"), runs=20)
    yield Result(what="`status` then", ours=ours, yardstick="`import typer`", theirs=theirs, bar=1.6)
    sessions = supervisor("sessions")
    yield Result(
        what="`sessions` then",
        ours=full.median_seconds(sessions, runs=5),
        yardstick="a log of one session",
        theirs=empty.median_seconds(sessions, runs=5),
        bar=2,
        unit="s",
    )


def _compare_decisions(condition: str, race: Race, *, empty: Race) -> Result:
    return Result(
        what=f"a decision, {condition}",
        ours=median(race.shim_seconds),
        yardstick="an empty log",
        theirs=median(empty.shim_seconds),
        bar=1.1,
    )


def _seconds_to_decode_log(home: Home) -> float:
    began = time.perf_counter()
    database = sqlite3.connect(f"{home.places.database.as_uri()}?mode=ro", uri=True)
    for (body,) in database.execute("SELECT body FROM events"):
        json.loads(body)
    database.close()
    return time.perf_counter() - began

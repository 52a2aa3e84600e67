"""`supervisor status`: whether the daemon is running. Scripts poll it, so it imports nothing slow."""

import time
from contextlib import closing
from dataclasses import asdict
from typing import Any, NoReturn

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import ago, finish, print_json, say, weekday_and_time
from supervisor.daemon import control
from supervisor.daemon.lock import daemon_pid
from supervisor.daemon.protocol import DaemonStatus
from supervisor.files.places import Places, tilde
from supervisor.text.wording import counted

app = typer.Typer()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the daemon is running.

    It also shows how many events are logged, any pause, and any problem that the daemon has. Exits 1 if it is not
    running.
    """
    places = Places.from_environment()
    try:
        daemon = control.status(places)
    except control.OutOfReach:
        _report_from_files(places, as_json=as_json)
    if daemon is None:
        if as_json:
            print_json({"running": False, "pid": None, "events": _count_stored_events(places)})
        else:
            say("Not running. Run `supervisor start`.", "bad")
    elif as_json:
        print_json({"running": True, "reachable": True, **asdict(daemon)})
    else:
        _print_running(daemon)
    finish(has_findings=daemon is None)


def _print_running(daemon: DaemonStatus) -> None:
    say(f"Running, as pid {daemon.pid}, started {ago(daemon.started)}. {counted(daemon.events, 'event')} logged.")
    for pause in daemon.pauses:
        say(_describe_pause(pause), "doubt")
    if daemon.problem:
        say(daemon.problem, "bad")


def _report_from_files(places: Places, *, as_json: bool) -> NoReturn:
    """Where the daemon cannot be asked, its lock tells whether it runs, and the log tells the rest."""
    from supervisor.cli.log_access import read_only_policies

    try:
        pid = daemon_pid(places)
        with control.open_log(places) as log:
            events = log.last_position()
            policies = read_only_policies(log)
    except OSError:  # It may well be running.
        raise control.OutOfReach from None

    if pid is None:
        if as_json:
            print_json({"running": False, "pid": None, "events": events})
        else:
            say("Not running. Run `supervisor start` in a terminal of your own.", "bad")
        finish(has_findings=True)

    pauses = [pause.model_dump(exclude={"agent"}) for pause in policies.global_state.active_pauses(time.time())]
    problem = policies.load(str(places.policy)).problem
    started = places.lock.stat().st_mtime  # When it wrote its pid there.
    daemon = DaemonStatus(pid=pid, version="", started=started, events=events, pauses=pauses, problem=problem)
    if as_json:
        print_json({"running": True, "reachable": False, **asdict(daemon)})
    else:
        _print_running(daemon)
        say("It is out of reach from here, as inside a client's sandbox. Commands that only read still work.", "quiet")
    finish(has_findings=False)


def _describe_pause(pause: dict[str, Any]) -> str:
    end = "`supervisor resume`"
    if pause["until"]:
        end = weekday_and_time(pause["until"])
    scope = pause["gate"]
    if scope == "*":
        scope = "All gates"
    if pause["project"]:
        scope += f" in {tilde(pause['project'])}"
    return f"Paused until {end}: {scope}."


def _count_stored_events(places: Places) -> int:
    import sqlite3  # Loading the store and SQLAlchemy would make this command five times as slow.

    if not places.database.exists() or places.database.stat().st_size == 0:
        return 0
    with closing(sqlite3.connect(f"{places.database.as_uri()}?mode=ro", uri=True)) as connection:
        [last_position] = connection.execute("SELECT max(position) FROM events").fetchone()
    return int(last_position or 0)

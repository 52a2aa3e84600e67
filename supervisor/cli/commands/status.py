"""`supervisor status`: whether the daemon runs, and what the agents do. Scripts poll it, so it imports nothing slow."""

import time
from contextlib import closing
from dataclasses import asdict
from typing import Any, NoReturn

import typer

from supervisor.cli.options import AsJson
from supervisor.cli.output import ago, finish, for_whoever_still_reads, print_json, say, weekday_and_time
from supervisor.daemon import control
from supervisor.daemon.lock import daemon_pid
from supervisor.daemon.protocol import DaemonStatus
from supervisor.files.places import Places, plugin_environment, tilde
from supervisor.reports.overviews.overview import Overview, most_pressing_first
from supervisor.text.wording import counted

app = typer.Typer()

_MAX_SESSIONS_SHOWN = 10


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the daemon runs, and which sessions are live.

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
        print_json({"running": True, "reachable": True, **asdict(daemon), "sessions": _as_json(_live_sessions(places))})
    else:
        _print_running(daemon)
        with for_whoever_still_reads():
            _print_sessions(_live_sessions(places))
    finish(has_findings=daemon is None)


def _live_sessions(places: Places) -> list[Overview]:
    try:
        overviews = control.ask_overviews(places)
    except (control.RequestRefused, control.DaemonDown, control.DaemonSilent):  # As from one of an earlier version.
        return _live_sessions_in_the_log(places)
    now = time.time()
    aged = (overview.as_of(now) for overview in overviews)
    return most_pressing_first(overview for overview in aged if overview.is_live)


def _live_sessions_in_the_log(places: Places) -> list[Overview]:
    from supervisor.reports.overviews.source import OverviewSource

    with control.open_log(places) as log, OverviewSource(log, places.overviews) as source:
        return source.live()


def _as_json(overviews: list[Overview]) -> list[dict[str, Any]]:
    return [
        each.to_json() | {"client": each.client, "project": each.project, "last": each.active} for each in overviews
    ]


def _print_sessions(overviews: list[Overview]) -> None:
    if not overviews:
        say("No session is live.", "quiet")
        return
    from supervisor.cli.overviews import id_length, print_overviews

    heading = counted(len(overviews), "live session")
    if needing_user := sum(overview.needs_user for overview in overviews):
        heading += f", {needing_user} in need of you"
    say()
    say(f"{heading}:", "strong")
    print_overviews(overviews[:_MAX_SESSIONS_SHOWN], id_length([overview.id for overview in overviews]))
    if len(overviews) > _MAX_SESSIONS_SHOWN:
        say(f"`supervisor sessions` lists {len(overviews) - _MAX_SESSIONS_SHOWN} more.", "quiet")


def _print_running(daemon: DaemonStatus) -> None:
    say(f"Running, as pid {daemon.pid}, started {ago(daemon.started)}. {counted(daemon.events, 'event')} logged.")
    if plugin_environment():
        say("Installed as a plugin of Claude Code.", "quiet")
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
    live = _live_sessions_in_the_log(places)
    if as_json:
        print_json({"running": True, "reachable": False, **asdict(daemon), "sessions": _as_json(live)})
    else:
        _print_running(daemon)
        say("It is out of reach from here, as inside a client's sandbox. Commands that only read still work.", "quiet")
        with for_whoever_still_reads():
            _print_sessions(live)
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

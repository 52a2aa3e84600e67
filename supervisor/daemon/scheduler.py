"""Recurring work. A job for a set day would be lost if the machine slept, so each often asks whether it is due."""

import asyncio
import datetime
import logging
import sys
import time

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from supervisor.daemon.operations import Operations
from supervisor.events import ReportWritten
from supervisor.reports.period import Period
from supervisor.store.queries import list_sessions

IDLE_SESSION = 3600.0
logger = logging.getLogger(__name__)


def start_scheduler(operations: Operations) -> AsyncIOScheduler:
    scheduler = AsyncIOScheduler(timezone=datetime.UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
    now = datetime.datetime.now(datetime.UTC)
    scheduler.add_job(write_monthly_report, "interval", [operations], hours=1, next_run_time=now)
    scheduler.add_job(drop_idle_sessions, "interval", [operations], hours=1)
    scheduler.add_job(ship_and_archive, "interval", [operations], minutes=15, next_run_time=now)
    scheduler.start()
    return scheduler


async def drop_idle_sessions(operations: Operations) -> None:
    operations.engine.sessions.drop_idle(before=time.time() - IDLE_SESSION)


async def write_monthly_report(operations: Operations) -> None:
    today, engine = datetime.date.today(), operations.engine
    period, settings = Period.month_before(today), engine.policies.own().report
    if period.month in engine.settings.reports or today.day < settings.day:
        return
    await operations.catch_up()
    if not list_sessions(operations.log, *period.times):
        return
    path = operations.places.reports / f"{period.month}.html"
    forms = ("--html", str(path), "--markdown", str(path.with_suffix(".md")))
    complaint = await run_aside("report", "--month", period.month, *forms)
    if complaint is None and path.exists():
        engine.record(ReportWritten(month=period.month, path=str(path)))
    else:
        logger.error("Could not write the report for %s: %s", period.month, complaint)


async def ship_and_archive(operations: Operations) -> None:
    """In this order, so that no session leaves the log before the team has it."""
    engine = operations.engine
    if operations.ends_if_outdated():
        return
    policy = engine.policies.own()
    if policy.team.store and (complaint := await run_aside("sync")) is not None:
        logger.warning("Could not sync: %s", complaint)
    elif policy.log.keep_days and time.time() > engine.settings.hold_until:
        with operations.ending_on_damage():
            await operations.catch_up()
            await engine.keeper.archive_older_than(policy.log.keep_days)


async def run_aside(*arguments: str) -> str | None:
    """Run one of our commands at a low priority. Returns its complaint, if it fails."""
    command = ("nice", sys.executable, "-P", "-m", "supervisor", *arguments)
    nowhere, pipe = asyncio.subprocess.DEVNULL, asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=nowhere, stdout=nowhere, stderr=pipe)
    try:
        _, complaint = await process.communicate()
    except asyncio.CancelledError:
        process.kill()
        return "the daemon was stopped"
    return None if process.returncode in (0, 1) else complaint.decode(errors="replace").strip()

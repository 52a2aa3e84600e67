"""The daemon's life, from taking the lock to a clean end."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import time
from collections.abc import Awaitable
from logging.handlers import RotatingFileHandler

from supervisor import __version__
from supervisor.daemon import control
from supervisor.daemon.lock import take_lock
from supervisor.daemon.operations import Operations
from supervisor.daemon.protocol import Request
from supervisor.daemon.scheduler import start_scheduler
from supervisor.daemon.server import Server, inherited_socket, listen
from supervisor.daemon.upkeep import Upkeep
from supervisor.daemon.watcher import watch
from supervisor.events import EVENT_TYPES
from supervisor.files.places import Places
from supervisor.text.errors import UserError

LOG_BYTES = 1 << 20
LOCK_PATIENCE = 10.0
logger = logging.getLogger("supervisor")


def run(places: Places) -> None:
    os.umask(0o077)
    inherited = inherited_socket()
    lock = wait_for_lock(places, answered_by_us=inherited is not None)
    os.pwrite(lock, b"%d\n" % os.getpid(), 0)
    os.chdir(places.state)  # Else we would keep the folder that we were started in from being unmounted.
    handlers: list[logging.Handler] = [RotatingFileHandler(places.daemon_log, maxBytes=LOG_BYTES, backupCount=2)]
    handlers += [logging.StreamHandler()] * sys.stderr.isatty()
    logging.basicConfig(handlers=handlers, format="%(asctime)s %(levelname)s %(message)s")
    logger.setLevel(logging.INFO)
    try:
        asyncio.run(serve(places, inherited))
    except Exception as error:
        logger.error("%s", error, exc_info=not isinstance(error, UserError))
        raise
    finally:
        os.close(lock)


def wait_for_lock(places: Places, answered_by_us: bool) -> int:
    """A command may hold it for a moment."""
    deadline = time.monotonic() + LOCK_PATIENCE
    while (lock := take_lock(places)) is None:
        status = None if answered_by_us else control.status(places)
        if status or time.monotonic() > deadline:
            holder = f"The daemon is running already, as pid {status.pid}" if status else f"{places.lock} is held"
            raise UserError(f"{holder}. `supervisor stop` ends it.")
        time.sleep(0.05)
    return lock


async def serve(places: Places, inherited: socket.socket | None) -> None:
    places.stopped.unlink(missing_ok=True)
    operations = Operations(places)
    upkeep = Upkeep(operations)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, operations.stopping.set)

    def handle(request: Request) -> Awaitable[bytes]:
        upkeep.schedule()
        return operations.handle(request)

    def files_changed() -> None:
        if not operations.ends_if_outdated():
            operations.reload_policy()
            operations.engine.drifts.look_at_files_soon()

    operations.reload_policy()
    for event_type in EVENT_TYPES.values():
        event_type.model_rebuild()
    gc.freeze()  # Else each full collection walks all that was imported, in the middle of some decision.
    server = Server(inherited or listen(places), handle)
    logger.info("supervisor %s is listening, as pid %d.", __version__, os.getpid())
    await operations.engine.surveyor.worker.start()
    watcher = asyncio.create_task(
        watch(lambda: [places.policy, *operations.engine.drifts.watched], files_changed, operations.rewatch)
    )
    scheduler = start_scheduler(operations)
    upkeep.schedule()
    await operations.stopping.wait()
    if inherited is None and operations.is_at_home:
        places.socket.unlink(missing_ok=True)
    await server.close()
    scheduler.shutdown(wait=False)
    upkeep.close()
    operations.rewatch.set()
    watcher.cancel()
    await asyncio.wait([watcher])
    await operations.close()
    logger.info("Stopped.")

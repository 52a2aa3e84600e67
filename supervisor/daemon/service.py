"""The daemon's life, from the moment it has the lock to a clean end."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Awaitable
from logging.handlers import RotatingFileHandler
from pathlib import Path

import supervisor
from supervisor import __version__
from supervisor.daemon.claim import Claim
from supervisor.daemon.operations import Operations
from supervisor.daemon.protocol import Request
from supervisor.daemon.scheduler import start_scheduler
from supervisor.daemon.server import Server, listen
from supervisor.daemon.upkeep import Upkeep
from supervisor.daemon.watcher import watch
from supervisor.events import EVENT_TYPES
from supervisor.files.places import Places, plugin_environment
from supervisor.observe.files import signature_of
from supervisor.text.errors import UserError
from supervisor.text.redact import excerpt

MAX_LOG_ENTRY = 20_000  # Characters.
LOG_BYTES = 1 << 20  # Of `daemon.log`, before it is rotated.

logger = logging.getLogger("supervisor")


def run(places: Places, claim: Claim) -> None:
    """Be the daemon, until it is told to stop."""
    os.umask(0o077)
    os.chdir(places.state)  # Else we would keep the folder that we were started in from being unmounted.
    _set_up_logging(places)
    try:
        asyncio.run(_serve(places, claim.socket))
    except Exception as error:
        logger.error("%s", error, exc_info=not isinstance(error, UserError))
        raise
    finally:
        os.close(claim.lock)


class _RedactingFormatter(logging.Formatter):
    """An error may quote the payload that caused it."""

    def format(self, record: logging.LogRecord) -> str:
        return excerpt(super().format(record), MAX_LOG_ENTRY)


def _set_up_logging(places: Places) -> None:
    handlers: list[logging.Handler] = [RotatingFileHandler(places.daemon_log, maxBytes=LOG_BYTES, backupCount=2)]
    if sys.stderr.isatty():
        handlers.append(logging.StreamHandler())
    for handler in handlers:
        handler.setFormatter(_RedactingFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=handlers)
    logger.setLevel(logging.INFO)


async def _serve(places: Places, inherited: socket.socket | None) -> None:
    operations = Operations(places)
    lifetime = operations.lifetime
    upkeep = Upkeep(operations)
    for signal_number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(signal_number, lifetime.stopping.set)

    def handle(request: Request) -> Awaitable[bytes]:
        upkeep.schedule()
        return operations.handle(request)

    operations.reload_policy()
    _warm_up()
    server = Server(inherited or listen(places), handle)
    socket_at_start = signature_of(str(places.socket))
    places.starting.unlink(missing_ok=True)
    logger.info("supervisor %s is listening, as pid %d.", __version__, os.getpid())
    await operations.worker.start()
    watcher = asyncio.create_task(_watch_users_files(operations))
    scheduler = start_scheduler(operations)
    upkeep.schedule()

    await lifetime.stopping.wait()

    # The socket at that path may be another's by now: systemd's, or that of a daemon in a new state folder.
    if inherited is None and signature_of(str(places.socket)) == socket_at_start:
        places.socket.unlink(missing_ok=True)
    await server.close()
    scheduler.shutdown(wait=False)
    upkeep.close()
    operations.restart_watcher.set()  # This ends the watcher's thread, which cancelling its task does not.
    watcher.cancel()
    await asyncio.wait([watcher])
    await operations.close()
    logger.info("Stopped.")


def _warm_up() -> None:
    """Do now what would otherwise be done in the middle of some decision."""
    for event_type in EVENT_TYPES.values():
        event_type.model_rebuild()
    gc.freeze()  # Else each full collection walks all that was imported.


async def _watch_users_files(operations: Operations) -> None:
    own_files = [operations.places.policy]
    if plugin_environment():  # Uninstalling the plugin deletes our code, and no hook or command comes to tell us.
        own_files.append(Path(supervisor.__file__))

    def files() -> list[Path]:
        return [*own_files, *operations.drift.watched_files()]

    def on_change() -> None:
        if not operations.lifetime.stop_if_outdated():
            operations.reload_policy()
            operations.drift.check_files_soon()

    await watch(files, on_change, restart=operations.restart_watcher)

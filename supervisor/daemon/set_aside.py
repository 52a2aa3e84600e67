"""Giving up on a payload that hangs or kills the daemon: its session gets a gap, and a redacted copy is kept."""

import contextlib
import json
import logging
import time
from functools import partial
from pathlib import Path

from supervisor.clients.payloads import without_email
from supervisor.daemon.protocol import Request
from supervisor.events import Gap
from supervisor.files.atomic import write_atomically
from supervisor.files.places import Places
from supervisor.pipeline.engine import Engine
from supervisor.store.log import AlreadyLogged
from supervisor.store.removal import archive_stem
from supervisor.text.redact import redact, redact_json

FOLDER = "set-aside"  # In the state folder.
MAX_KEPT = 20
KEEPING = "keeping of a payload"  # The kind of job.

logger = logging.getLogger(__name__)


def payloads_of(places: Places, session: str) -> list[Path]:
    """The kept payloads of one session, half-written ones too."""
    return list((places.state / FOLDER).glob(f"*{archive_stem(session)}-*"))


async def set_aside(engine: Engine, request: Request, session: str, cause: str) -> None:
    """Log the gap under the request's id, by which its copy in the spool then counts as logged."""
    logger.error("Gave up on a hook of session %s: %s.", session, cause)
    if not session or not engine.sessions.accepts(session):
        return
    await engine.sessions.state(session)
    with contextlib.suppress(AlreadyLogged):
        engine.sessions.append(session, [Gap(cause=cause)], request.sent_at or time.time(), id=request.id)

    # It is not safe to parse, so we cannot tell whether it is one of those that the user wants kept out.
    settings = engine.policies.user_policy().log
    if settings.prompts and not settings.exclude:
        file = engine.places.state / FOLDER / f"{archive_stem(session)}-{time.time_ns()}.json"
        engine.jobs.start(KEEPING, file.name, partial(engine.worker.run, _keep, file, request.body))


def _keep(file: Path, payload: bytes) -> None:
    """This runs in the worker, since redaction may be the very thing that the payload holds up."""
    text = without_email(payload).decode(errors="replace")
    try:
        text = json.dumps(redact_json(json.loads(text), redact_by_key={}))
    except (ValueError, RecursionError):
        text = redact(text)
    write_atomically(file, text.encode())
    oldest_first = sorted(file.parent.glob("*.json"), key=lambda kept: kept.stat().st_mtime)
    for kept in oldest_first[:-MAX_KEPT]:
        kept.unlink()

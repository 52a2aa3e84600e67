"""Telling the browser that something has changed, as server-sent events."""

import asyncio
import json
import time
from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route

from supervisor.ui.monitor import Monitor
from supervisor.ui.rendering import TEMPLATES
from supervisor.ui.snapshot import Snapshot
from supervisor.ui.visit import visit_of

_LOOK_SECONDS = 0.05
_HEARTBEAT_SECONDS = 4.0  # `static/updates.js` takes a much longer silence for a board that is suspended or hangs.


async def stream(request: Request) -> StreamingResponse:
    return StreamingResponse(_updates(visit_of(request).monitor), media_type="text/event-stream")


async def _updates(monitor: Monitor) -> AsyncIterator[str]:
    """Yield the present state, and then each new one. A slow reader skips states, so nothing piles up for it."""
    told = None
    told_at = 0.0
    while not monitor.is_stopping:
        snapshot = monitor.snapshot
        if snapshot is not told:
            yield f"data: {_update(snapshot, told)}\n\n"
            told, told_at = snapshot, time.monotonic()
        elif time.monotonic() - told_at > _HEARTBEAT_SECONDS:
            yield "event: heartbeat\ndata:\n\n"
            told_at = time.monotonic()
        await asyncio.sleep(_LOOK_SECONDS)


def _update(snapshot: Snapshot, earlier: Snapshot | None) -> str:
    """Write what `static/live.js` reads. Without a list of the sessions that have changed, any may have."""
    changed = None
    if earlier is not None:
        changed = snapshot.sessions_changed_since(earlier)
    notices = TEMPLATES.get_template("notices.html").render(snapshot=snapshot)
    update = {
        "revision": snapshot.revision,
        "changed": changed,
        "needingUser": snapshot.needing_user,
        "isCurrent": snapshot.daemon.is_answering and snapshot.log.is_readable,
        "notices": notices,
    }
    return json.dumps(update)


routes = [Route("/events", stream)]

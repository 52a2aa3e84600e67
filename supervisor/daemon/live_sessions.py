"""The overviews of the live sessions, for `status`, which has no time to fold them itself."""

import asyncio
import json
import time
from functools import partial

from supervisor.pipeline.logged_sessions import LoggedSessions
from supervisor.reports.overviews.describing import overview_of
from supervisor.reports.overviews.overview import SILENCE_OF_THE_ENDED, Overview
from supervisor.store.queries import is_an_agents, sessions_left_open

MAX_READ_BACK = 50  # Sessions that are not in memory.


class LiveSessions:
    """Weighs one session at a time, and leaves the loop to the hooks in between. A large one goes to a thread."""

    def __init__(self, sessions: LoggedSessions) -> None:
        self._sessions = sessions
        self._last_answer: dict[str, Overview] = {}  # So that a session which has left memory need not be loaded again.

    async def reply(self) -> bytes:
        """Each overview is as of its session's last event."""
        answer = {}
        for session, position in self._candidates().items():
            await asyncio.sleep(0)
            if not self._sessions.accepts(session):
                continue
            overview = self._last_answer.get(session)
            if overview is None or overview.position != position:
                overview = await self._describe(session)
            answer[session] = overview
        self._last_answer = answer
        return json.dumps([overview._asdict() for overview in answer.values() if overview.is_live]).encode()

    async def _describe(self, session: str) -> Overview:
        was_in_use = self._sessions.is_in_use(session)
        overview = await self._sessions.consult(session, partial(overview_of, session))
        if not was_in_use:  # To look at a silent session must not cost the daemon its memory.
            self._sessions.unload(session)
        return overview

    def _candidates(self) -> dict[str, int]:
        """Each session that may be live, with the position of its last event. The summaries may lag behind memory."""
        since = time.time() - SILENCE_OF_THE_ENDED
        candidates = sessions_left_open(self._sessions.log, since, limit=MAX_READ_BACK)
        for session, state in self._sessions.loaded.items():
            if state.has_ended or state.last_origin == "import":
                candidates.pop(session, None)
            elif state.time >= since:
                candidates[session] = state.position
        return {session: position for session, position in candidates.items() if is_an_agents(session)}

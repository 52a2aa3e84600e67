"""What an agent and its user are told as the agent starts: the project's knowledge, a new report, and drift."""

import asyncio
from functools import partial

from supervisor.daemon.drift import FILES, DriftTracker
from supervisor.events import Compacted, Event, News, ReportAnnounced, SessionStarted
from supervisor.files.places import tilde
from supervisor.harness.knowledge import briefing, knowledge_of
from supervisor.pipeline.engine import Engine
from supervisor.state.session import Session

# How many seconds the start of a session waits for each look. What takes longer is told with a later reply.
FILES_WAIT = 2.0
FACTS_WAIT = 0.3
MAX_DRIFT_TOLD = 5


class Briefer:
    """Gathers the news for the start of a session or a subagent, or for an agent after compaction."""

    def __init__(self, engine: Engine, drift: DriftTracker) -> None:
        self._engine = engine
        self._drift = drift

    async def brief(self, session: str, state: Session, start: Event) -> list[News]:
        news = self._knowledge(state, start)
        if isinstance(start, SessionStarted):
            news += self._new_report(state)
            news += await self._drifted(session, state)
        return news

    def _knowledge(self, state: Session, start: Event) -> list[News]:
        if isinstance(start, Compacted) and start.agent:
            return []  # No client shows a subagent the reply to that hook.
        folder = knowledge_of(self._engine.places, state.context.project)
        if folder is None:
            return []
        return [News(agent=start.agent, text=briefing(folder), to="agent", again=True)]

    def _new_report(self, state: Session) -> list[News]:
        report = self._engine.global_state.unannounced
        if report is None or state.context.unattended:
            return []
        self._engine.record(ReportAnnounced())
        ready = f"The report on your harness for {report.month} is ready: {tilde(report.path)}"
        return [News(text=f"{ready}\n{report.headline}".rstrip())]

    async def _drifted(self, session: str, state: Session) -> list[News]:
        global_state = self._engine.global_state
        jobs = self._engine.jobs
        project = state.context.project
        if global_state.installed:
            await asyncio.wait([jobs.start("drift", session, self._drift.check_files)], timeout=FILES_WAIT)
        if self._engine.policies.facts_of(project, self._engine.clock()) or global_state.drift_in(project):
            probing = jobs.start("probe", session, partial(self._probe_facts, session))
            await asyncio.wait([probing], timeout=FACTS_WAIT)
        return _as_news([drift.message for drift in global_state.drift.get(FILES, ())])

    async def _probe_facts(self, session: str) -> None:
        """This may outlast the reply, so it logs its own news."""
        sessions = self._engine.sessions
        state = await sessions.state(session)
        project = state.context.project
        facts = self._engine.policies.facts_of(project, self._engine.clock())
        await self._drift.check_facts(project, facts, heal=True)
        messages = [drift.message for drift in self._engine.global_state.drift_in(project) if drift.project]
        state = await sessions.state(session)
        sessions.append(session, _as_news(messages), state.time)


def _as_news(messages: list[str]) -> list[News]:
    news = [News(text=message) for message in messages[:MAX_DRIFT_TOLD]]
    if len(messages) > MAX_DRIFT_TOLD:
        news.append(News(text=f"{len(messages) - MAX_DRIFT_TOLD:,} more have drifted. `supervisor drift` lists them."))
    return news

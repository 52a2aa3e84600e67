"""What a session or a subagent is told as it starts."""

import asyncio
from collections.abc import Iterator

from supervisor.daemon.drifts import FILES, Drifts
from supervisor.daemon.sessions import Sessions
from supervisor.events import Compacted, Event, News, ReportAnnounced, SessionStarted
from supervisor.files.places import Places, tilde
from supervisor.harness.knowledge import briefing, knowledge_of
from supervisor.state.session import Session

FILES_PATIENCE = 2.0
FACTS_PATIENCE = 0.3  # What takes longer is told at a later moment.
MOST_TOLD = 5


class Greeter:
    def __init__(self, places: Places, sessions: Sessions, drifts: Drifts) -> None:
        self.places, self.sessions, self.drifts = places, sessions, drifts

    async def greet(self, session: str, state: Session, event: Event) -> list[News]:
        context, settings, news = state.context, self.drifts.settings, []
        can_listen = not (isinstance(event, Compacted) and event.agent)
        if can_listen and (folder := knowledge_of(self.places, context.project)):
            news.append(News(agent=event.agent, text=briefing(folder), to="agent", again=True))
        if not isinstance(event, SessionStarted):
            return news
        if (report := settings.unannounced) and not context.unattended:
            self.drifts.record(ReportAnnounced())
            news.append(News(text=f"The report on your harness for {report.month} is ready: {tilde(report.path)}"))
        jobs = self.drifts.surveyor
        if settings.installed:
            await asyncio.wait([jobs.job("drift", session, self.drifts.look_at_files)], timeout=FILES_PATIENCE)
        if state.policy.facts or settings.drift_in(context.project):
            await asyncio.wait([jobs.job("probe", session, self.probe)], timeout=FACTS_PATIENCE)
        return [*news, *told([each.message for each in settings.drift.get(FILES, ())])]

    async def probe(self, session: str) -> None:
        state = await self.sessions.state(session)
        project = state.context.project
        await self.drifts.probe(project, state.policy.facts, heal=True)
        state = await self.sessions.state(session)
        found = [each.message for each in self.drifts.settings.drift_in(project) if each.project]
        self.sessions.append(session, list(told(found)), state.time)


def told(messages: list[str]) -> Iterator[News]:
    yield from (News(text=message) for message in messages[:MOST_TOLD])
    if len(messages) > MOST_TOLD:
        yield News(text=f"{len(messages) - MOST_TOLD:,} more have drifted. `supervisor drift` lists them.")

"""Observing hooks: those that a client is waiting on, and those that shims spooled during an outage."""

import logging
import os
from collections.abc import Awaitable, Callable
from functools import partial

from supervisor.events import (
    AgentStarted,
    CallEnded,
    CallStarted,
    Compacted,
    Event,
    FileEdited,
    FileSeen,
    News,
    Origin,
    Prompted,
    SessionStarted,
)
from supervisor.events.activity import Stop
from supervisor.evidence.debt import owed
from supervisor.gates.base import Needs
from supervisor.gates.decide import needs_of
from supervisor.observe.activities import observe
from supervisor.observe.attribution import was_at_work
from supervisor.observe.blind_world import BlindWorld
from supervisor.observe.branches import look_at_branches
from supervisor.observe.guarded_files import look_at_guarded_files
from supervisor.observe.observation import Observation
from supervisor.observe.obstacles import Obstructed
from supervisor.observe.world import Disk
from supervisor.pipeline.arrivals import Arrival, Observer, without_prompt_text
from supervisor.pipeline.context import disk_for, log_context_changes
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.handover import cleared_session_in, handover_from, mark_as_cleared
from supervisor.pipeline.searching import answer_pending
from supervisor.pipeline.sessions import is_slow_to_weigh
from supervisor.pipeline.takeover import rests_on_checks
from supervisor.state.calls import window_of
from supervisor.state.session import Session
from supervisor.work.observer import observe_work

# What to tell an agent and its user when the agent starts afresh, given the session, its state and that event.
Briefing = Callable[[str, Session, Event], Awaitable[list[News]]]

FRESH_STARTS = (SessionStarted, Compacted, AgentStarted)
SPOOLED_SEARCH_SECONDS = 0.05  # The session's next hook waits for all that it has in the spool.

logger = logging.getLogger(__name__)


class LiveObserver(Observer):
    """Observes a hook while its client waits: quick looks always, and slow ones only where a gate needs them."""

    origin: Origin = "live"

    def __init__(self, engine: Engine, briefing: Briefing | None = None) -> None:
        self._engine = engine
        self._briefing = briefing

    async def observe(self, arrival: Arrival) -> Observation | None:
        state = await self._state_for_a_look(arrival)
        observation = self._look(arrival, state)
        tracked_files = self._engine.policies.tracked_files
        if tracked_files.is_on_its_way(state.context.project):  # The policy may differ by it.
            await tracked_files.wait_for(state.context.project, at_most=arrival.deadline.seconds_left())
            state = await self._engine.sessions.state(arrival.session)
            observation = self._look(arrival, state)
        if arrival.searches.pending:
            await answer_pending(arrival.searches, arrival.deadline)
            state = await self._engine.sessions.state(arrival.session)
            observation = self._look(arrival, state)
        if observation is None:
            return None

        if is_slow_to_weigh(state, observation.subject):
            needs = await self._engine.sessions.consult(arrival.session, partial(_slow_evidence_needed, observation))
        else:
            needs = _slow_evidence_needed(observation, state)
        if rests_on_checks(observation.subject) and not (needs and needs.edits):
            needs = await self._with_news_of_checks(arrival.session, needs)
        if needs:
            slow_evidence = await self._engine.scanner.gather_evidence(arrival.session, needs, arrival.deadline)
            # Scans have been logged meanwhile, and files may have changed, so the quick looks are taken again.
            await self._state_for_a_look(arrival)
            state = await self._resume(arrival)
            observation = self._look(arrival, state)
            assert observation
            observation.evidence = slow_evidence + observation.evidence

        if isinstance(observation.subject, SessionStarted) and observation.subject.source == "clear":
            if cleared := observation.subject.follows:
                await mark_as_cleared(self._engine, cleared, state.context.project, arrival.time, self.origin)
            observation.evidence += await self._handover_after_a_clear(state.context.project, arrival)
            state = await self._resume(arrival)

        if self._briefing and isinstance(observation.subject, FRESH_STARTS):
            observation.evidence += await self._briefing(arrival.session, state, observation.subject)
            state = await self._resume(arrival)

        if isinstance(observation.subject, CallEnded) and observation.subject.scan:
            observation.subject = self._with_shared_trees(observation.subject, state, ended=arrival.time)
        return observation

    def microseconds_waited(self, arrival: Arrival) -> int:
        seconds = self._engine.clock() - (arrival.sent_at or arrival.time)
        return max(round(seconds * 1e6), 0)

    def follow_up(self, arrival: Arrival, observation: Observation, state: Session) -> None:
        self._engine.scanner.follow_up(arrival.session, observation, state)

    async def _state_for_a_look(self, arrival: Arrival) -> Session:
        """The look at a stop asks for the whole debt, so that is worked out first, where it holds up nobody."""
        if any(isinstance(happening, Stop) for happening in arrival.activity.happenings):
            await self._engine.sessions.consult(arrival.session, owed)
        return await self._engine.sessions.state(arrival.session)

    async def _with_news_of_checks(self, session: str, needs: Needs | None) -> Needs | None:
        """No gate can know that the tree was checked meanwhile, and so none would ask to wait for that."""
        if self._engine.scanner.takeovers.has_news(await self._engine.sessions.state(session)):
            return Needs(edits=True).plus(needs or Needs())
        return needs

    async def _resume(self, arrival: Arrival) -> Session:
        """Take up an arrival again after a wait for slow evidence, and return its session's state.

        Its time moves up, since a call that we have held has not begun yet. No other delay of ours moves it: a scan
        goes by the time of a call's end, and would miss what the call wrote.
        """
        state = await self._engine.sessions.state(arrival.session)
        arrival.time = self._engine.clock()
        return state

    async def _handover_after_a_clear(self, project: str, arrival: Arrival) -> list[Event]:
        cleared = cleared_session_in(self._engine, project, arrival.time)
        if cleared is None:
            return []
        await self._engine.scanner.gather_evidence(cleared, Needs(edits=True), arrival.deadline)
        return await self._engine.sessions.consult(cleared, partial(handover_from, cleared))

    def _look(self, arrival: Arrival, state: Session) -> Observation | None:
        """Take the looks that are quick enough for every hook. If one fails, the gates judge by the payload alone."""
        disk = disk_for(self._engine, arrival, state)
        log_context_changes(self._engine, arrival, state, disk, self.origin)
        try:
            observation = self._look_at_disk(arrival, state, disk)
        except Exception as error:
            logger.exception("A look at the disk failed in session %s", arrival.session)
            observation = observe(arrival.activity, state, BlindWorld(disk), arrival.time)
            if observation:
                observation.evidence.insert(0, Obstructed(disk.project, "fault", repr(error)).as_event("edits"))
        if observation is None:
            return None
        return _as_the_user_wants_it_logged(observation, self._engine)

    def _look_at_disk(self, arrival: Arrival, state: Session, disk: Disk) -> Observation | None:
        observation = observe(arrival.activity, state, disk, arrival.time)
        if observation is None:
            return None
        if isinstance(observation.subject, CallStarted):
            observation.evidence += look_at_guarded_files(observation.subject, state.context)
        elif isinstance(observation.subject, CallEnded):
            observation.evidence += _denials_among(observation.evidence, disk)
        observation.evidence += look_at_branches(observation.subject, state, disk)
        harness_folders = []
        if arrival.activity.agent:  # Only a subagent has a contract to look up.
            harness_folders = arrival.client.harness_folders(disk.project)
        observation.evidence += observe_work(observation, arrival.activity, state, disk, harness_folders)
        return observation

    def _with_shared_trees(self, end: CallEnded, state: Session, *, ended: float) -> CallEnded:
        """Note the trees in which another session was at work during a call, so that no replay needs its rows."""
        call = state.calls.open.get(end.call)
        if call is None:
            return end
        others = [other for other in self._engine.sessions.loaded.values() if other is not state]
        window = window_of(began=call.began, ended=ended, seconds=end.seconds)
        shared = tuple(tree for tree in end.scan if any(was_at_work(other, tree, window) for other in others))
        if not shared:
            return end
        return end.model_copy(update={"shared": shared})


class SpoolObserver(Observer):
    """Observes a hook that went unanswered. The call has long since run, so no gate is asked and nothing is scanned."""

    origin: Origin = "spool"
    asks_gates = False

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def observe(self, arrival: Arrival) -> Observation | None:
        state = await self._engine.sessions.state(arrival.session)
        disk = disk_for(self._engine, arrival, state, as_of=arrival.time)
        log_context_changes(self._engine, arrival, state, disk, self.origin)
        observation = observe(arrival.activity, state, disk, arrival.time)
        if arrival.searches.pending:
            await answer_pending(arrival.searches, arrival.deadline, SPOOLED_SEARCH_SECONDS)
            state = await self._engine.sessions.state(arrival.session)
            observation = observe(arrival.activity, state, disk, arrival.time)
        if observation is None:
            return None
        return _as_the_user_wants_it_logged(observation, self._engine)


def _slow_evidence_needed(observation: Observation, state: Session) -> Needs | None:
    needs = needs_of(state.policy, state, observation.subject)
    # A file that is not as we last saw it may have been changed by this session's own last command.
    if needs is None and state.calls.awaiting_scan and _finds_a_file_changed(observation, state):
        return Needs(edits=True)
    return needs


def _denials_among(evidence: list[Event], disk: Disk) -> list[Event]:
    """A failed look for the first edited file that we may not read."""
    edited = [event.path for event in evidence if isinstance(event, FileEdited) and event.tree]
    for path in edited:
        if not os.access(path, os.R_OK) and disk.file(path).is_denied:  # The first test is far quicker.
            return [Obstructed(path, "denied").as_event("edits")]
    return []


def _finds_a_file_changed(observation: Observation, state: Session) -> bool:
    for event in observation.evidence:
        if isinstance(event, FileSeen):
            known = state.reads.of(observation.subject.agent, event.path) or state.files.get(event.path)
            if known and known.digest != event.digest:
                return True
    return False


def _as_the_user_wants_it_logged(observation: Observation, engine: Engine) -> Observation:
    # Asking for the policy costs a `stat`, and few hooks bring a prompt.
    has_prompt = any(isinstance(event, Prompted) for event in observation.events)
    if not has_prompt or engine.policies.user_policy().log.prompts:
        return observation
    return observation.rewritten(without_prompt_text)

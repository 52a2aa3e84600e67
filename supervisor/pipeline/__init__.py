"""The way of an event: observe, fold, decide, commit.

Everything that an agent does arrives here as an `Arrival`, and takes the same four steps.

1. **Observe.** An `Observer` turns the arrival into an `Observation`: one event to decide on, its subject, and the
   evidence that the gates must know first, such as what a file holds. This is the only step that looks at the world,
   and the only one that may wait.
2. **Fold.** The session's state takes in the evidence, and then the subject. Each is redacted on its way in.
3. **Decide.** The gates judge the subject against that state. A decision other than silence is an event as well, and is
   folded in turn, which is how a gate knows that it has refused twice already.
4. **Commit.** All of those events go into the log together. Nobody is answered until they would survive a kill.

Folds and gates are pure, and all that they were given is in the log. So folding a session's rows again gives the same
state and the same decisions. That is all that a restart, `replay` and `backtest` do.

The pipeline knows no socket and no client. Its callers differ only in the `Observer` and the `SessionStore` that they
give it:

    caller     observer            looks at                     gates        commits to
    a hook     LiveObserver        the disk and git             decide       the log
    the spool  SpoolObserver       files unchanged since then   not asked    the log
    import     TranscriptObserver  nothing but the transcript   only watch   rows that are sent to the daemon
    explain    LiveObserver        the disk and git             decide       a log in memory

Steps 2 to 4 never await, so no other event can come between them, and they need no lock. The exception is a stop or a
commit in a session with many changed files, which takes too long to decide on the event loop. There the subject is
committed first, and the decision follows by itself. Only other sessions' events can come between the two.

Some events have no subject to decide on, and `SessionStore.append` only folds and commits them. Before it looks at
anything, an observer logs in this way any change of the session's context or policy. After the commit, its `follow_up`
starts the slow scans, whose results are logged in this way too.
"""

from typing import NamedTuple

from supervisor import __version__
from supervisor.events import SILENCE, Decided, Decision, Event
from supervisor.gates.decide import decide
from supervisor.pipeline.arrivals import Arrival, Observer
from supervisor.pipeline.sessions import SessionStore, is_slow_to_weigh


class Answer(NamedTuple):
    """What the gates decided, and on which event."""

    subject: Event
    decision: Decision


class Pipeline:
    """Takes arrivals of one origin through the four steps."""

    def __init__(self, observer: Observer, sessions: SessionStore) -> None:
        self._observer = observer
        self._sessions = sessions

    async def run(self, arrival: Arrival) -> Answer | None:
        """Return None where the arrival left nothing in the log."""
        # 1. Observe
        observation = await self._observer.observe(arrival)
        if observation is None or not self._sessions.accepts(arrival.session):
            return None

        with self._sessions.begin(arrival.session, arrival.time, self._observer.origin) as batch:
            # 2. Fold
            batch.note_secrets_in(arrival.activity)
            for event in observation.evidence:
                batch.fold(event)
            took_us = self._observer.microseconds_waited(arrival)
            subject = batch.fold(observation.subject, id=arrival.id, took_us=took_us)

            # 3. Decide
            decision = SILENCE
            is_slow = self._observer.asks_gates and is_slow_to_weigh(batch.state, subject)
            if self._observer.asks_gates and not is_slow:
                decision = decide(batch.state.policy, batch.state, subject)
            if decision is not SILENCE:
                batch.fold(_as_event(decision, subject, position=batch.state.position))
            elif arrival.is_logged and not is_slow:
                self._sessions.unload(arrival.session)  # Its state has taken the event in twice.
                return None

            # 4. Commit
            if decision is SILENCE and not is_slow:
                batch.let_go = arrival.let_go
            self._sessions.commit(batch)

        if is_slow:
            decision = await self._decide_off_the_loop(arrival, subject)
        self._observer.follow_up(arrival, observation, batch.state)
        return Answer(subject, decision)

    async def _decide_off_the_loop(self, arrival: Arrival, subject: Event) -> Decision:
        position = self._sessions.loaded_state(arrival.session).position
        decision = await self._sessions.consult(arrival.session, lambda state: decide(state.policy, state, subject))
        if decision is not SILENCE:
            decided = _as_event(decision, subject, position)
            self._sessions.append(arrival.session, [decided], arrival.time, self._observer.origin)
        return decision


def _as_event(decision: Decision, subject: Event, position: int) -> Decided:
    call = getattr(subject, "call", "")
    return Decided(agent=subject.agent, saw=position, by=__version__, verdict=decision, call=call)

"""Following a session from a refusal on, to see what came of it. Each kind of refusal has its own kind of trail."""

from supervisor import events
from supervisor.events import Decision, Event, Objection, Record
from supervisor.gates import required_reads
from supervisor.gates.shared.phrases import name_paths
from supervisor.gates.shared.reads import describe_unread
from supervisor.reports.catches.outcomes import CatchOutcome, Sequel
from supervisor.state.consents import has_run
from supervisor.state.session import Session

_HOW_IT_GAVE_WAY = {
    "bound": "It had refused often enough.",
    "excuse": "The agent said why it could not comply.",
    "pause": "It was paused.",
}


class Trail:
    """What all trails do: they end with the turn, or when their gate gives way.

    Each method is given the state after the record that it is about.
    """

    def __init__(self, state: Session, agent: str) -> None:
        self.agent = agent
        self.began_at = state.position
        self.gates: set[str] = set()
        self.ending: Sequel | None = None  # Set once nothing more can come of it.

    def add_refusal(self, objection: Objection, subject: Event, state: Session) -> None:
        self.gates.add(objection.gate)

    def follow(self, record: Record, state: Session) -> None:
        """Take in an event after the refusal."""

    def follow_decision(self, decision: Decision, subject: Event, state: Session) -> None:
        for override in decision.overrides:
            if override.gate in self.gates and subject.agent == self.agent:
                self.end(Sequel(CatchOutcome.GAVE_WAY, _HOW_IT_GAVE_WAY[override.how]), state)

    def end_turn(self, state: Session) -> None:
        self.end(Sequel(CatchOutcome.UNKNOWN, "The turn ended first."), state)

    def end(self, sequel: Sequel, state: Session) -> None:
        self.ending = sequel

    def so_far(self, state: Session) -> Sequel:
        """What can be said before it has ended."""
        return Sequel(CatchOutcome.PENDING)


class ReadTrail(Trail):
    """After a refusal that asked for some files to be read."""

    def __init__(self, state: Session, agent: str) -> None:
        super().__init__(state, agent)
        self._paths: dict[str, None] = {}
        self._unread: set[str] = set()

    def add_refusal(self, objection: Objection, subject: Event, state: Session) -> None:
        super().add_refusal(objection, subject, state)
        self._paths.update(dict.fromkeys(objection.subjects))
        self._unread = set(objection.subjects)

    def follow(self, record: Record, state: Session) -> None:
        read = record.event
        if not isinstance(read, events.FileRead) or read.agent != self.agent or read.path not in self._unread:
            return
        file = state.files.get(read.path)
        if required_reads.GATE.name in self.gates and file and describe_unread(state, self.agent, file):
            return  # This gate wants all of it.
        self._unread.remove(read.path)
        if not self._unread:
            self.end(Sequel(CatchOutcome.READ, f"The agent read {name_paths(state, self._paths)}."), state)

    def end_turn(self, state: Session) -> None:
        unread = name_paths(state, sorted(self._unread))
        self.end(Sequel(CatchOutcome.UNKNOWN, f"The turn ended with no full read of {unread} on record."), state)


class CallTrail(Trail):
    """After a call was refused, or put to the user.

    No client tells a hook how the user answered. A call that ran was allowed, and one that never did was declined.
    """

    def __init__(self, state: Session, agent: str) -> None:
        super().__init__(state, agent)
        self._asked: set[str] = set()  # The calls that were put to the user.
        self._ends_without_a_run: set[str] = set()  # How the client reported those that it reported at all.

    def add_refusal(self, objection: Objection, subject: Event, state: Session) -> None:
        super().add_refusal(objection, subject, state)
        # Where another gate denies it, the call is closed at once, and nobody is asked.
        if isinstance(subject, events.CallStarted) and objection.mode == "ask" and subject.call in state.calls.open:
            self._asked.add(subject.call)

    def follow(self, record: Record, state: Session) -> None:
        event = record.event
        if isinstance(event, events.CallEnded) and event.call in self._asked:
            if has_run(event):
                self.end(Sequel(CatchOutcome.ALLOWED, "It was put to you, and then it ran."), state)
            else:
                self._ends_without_a_run.add(event.outcome)
        elif isinstance(event, events.Stopping) and event.agent == self.agent and self._asked:
            self.end_turn(state)

    def end_turn(self, state: Session) -> None:
        if state.last_gap_at > self.began_at:
            sequel = Sequel(CatchOutcome.UNKNOWN, "The log has a gap after it, in which the call may have run.")
        elif not self._asked:
            sequel = self.so_far(state)
        elif self._ends_without_a_run:
            detail = "It was put to you. The client's report may mean that you declined it, or that it broke off."
            sequel = Sequel(CatchOutcome.UNKNOWN, detail)
        else:
            sequel = Sequel(CatchOutcome.DECLINED, "It was put to you, and the client never reported that it ran.")
        self.end(sequel, state)

    def so_far(self, state: Session) -> Sequel:
        if self._asked:
            return Sequel(CatchOutcome.PENDING, "It was put to you.")
        return Sequel(CatchOutcome.NOT_RUN, "The agent may have reached the same end in another way.")


class StopTrail(Trail):
    """After a stop was refused for something other than a check, such as a subagent's contract."""

    def __init__(self, state: Session, agent: str) -> None:
        super().__init__(state, agent)
        self._acceptance: Sequel | None = None  # Set at a stop. A decision on that stop may yet take it back.

    def add_refusal(self, objection: Objection, subject: Event, state: Session) -> None:
        super().add_refusal(objection, subject, state)
        self._acceptance = None

    def follow(self, record: Record, state: Session) -> None:
        event = record.event
        if isinstance(event, events.Stopping) and event.agent == self.agent and record.origin == "live":
            self._acceptance = Sequel(CatchOutcome.MET)
            # At its bound a refusal becomes a warning, which a subagent's stop drops. So silence proves nothing there.
            if event.agent and state.refusals.is_at_stop_bound(event.agent):
                self._acceptance = Sequel(CatchOutcome.UNKNOWN, "It could not have been refused again.")

    def follow_decision(self, decision: Decision, subject: Event, state: Session) -> None:
        super().follow_decision(decision, subject, state)
        if not isinstance(subject, events.Stopping) or subject.agent != self.agent:
            return
        if any(objection.gate in self.gates for objection in decision.objections):
            self._acceptance = Sequel(CatchOutcome.GAVE_WAY, "It still objected, and let the agent stop.")

    def end_turn(self, state: Session) -> None:
        if self._acceptance:
            self.end(self._acceptance, state)
        else:
            super().end_turn(state)

    def so_far(self, state: Session) -> Sequel:
        return self._acceptance or super().so_far(state)

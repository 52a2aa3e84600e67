"""The course of a conversation as an onlooker would tell it: what it is about, and whose move it is.

No gate reads this. A client reports no answer to a dialog, so a wait lasts until its agent is heard from again.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from supervisor.events import CallEnded, CallStarted, Decided, Prompted, Record, Stopping
from supervisor.events.attention import PermissionAsked, Titled, TurnCut
from supervisor.state.calls import Calls, put_bounded
from supervisor.text.titles import says_something, title_of

_PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")  # With these an agent puts its plan to the user.
_MAX_PROMPTS_FOR_A_TITLE = 10

WaitCause = Literal["permission", "guard", "question", "plan"]


class Wait(NamedTuple):
    """An agent cannot go on without the user."""

    cause: WaitCause
    call: CallStarted | None = None
    gate: str = ""  # That of a guard's question.


@dataclass(slots=True)
class Course:
    """Each `note_` method takes in one kind of event."""

    typed_title: str = ""
    prompts_left_for_title: int = _MAX_PROMPTS_FOR_A_TITLE
    client_title: Titled | None = None

    heard_at: float = 0  # When the client last reported on it. What we add to a session ourselves does not count.
    is_in_turn: bool = False  # Of the main agent, as are the next three.
    last_call_at: int = 0  # The position of its last call in this turn.
    turn: str = ""  # The client's id of this turn, where a prompt gave one.
    turn_end: Stopping | TurnCut | None = None  # How its last turn ended, until the next one begins.
    waits: dict[str, Wait] = field(default_factory=dict)  # By agent.

    def note_start_or_end(self, time: float) -> None:
        """The client has opened the session, or closed it. No dialog outlasts either."""
        self._end_turn(time)
        self.waits.clear()

    def wake(self, agent: str, time: float) -> None:
        """Something has reached an agent. A dialog that is open stays so."""
        self.heard_at = time
        if not agent:
            self.is_in_turn = True
            self.turn_end = None

    def is_interrupted_by(self, prompt: Prompted) -> bool:
        """Whether a prompt shows that the user broke off the turn. One that the client queued has that turn's id."""
        if prompt.by_agent or not self.is_in_turn:
            return False
        return not prompt.turn or self.turn not in (prompt.turn, "")

    def note_prompt(self, event: Prompted, time: float) -> None:
        if self.is_interrupted_by(event):
            self.last_call_at = 0
        if not event.agent:
            self.turn = event.turn
        self.wake(event.agent, time)
        if event.by_agent or event.agent:
            return
        self.waits.clear()  # Nobody can type while a dialog is open.
        if self.prompts_left_for_title:
            self._consider_for_title(event.text)

    def note_title(self, event: Titled) -> None:
        if event.by_user or not (self.client_title and self.client_title.by_user):
            self.client_title = event

    def note_call_start(self, event: CallStarted, record: Record) -> None:
        self._end_wait(event.agent, record.time)
        if not event.agent:
            self.last_call_at = record.position
        if event.action == "ask":
            put_bounded(self.waits, event.agent, Wait("question", event))
        elif event.tool in _PLAN_TOOLS:
            put_bounded(self.waits, event.agent, Wait("plan", event))

    def note_call_end(self, event: CallEnded, time: float) -> None:
        self.heard_at = time
        wait = self.waits.get(event.agent)
        if wait and (wait.call is None or wait.call.call == event.call):
            del self.waits[event.agent]

    def note_stop(self, event: Stopping, time: float) -> None:
        if event.agent:
            self._end_wait(event.agent, time)
        else:
            self._end_turn(time, event)

    def note_decision(self, event: Decided, calls: Calls, time: float) -> None:
        """Call this while a refused call is still open."""
        decision = event.decision
        if decision.mode == "deny":
            self._end_wait(event.agent, time)
        elif decision.mode == "ask" and event.call in calls.open:
            gate = next(objection.gate for objection in decision.objections if objection.mode == "ask")
            put_bounded(self.waits, event.agent, Wait("guard", calls.open[event.call].event, gate))

    def note_permission_request(self, event: PermissionAsked, calls: Calls, time: float) -> None:
        self.heard_at = time
        if event.agent in self.waits:
            return  # It is the dialog of a guard, a question or a plan.
        own_calls = [call.event for call in calls.open.values() if call.event.agent == event.agent]
        latest = next((call for call in reversed(own_calls) if call.tool == event.tool), None)
        put_bounded(self.waits, event.agent, Wait("permission", latest))

    def note_turn_cut(self, event: TurnCut, time: float) -> None:
        if event.agent:
            self.waits.pop(event.agent, None)
        else:
            self._end_turn(time, event)

    def _end_turn(self, time: float, turn_end: Stopping | TurnCut | None = None) -> None:
        self.heard_at = time
        self.is_in_turn = False
        self.last_call_at = 0
        self.turn = ""
        self.turn_end = turn_end
        self.waits.pop("", None)

    def _end_wait(self, agent: str, time: float) -> None:
        """An agent has been heard from, so the user has answered whatever it waited for."""
        self.wake(agent, time)
        self.waits.pop(agent, None)

    def _consider_for_title(self, prompt: str) -> None:
        self.prompts_left_for_title -= 1
        title = title_of(prompt)
        if says_something(title):
            self.typed_title = title
            self.prompts_left_for_title = 0
        elif not self.typed_title or (title.startswith("/") and not self.typed_title.startswith("/")):
            self.typed_title = title

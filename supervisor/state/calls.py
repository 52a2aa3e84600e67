"""Tool calls that have begun and are not yet accounted for."""

from dataclasses import dataclass, field
from typing import TypeVar

from supervisor.events import CallEnded, CallStarted

MAX_KEPT = 256
T = TypeVar("T")

# Orders edits and checks: the position of the call, then the step within its command line.
Moment = tuple[int, int]


@dataclass(slots=True)
class Call:
    event: CallStarted
    position: int
    began: float
    ended: float = 0
    end: CallEnded | None = None

    @property
    def only_looks(self) -> bool:
        return self.event.action != "edit" and all(step.effect == "looks" for step in self.event.steps)


def keep(table: dict[str, T], key: str, value: T) -> None:
    table[key] = value
    if len(table) > MAX_KEPT:
        del table[next(iter(table))]


@dataclass(slots=True)
class Calls:
    open: dict[str, Call] = field(default_factory=dict)
    recent: dict[str, Call] = field(default_factory=dict)  # Ended, but late evidence may refer to them.
    tasks: dict[str, Call] = field(default_factory=dict)  # Going on in the background, by task.
    unscanned: dict[str, Call] = field(default_factory=dict)

    def start(self, event: CallStarted, position: int, time: float) -> None:
        if event.late and event.call in self.open:  # A better account of the same call.
            self.open[event.call].event = event
        else:
            keep(self.open, event.call, Call(event, position, time))

    def end(self, event: CallEnded, time: float) -> None:
        call = self.open.pop(event.call, None)
        if call is None or call.only_looks:
            return
        call.ended, call.end = time, event
        keep(self.recent, event.call, call)
        if event.task:
            keep(self.tasks, event.task, call)
        if event.scan:
            keep(self.unscanned, event.call, call)

    def abandon(self, agent: str) -> None:
        """A call that the user declined never ends, so the end of its agent's turn closes it."""
        self.open = {key: call for key, call in self.open.items() if call.event.agent != agent}

    def find(self, call: str) -> Call | None:
        found = self.open.get(call) or self.recent.get(call)
        return found or next((task for task in self.tasks.values() if task.event.call == call), None)

    def moment(self, call: str, step: int | None, position: int) -> Moment:
        started = self.find(call) if step is not None else None
        return (started.position if started else position, step or 0)

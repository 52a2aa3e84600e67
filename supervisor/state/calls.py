"""Tool calls that have begun and are not yet accounted for."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from supervisor.events import CallEnded, CallStarted
from supervisor.state.point import Point

MAX_CALLS_KEPT = 256
# In seconds.
CLOCK_SLACK = 0.012  # File times lag the clock by up to a kernel tick.
REPORTING_DELAY = 1.0  # From a command's end to the hook that reports it.

Entry = TypeVar("Entry")


class Window(NamedTuple):
    """A stretch of time, in seconds since the epoch."""

    start: float
    end: float


def window_of(*, began: float, ended: float, seconds: float | None) -> Window:
    """When a call ran. `seconds` is the client's figure, which leaves out its wait for the user's consent."""
    start = began
    if seconds is not None:
        start = max(began, ended - seconds - REPORTING_DELAY)
    return Window(start - CLOCK_SLACK, ended)


def put_bounded(table: dict[str, Entry], key: str, entry: Entry) -> None:
    """Add an entry to a table of calls, and drop the oldest one if the table is full."""
    table[key] = entry
    if len(table) > MAX_CALLS_KEPT:
        oldest_key = next(iter(table))
        del table[oldest_key]


def only_looks(call: CallStarted) -> bool:
    """Whether a call neither edits a file nor runs a command that may change anything."""
    return call.action != "edit" and all(step.effect == "looks" for step in call.steps)


def may_check(call: CallStarted) -> bool:
    """Whether a call runs a check, by itself or through `supervisor check`."""
    return any(step.check or step.runs_owed_checks for step in call.steps)


@dataclass(slots=True)
class Call:
    """One tool call, with its end once that is known."""

    event: CallStarted
    position: int
    began: float  # By the clock, for comparison with the times of files.
    ended: float = 0
    end: CallEnded | None = None

    @property
    def window(self) -> Window:
        """When it ran, once it has ended."""
        assert self.end
        return window_of(began=self.began, ended=self.ended, seconds=self.end.seconds)


@dataclass(slots=True)
class Calls:
    """The calls that later events may still refer to. Each table is bounded, and is keyed by call unless it says so."""

    open: dict[str, Call] = field(default_factory=dict)
    recent: dict[str, Call] = field(default_factory=dict)  # Ended, but late evidence may refer to them.
    tasks: dict[str, Call] = field(default_factory=dict)  # Going on in the background, by task.
    awaiting_scan: dict[str, Call] = field(default_factory=dict)  # Ended, but the scan for their edits has not.

    def start(self, event: CallStarted, position: int, time: float) -> None:
        if event.late and event.call in self.open:  # A better account of the same call.
            self.open[event.call].event = event
        else:
            put_bounded(self.open, event.call, Call(event, position, began=time))

    def end(self, event: CallEnded, time: float) -> None:
        call = self.open.pop(event.call, None)
        if call is None or only_looks(call.event):
            return
        call.ended = time
        call.end = event
        put_bounded(self.recent, event.call, call)
        if event.task:
            put_bounded(self.tasks, event.task, call)
        if event.scan:
            put_bounded(self.awaiting_scan, event.call, call)

    def abandon(self, agent: str) -> None:
        """Close an agent's open calls at the end of its turn. A call that the user declined never ends by itself."""
        self.open = {call_id: call for call_id, call in self.open.items() if call.event.agent != agent}

    def find(self, call_id: str) -> Call | None:
        if call := self.open.get(call_id) or self.recent.get(call_id):
            return call
        for call in self.tasks.values():
            if call.event.call == call_id:
                return call
        return None

    def point_of(self, call_id: str, step: int | None, *, logged_at: int) -> Point:
        """When an edit or a check happened. A step of a command line dates from its call, however late it is logged."""
        if step is None:
            return Point(logged_at)
        call = self.find(call_id)
        if call is None:
            return Point(logged_at, step)
        return Point(call.position, step)

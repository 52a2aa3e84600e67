"""What the user has waived by dismissing objections.

A waiver dates from its objection, and not from the dismissal. What the agent has edited between the two, the user was
never shown.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import Decided, Dismissed, WaivedFailure
from supervisor.state.point import NEVER, SESSION_START, Point


class FailureWaiver(NamedTuple):
    failure: WaivedFailure
    point: Point  # Of the objection.


@dataclass(slots=True)
class Dismissals:
    objected_at: list[int] = field(default_factory=list)  # The position of each objection's subject, in order.
    numbers: set[int] = field(default_factory=set)  # Of the dismissed ones.
    failures: list[FailureWaiver] = field(default_factory=list)
    _paths: dict[str, Point] = field(default_factory=dict)  # Up to when the edits of each are waived.
    _matters: dict[tuple[str, str], Point] = field(default_factory=dict)  # By gate. An edit after that point ends it.

    def note_decision(self, event: Decided) -> None:
        self.objected_at += [event.saw] * len(event.decision.objections)

    def add(self, event: Dismissed) -> None:
        if not 1 <= event.number <= len(self.objected_at):  # A salvaged log may have lost the objection.
            return
        point = Point(self.objected_at[event.number - 1])
        self.numbers.add(event.number)
        self.failures += [FailureWaiver(failure, point) for failure in event.failures]
        for path in event.paths:
            self._paths[path] = max(point, self.waived_until(path))
        until = point if event.lapses_at_edit else NEVER
        for matter in event.matters:
            key = (event.gate, matter)
            self._matters[key] = max(until, self._matters.get(key, SESSION_START))

    def waived_until(self, path: str) -> Point:
        """The contents that a file got before this point owe no check."""
        return self._paths.get(path, SESSION_START)

    def covers(self, gate: str, matter: str, *, last_edit: Point) -> bool:
        return last_edit < self._matters.get((gate, matter), SESSION_START)

"""What each event adds to the counts behind reports. It needs no state, so any stretch of the log can be counted."""

from collections.abc import Iterator
from typing import NamedTuple

from supervisor import events
from supervisor.events import Event

VERSION = 1


class Tally(NamedTuple):
    topic: str
    name: str
    detail: str = ""
    amount: float = 0


COUNTED: tuple[type[Event], ...] = (
    events.ContextSeen,
    events.FacetUsed,
    events.Decided,
    events.CheckRan,
    events.Prompted,
)


def tallies(event: Event) -> Iterator[Tally]:
    match event:
        case events.FacetUsed():
            yield Tally(event.facet, event.name)
        case events.Decided():
            yield from (Tally("objection", objection.gate, objection.mode) for objection in event.verdict.objections)
            yield from (Tally("override", override.gate, override.how) for override in event.verdict.overrides)
        case events.Prompted(skip=True):
            yield Tally("override", "verify-before-stop", "skip")
        case events.CheckRan(verdict="pass", check=check):
            if check.invocation and not (check.filters or check.configured) and check.targets == (check.root,):
                yield Tally(f"passed {check.kind}", check.root, check.invocation, event.seconds or 0)

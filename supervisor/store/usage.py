"""What each event adds to the counts behind reports. It needs no state, so any stretch of the log can be counted."""

from collections.abc import Iterator
from typing import NamedTuple

from supervisor import events
from supervisor.events import Event
from supervisor.text.wording import tokens_in

VERSION = 1


class Tally(NamedTuple):
    topic: str
    name: str
    detail: str = ""
    amount: float = 0


COUNTED: tuple[type[Event], ...] = (
    events.CallStarted,
    events.FacetUsed,
    events.FacetsOffered,
    events.HookRan,
    events.Decided,
    events.CheckRan,
    events.Prompted,
    events.Stopping,
    events.Gap,
)


def tallies(event: Event) -> Iterator[Tally]:
    match event:
        case events.CallStarted():
            yield from of_call(event)
        case events.FacetUsed():
            yield Tally(event.facet, event.name)
        case events.FacetsOffered():
            yield Tally("offered", event.facet, "\n".join(event.names))
        case events.HookRan():
            yield Tally("hook", event.command, "failed" if event.failed else "ok", event.seconds)
        case events.Decided():
            yield from of_verdict(event.verdict)
            gates = {each.gate for each in event.verdict.objections} | {each.gate for each in event.verdict.overrides}
            yield from [Tally("turn", "unverified")] * ("verify-before-stop" in gates)
        case events.Prompted():
            yield Tally("turn", "prompt")
            yield from [Tally("override", "verify-before-stop", "skip")] * event.skip
        case events.Stopping(agent=""):
            yield Tally("turn", "stop")
        case events.Gap():
            yield Tally("gap", "")
        case events.CheckRan(running=False, check=check):
            yield Tally("check", event.verdict or "", "masked" * event.masked)
            is_whole = not (check.filters or check.configured) and check.targets == (check.root,)
            if event.verdict == "pass" and check.invocation and is_whole:
                yield Tally(f"passed {check.kind}", check.root, check.invocation, event.seconds or 0)


def of_call(call: events.CallStarted) -> Iterator[Tally]:
    read = call.paths if call.action == "read" else [shown.path for step in call.steps for shown in step.shows]
    yield from (Tally("read", path) for path in read)
    yield from (Tally("wrote", write.path) for write in call.writes)
    for step in (step for step in call.steps if step.effect != "looks"):
        verbs = [word for word in step.argv[1:3] if word.isalpha() and len(word) < 20]
        yield Tally("ran", step.argv[0], " ".join(verbs))


def of_verdict(verdict: events.Decision) -> Iterator[Tally]:
    for objection in verdict.objections:
        yield Tally("objection", objection.gate, objection.mode, tokens_in(objection.reason))
    yield from (Tally("override", override.gate, override.how) for override in verdict.overrides)
    yield from (Tally("notice", notice.to, amount=tokens_in(notice.text)) for notice in verdict.notices)
    if verdict.mode in ("ask", "deny"):
        yield Tally("turn", "interruption")

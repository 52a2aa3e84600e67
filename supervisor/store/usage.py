"""What each event adds to the counts behind reports. It needs no state, so any stretch of the log can be counted.

The counts are stored, and outlive the sessions that retention archives. So a tally's words are a stored format.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from supervisor import events
from supervisor.events import Event
from supervisor.events.attention import Remarked
from supervisor.events.costs import FacetsSized, HooksSummed, RequestsSent
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.gates import GATES
from supervisor.text.wording import tokens_in

VERSION = 1  # Raise it when an event is to be counted differently, and the log is counted again.

_TURN_VERIFIERS = tuple(gate.name for gate in GATES if gate.verifies_turns)
# Of a command, only short plain words right after the program are kept, such as `pr create` of `gh pr create`.
_MAX_SUBCOMMAND_WORDS = 2
_MAX_SUBCOMMAND_LENGTH = 19


class Tally(NamedTuple):
    """One occurrence of something that reports count, such as `Tally("objection", "scatter", "warn", 31)`."""

    topic: str
    name: str
    detail: str = ""
    amount: float = 0  # Seconds or tokens, which are summed beside the count.


def tallies(event: Event) -> Iterator[Tally]:
    counter = _COUNTERS.get(type(event))
    if counter is None:
        return iter(())
    return counter(event)


def _count_call(call: events.CallStarted) -> Iterator[Tally]:
    if call.action == "read":
        for path in call.paths:
            yield Tally("read", path)
    else:
        for step in call.steps:
            for shown in step.shows:
                yield Tally("read", shown.path)
    for write in call.writes:
        yield Tally("wrote", write.path)
    for step in call.steps:
        if step.effect != "looks":
            program, *args = step.argv
            yield Tally("ran", program, detail=_subcommand(args))


def _subcommand(args: list[str]) -> str:
    first_words = args[:_MAX_SUBCOMMAND_WORDS]
    return " ".join(word for word in first_words if word.isalpha() and len(word) <= _MAX_SUBCOMMAND_LENGTH)


def _count_facet_use(event: events.FacetUsed) -> Iterator[Tally]:
    yield Tally(event.facet, event.name)


def _count_offer(event: events.FacetsOffered) -> Iterator[Tally]:
    yield Tally("offered", event.facet, detail="\n".join(event.names))


def _count_hook(event: events.HookRan) -> Iterator[Tally]:
    outcome = "failed" if event.failed else "ok"
    yield Tally("hook", event.command, detail=outcome, amount=event.seconds)


def _count_hook_sums(event: HooksSummed) -> Iterator[Tally]:
    for hook in event.hooks:
        amounts = {
            "starts": hook.starts,
            "overlapped seconds": hook.overlapped_seconds,
            "inferred runs": hook.inferred_runs,
            "inferred seconds": hook.inferred_seconds,
        }
        for measure, amount in amounts.items():
            if amount:
                yield Tally("hook sum", hook.command, detail=measure, amount=amount)


def _count_requests(event: RequestsSent) -> Iterator[Tally]:
    amounts = {"requests": event.requests, "cold": event.cold, "cached": event.cached, "fresh": event.fresh}
    for measure, amount in amounts.items():
        yield Tally("sent", measure, detail=" ".join(event.without), amount=amount)


def _count_sizes(event: FacetsSized) -> Iterator[Tally]:
    """A harness may have hundreds of skills, so a whole listing is one tally."""
    yield Tally("sized", event.facet, detail=json.dumps(dict(event.tokens)))


def _count_remark(event: Remarked) -> Iterator[Tally]:
    yield Tally("remark", "")


def _count_decision(event: events.Decided) -> Iterator[Tally]:
    decision = event.decision
    gates_involved = set()
    for objection in decision.objections:
        gates_involved.add(objection.gate)
        yield Tally("objection", objection.gate, detail=objection.mode, amount=tokens_in(objection.reason))
    for override in decision.overrides:
        gates_involved.add(override.gate)
        yield Tally("override", override.gate, detail=override.how)
    for notice in decision.notices:
        yield Tally("notice", notice.to, amount=tokens_in(notice.text))
    if decision.mode in ("ask", "deny"):
        yield Tally("turn", "interruption")
    if gates_involved.intersection(_TURN_VERIFIERS):
        yield Tally("turn", "unverified")


def _count_dismissal(event: events.Dismissed) -> Iterator[Tally]:
    yield Tally("dismissal", event.gate)


def _count_run(event: events.CheckRan) -> Iterator[Tally]:
    if event.running:
        return  # It is counted when it ends.
    masking = "masked" if event.masked else ""
    yield Tally("check", event.verdict or "", detail=masking)
    # A command that has passed on a whole package can be recommended to later sessions.
    check = event.check
    is_whole_package = check.selects_whole_package and not check.configured
    if event.verdict == "pass" and check.invocation and is_whole_package:
        yield Tally(f"passed {check.kind}", check.root, detail=check.invocation, amount=event.seconds or 0)


def _count_takeover(event: CheckTakenOver) -> Iterator[Tally]:
    if event.call:  # Each session in the tree takes it over, and only one of them ran it.
        for run in event.runs:
            yield Tally("check", run.verdict or "")


def _count_prompt(event: events.Prompted) -> Iterator[Tally]:
    yield Tally("turn", "prompt")
    if event.skip:
        for gate in _TURN_VERIFIERS:
            yield Tally("override", gate, detail="skip")


def _count_stop(event: events.Stopping) -> Iterator[Tally]:
    if not event.agent:
        yield Tally("turn", "stop")


def _count_gap(event: events.Gap) -> Iterator[Tally]:
    yield Tally("gap", "")


_COUNTERS: Mapping[type[Event], Callable[[Any], Iterator[Tally]]] = {
    events.CallStarted: _count_call,
    events.FacetUsed: _count_facet_use,
    events.FacetsOffered: _count_offer,
    events.HookRan: _count_hook,
    HooksSummed: _count_hook_sums,
    RequestsSent: _count_requests,
    FacetsSized: _count_sizes,
    Remarked: _count_remark,
    events.Decided: _count_decision,
    events.Dismissed: _count_dismissal,
    events.CheckRan: _count_run,
    CheckTakenOver: _count_takeover,
    events.Prompted: _count_prompt,
    events.Stopping: _count_stop,
    events.Gap: _count_gap,
}
COUNTED = tuple(_COUNTERS)  # No other kind of event has to be decoded for its tallies.

"""A session's events as lines for people."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from supervisor import events
from supervisor.events import ABSENT, Decision, Event, Record
from supervisor.state.session import Session, fold
from supervisor.text.wording import listed, one_line

Tone = Literal["plain", "quiet", "good", "doubt", "bad"]
MODE_TONES: dict[str, Tone] = {"watch": "quiet", "warn": "doubt", "ask": "bad", "deny": "bad"}
VERDICT_TONES: dict[str | None, Tone] = {"pass": "good", "fail": "bad", "unknown": "doubt", None: "quiet"}
GAVE_WAY = {"bound": "it had refused often enough", "excuse": "the agent said why", "pause": "it is paused"}


class Said(NamedTuple):
    label: str
    text: str
    tone: Tone = "plain"


class Line(NamedTuple):
    position: int
    time: float
    agent: str
    said: Said


def timeline(records: Iterable[Record], state: Session | None = None, everything: bool = False) -> Iterator[Line]:
    state = state or Session()
    for record in records:
        fold(state, record)
        said = list(describe(record.event, state))
        if everything and not said:
            said = [Said(record.event.kind, record.event.model_dump_json(exclude_defaults=True), "quiet")]
        yield from (Line(record.position, record.time, record.event.agent, each) for each in said)


def describe(event: Event, state: Session) -> Iterator[Said]:
    match event:
        case events.SessionStarted():
            yield Said("start", {"new": "a new session", "resume": "resumed", "clear": "cleared"}[event.source])
        case events.SessionEnded():
            yield Said("end", "the session ended", "quiet")
        case events.Compacted():
            yield Said("compact", "what was read no longer counts", "doubt")
        case events.Prompted():
            yield Said("prompt", one_line(event.text, 200))
        case events.CallStarted() if event.action != "read":
            subject = event.command or listed(map(state.short, event.paths)) or event.subject
            yield Said("call", f"{event.tool} {one_line(subject, 200)}".strip())
        case events.CallEnded() if event.outcome != "ok":
            yield Said("ended", f"exit status {event.status}" if event.status else event.outcome, "quiet")
        case events.FileRead():
            yield Said("read", state.short(event.path) + lines_read(event))
        case events.FileEdited():
            how = "deleted" if event.after == ABSENT else "created" if event.before == ABSENT else "edited"
            yield Said("formatted" if event.formatted else how, state.short(event.path))
        case events.CheckRan():
            yield Said("check", check_ran(event), VERDICT_TONES[event.verdict])
        case events.FacetUsed() if event.facet in ("skill", "mcp"):
            yield Said(event.facet, event.name)
        case events.AgentStarted():
            yield Said("subagent", event.name)
        case events.Stopping():
            yield Said("stop", one_line(event.message, 200))
        case events.PhaseChanged():
            yield Said("phase", f"{event.run.rpartition('/')[2]}: {event.phase} is {event.state}")
        case events.Gap():
            yield Said("gap", event.cause, "bad")
        case events.Decided():
            yield from describe_verdict(event.verdict)


def describe_verdict(verdict: Decision) -> Iterator[Said]:
    for objection in verdict.objections:
        yield Said(objection.mode, f"{objection.gate}: {objection.reason}", MODE_TONES[objection.mode])
    yield from (Said("override", f"{each.gate} gave way: {GAVE_WAY[each.how]}", "doubt") for each in verdict.overrides)
    yield from (Said(f"to {notice.to}", notice.text, "doubt") for notice in verdict.notices)
    yield from (Said("error", error, "bad") for error in verdict.errors)


def lines_read(event: events.FileRead) -> str:
    if not event.ranges or any(first == 1 and last >= (event.lines or last + 1) for first, last in event.ranges):
        return ""
    spans = ", ".join(f"{first}-{last}" for first, last in event.ranges)
    return f", lines {spans}" + (f" of {event.lines}" if event.lines else "")


def check_ran(event: events.CheckRan) -> str:
    counts = {"passed": event.passed, "failed": event.failed, "skipped": event.skipped}
    notes = [f"{count} {word}" for word, count in counts.items() if count]
    notes += ["in the background"] * event.running + ["status masked"] * (event.masked and not event.running)
    name = event.check.invocation or event.check.task or event.check.runner
    return f"{event.verdict or 'no run'}: {one_line(name)}" + (f" ({', '.join(notes)})" if notes else "")

"""Putting a session's events into words, as a timeline for people."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from supervisor import events
from supervisor.events import ABSENT, Decision, Event, Record
from supervisor.events.attention import PermissionAsked, Titled, TurnCut
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.gates.shared.blindness import name_obstacle
from supervisor.state.session import Session, fold
from supervisor.text.wording import listed, one_line

# How a line is coloured, on a terminal and in HTML.
Tone = Literal["plain", "quiet", "good", "doubt", "bad"]
MODE_TONES: dict[str, Tone] = {"watch": "quiet", "warn": "doubt", "ask": "bad", "deny": "bad"}
VERDICT_TONES: dict[str | None, Tone] = {"pass": "good", "fail": "bad", "unknown": "doubt", None: "quiet"}

_MAX_TEXT_LENGTH = 200
_START_WORDING = {"new": "a new session", "resume": "resumed", "clear": "cleared"}
_OVERRIDE_WORDING = {"bound": "it had refused often enough", "excuse": "the agent said why", "pause": "it is paused"}


class EventSummary(NamedTuple):
    """One line about an event."""

    label: str  # A word for the margin, such as `read` or `deny`.
    text: str
    tone: Tone = "plain"


_CUT_SUMMARIES = {
    "interrupt": EventSummary("interrupt", "the user interrupted the turn", tone="doubt"),
    "error": EventSummary("error", "the model's service failed, which ended the turn", tone="doubt"),
}


class TimelineEntry(NamedTuple):
    """A line about an event, with that event's place in its session."""

    position: int
    time: float
    agent: str  # Empty for the main agent.
    summary: EventSummary


def timeline(
    records: Iterable[Record], state: Session | None = None, everything: bool = False
) -> Iterator[TimelineEntry]:
    """Yield the lines about a session's events, and fold those into `state`, so that a later call can go on from it.

    With `everything`, an event that has no wording is shown as JSON.
    """
    state = state or Session()
    for record in records:
        event = record.event
        is_old_news = isinstance(event, events.LookFailed) and (event.place, event.obstacle) in state.looks.blind_spots
        lead_in = _interrupt_before(record, state)
        is_old_news = is_old_news or event == state.course.client_title
        fold(state, record)
        if is_old_news and not everything:
            continue
        summaries = [*lead_in, *describe_event(event, state)]
        if everything and not summaries:
            summaries = [EventSummary(event.kind, event.model_dump_json(exclude_defaults=True), tone="quiet")]
        time = event.time if isinstance(event, events.Dismissed) else record.time
        for summary in summaries:
            yield TimelineEntry(record.position, time, event.agent, summary)


def _interrupt_before(record: Record, state: Session) -> list[EventSummary]:
    """No hook tells of an interrupt, so it shows only by a prompt in an unfinished turn. A transcript has a marker."""
    prompt = record.event
    if not isinstance(prompt, events.Prompted) or record.origin == "import":
        return []
    may_lack_the_stop = state.last_gap_at > state.turn_started_at
    if may_lack_the_stop or not state.course.is_interrupted_by(prompt):
        return []
    return [EventSummary("interrupt", "the turn was unfinished when the user typed", tone="doubt")]


def describe_event(event: Event, state: Session) -> Iterator[EventSummary]:
    """Yield the lines about one event. There are none for mere bookkeeping, and a decision may have several."""
    match event:
        case events.SessionStarted():
            yield EventSummary("start", _START_WORDING[event.source])
        case events.SessionEnded():
            yield EventSummary("end", "the session ended", tone="quiet")
        case events.Compacted():
            yield EventSummary("compact", "what was read no longer counts", tone="doubt")
        case events.Prompted():
            yield EventSummary("prompt", one_line(event.text, _MAX_TEXT_LENGTH))
        case events.CallStarted() if event.action != "read":  # A read shows by its `FileRead`.
            yield EventSummary("call", _describe_call(event, state))
        case events.CallEnded() if event.outcome != "ok":
            yield EventSummary("ended", _describe_outcome(event), tone="quiet")
        case events.FileRead():
            yield EventSummary("read", _describe_read(event, state))
        case events.FileEdited():
            yield EventSummary(_edit_label(event), state.short(event.path))
        case events.CheckRan():
            yield EventSummary("check", describe_run(event), tone=VERDICT_TONES[event.verdict])
        case CheckTakenOver():
            for run in event.runs:
                text = f"{describe_run(run)}, by `supervisor check` ({event.session})"
                yield EventSummary("check", text, tone=VERDICT_TONES[run.verdict])
        case events.FacetUsed() if event.facet in ("skill", "mcp"):
            yield EventSummary(event.facet, event.name)
        case events.AgentStarted():
            yield EventSummary("subagent", event.name)
        case events.Stopping():
            yield EventSummary("stop", one_line(event.message, _MAX_TEXT_LENGTH))
        case TurnCut():
            yield _CUT_SUMMARIES[event.cause]
        case PermissionAsked():
            yield EventSummary("waiting", f"for the user's permission to use {event.tool}", tone="quiet")
        case Titled() if event.text != events.WITHHELD:
            yield EventSummary("title", one_line(event.text, _MAX_TEXT_LENGTH), tone="quiet")
        case events.PhaseChanged():
            run_name = event.run.rpartition("/")[2]
            yield EventSummary("phase", f"{run_name}: {event.phase} is {event.state}")
        case events.Gap():
            yield EventSummary("gap", event.cause, tone="bad")
        case events.LookFailed():
            yield EventSummary("unknown", name_obstacle(state, event), tone="bad")
        case events.Decided():
            yield from describe_decision(event.decision)
        case events.Dismissed():
            yield EventSummary("dismissed", _describe_dismissal(event, state), tone="doubt")


def describe_decision(decision: Decision) -> Iterator[EventSummary]:
    """Yield one line for each objection, override, notice and error in a decision."""
    for objection in decision.objections:
        yield EventSummary(objection.mode, f"{objection.gate}: {objection.reason}", tone=MODE_TONES[objection.mode])
    for override in decision.overrides:
        yield EventSummary("override", f"{override.gate} gave way: {_OVERRIDE_WORDING[override.how]}", tone="doubt")
    for notice in decision.notices:
        yield EventSummary(f"to {notice.to}", notice.text, tone="doubt")
    for error in decision.errors:
        yield EventSummary("error", error, tone="bad")


def describe_run(run: events.CheckRan) -> str:
    """Describe one run of a check, as in `fail: pytest (3 passed, 1 failed, status masked)`."""
    test_counts = {"passed": run.passed, "failed": run.failed, "skipped": run.skipped}
    notes = [f"{count} {outcome}" for outcome, count in test_counts.items() if count]
    if run.running:
        notes.append("in the background")
    elif run.masked:
        notes.append("status masked")
    name = run.check.invocation or run.check.task or run.check.runner
    text = f"{run.verdict or 'no run'}: {one_line(name)}"
    if notes:
        return f"{text} ({', '.join(notes)})"
    return text


def _describe_call(call: events.CallStarted, state: Session) -> str:
    subject = call.command or listed(state.short(path) for path in call.paths) or call.subject
    return f"{call.tool} {one_line(subject, _MAX_TEXT_LENGTH)}".strip()


def _describe_dismissal(dismissal: events.Dismissed, state: Session) -> str:
    text = f"{dismissal.gate}: the user called objection {dismissal.number} wrong"
    waived = [state.short(path) for path in dismissal.paths]
    waived += [f"the failure of {one_line(failure.command)}" for failure in dismissal.failures]
    if waived:
        return f"{text}, which waives {listed(waived)}"
    return text


def _describe_outcome(ended: events.CallEnded) -> str:
    if ended.status:
        return f"exit status {ended.status}"
    return ended.outcome


def _describe_read(read: events.FileRead, state: Session) -> str:
    path = state.short(read.path)
    if not read.ranges:
        return path
    spans = ", ".join(f"{first}-{last}" for first, last in read.ranges)
    if not read.lines:
        return f"{path}, lines {spans}"
    is_whole_file = any(first == 1 and last >= read.lines for first, last in read.ranges)
    if is_whole_file:
        return path
    return f"{path}, lines {spans} of {read.lines}"


def _edit_label(edit: events.FileEdited) -> str:
    if edit.formatted:
        return "formatted"
    if edit.after == ABSENT:
        return "deleted"
    if edit.before == ABSENT:
        return "created"
    return "edited"

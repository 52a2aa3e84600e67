"""A session's timeline, cut into turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from supervisor import events
from supervisor.events import Record
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.reports.excerpts import Excerpt, backwards
from supervisor.reports.timeline import TimelineEntry
from supervisor.state.checks import RunId


@dataclass(frozen=True, slots=True)
class TurnSummary:
    """One turn, with some of its lines."""

    number: int
    prompt: events.Prompted | None  # None for what came before the first prompt.
    began: float
    seconds: float
    edited_files: int
    passed_runs: int
    failed_runs: int
    refusals: int
    entries: Excerpt[TimelineEntry]  # The latest first.


@dataclass(slots=True)
class Turn:
    """From one prompt to the next."""

    number: int
    began: float
    ended: float
    prompt: events.Prompted | None = None
    entries: list[TimelineEntry] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)
    verdicts: dict[RunId, str | None] = field(default_factory=dict)
    refusals: int = 0

    def summary(self, last_entry: int | None, entry_count: int) -> TurnSummary:
        verdicts = list(self.verdicts.values())
        return TurnSummary(
            number=self.number,
            prompt=self.prompt,
            began=self.began,
            seconds=max(self.ended - self.began, 0),
            edited_files=len(self.edited),
            passed_runs=verdicts.count("pass"),
            failed_runs=verdicts.count("fail"),
            refusals=self.refusals,
            entries=backwards(self.entries, last_entry, entry_count),
        )


def add_to_turns(turns: list[Turn], record: Record, entries: Sequence[TimelineEntry]) -> None:
    """Take in a session's next record, with the lines that the timeline has for it."""
    if not entries:
        return
    event = record.event
    is_prompt = isinstance(event, events.Prompted) and not event.agent
    if is_prompt and turns:  # What stands before a prompt's own line tells how the last turn ended.
        turns[-1].entries += entries[:-1]
        entries = entries[-1:]
    if not turns or (is_prompt and not _is_mere_opening(turns[-1])):
        turns.append(Turn(len(turns) + 1, began=record.time, ended=record.time))
    turn = turns[-1]
    turn.entries += entries
    match event:
        case events.Prompted() if is_prompt:
            turn.prompt = event
            turn.began = record.time
        case events.FileEdited():
            turn.edited.add(event.path)
        case events.CheckRan():
            turn.verdicts[RunId.of(event)] = event.verdict
        case CheckTakenOver():
            turn.verdicts.update({RunId.of(run): run.verdict for run in event.runs})
        case events.Decided() if record.origin == "live" and event.decision.mode in ("ask", "deny"):
            turn.refusals += 1
    if isinstance(event, events.CallStarted | events.FileEdited | events.CheckRan | events.Stopping):
        turn.ended = record.time  # Not the session's end, which may come hours after the work.


def _is_mere_opening(turn: Turn) -> bool:
    """A session's start is shown with its first prompt."""
    return turn.prompt is None and not turn.edited and not turn.verdicts

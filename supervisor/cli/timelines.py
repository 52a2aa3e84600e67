"""Printing a recorded session: its timeline, its state at one event, and how it ended."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import typer

from supervisor import __version__
from supervisor.cli.log_access import RecordedSession
from supervisor.cli.output import say, styled
from supervisor.events import Decision, Record
from supervisor.evidence.failures import Bearing
from supervisor.files.places import Places, tilde
from supervisor.reports.page import Page, Section, Timeline
from supervisor.reports.period import local_day, time_of_day
from supervisor.reports.replay import Mismatch, SessionOutcome
from supervisor.reports.timeline import (
    VERDICT_TONES,
    EventSummary,
    TimelineEntry,
    describe_decision,
    describe_run,
    timeline,
)
from supervisor.state.session import Session
from supervisor.store.log import LogReader
from supervisor.text.wording import counted, listed

_FOLLOW_INTERVAL_SECONDS = 0.2
_LABEL_WIDTH = 9
_AGENT_ID_LENGTH = 6
_LISTED_FILES_LIMIT = 20


class _OutcomeLine(NamedTuple):
    text: str
    tone: str


@dataclass
class _DateMarker:
    """Lines show only the time of day, so one more is put in wherever the date changes."""

    day: str

    def mark(self, entries: Iterable[TimelineEntry]) -> Iterator[TimelineEntry]:
        for entry in entries:
            if local_day(entry.time) != self.day:
                self.day = local_day(entry.time)
                weekday = time.strftime("%A", time.localtime(entry.time))
                yield entry._replace(agent="", summary=EventSummary("date", f"── {weekday}, {self.day} ──"))
            yield entry


def print_timeline(session: RecordedSession, *, everything: bool, follow: bool) -> None:
    """Print a session's events and then its outcome. With `follow`, print new events until the user interrupts."""
    summary, records = session
    first_day = local_day(summary.first)
    say(f"{summary.id}  {summary.client}  {tilde(summary.project)}  {first_day}", "strong")

    state = Session()  # `timeline` folds each event into it, so its position is that of the last one printed.
    position_width = len(str(records[-1].position))
    dates = _DateMarker(first_day)
    _print_entries(dates.mark(timeline(records, state, everything=everything)), position_width)
    if not follow:
        say()
        print_outcome(SessionOutcome.after(records))
        return

    with LogReader.open(Places.from_environment().database) as log, contextlib.suppress(KeyboardInterrupt):
        while True:
            new_records = log.records(summary.id, after=state.position)
            _print_entries(dates.mark(timeline(new_records, state, everything=everything)), position_width)
            time.sleep(_FOLLOW_INTERVAL_SECONDS)


def _print_entries(entries: Iterable[TimelineEntry], position_width: int) -> None:
    for entry in entries:
        label, text, tone = entry.summary
        clock = time_of_day(entry.time)
        margin = f"{entry.position:>{position_width}}  {clock}  "
        label_column = f"{label:<{_LABEL_WIDTH}} "
        indent = " " * (len(margin) + _LABEL_WIDTH + 1)
        indented_text = text.replace("\n", "\n" + indent)
        typer.echo(styled(margin, "quiet") + styled(label_column + _agent_tag(entry.agent) + indented_text, tone))


def _agent_tag(agent: str) -> str:
    """Return what marks a subagent's line. The main agent's lines have no mark."""
    if not agent:
        return ""
    return f"[{agent[:_AGENT_ID_LENGTH]}] "


def save_timeline(path: Path, session: RecordedSession, *, everything: bool) -> None:
    """Save a session's outcome and events as one HTML page."""
    from supervisor.cli.pages import save_html

    summary, records = session
    outcome = Section("", [line.text for line in _outcome_lines(SessionOutcome.after(records))])
    entries = _DateMarker(day="").mark(timeline(records, everything=everything))
    events = Timeline(f"{summary.client}  {tilde(summary.project)}", list(entries))
    save_html(path, Page(f"Session {summary.id}", [outcome], [events]))


def print_outcome(outcome: SessionOutcome) -> None:
    """Print what is unverified, failing or missing from the log, or that all is well."""
    for line in _outcome_lines(outcome):
        say(line.text, line.tone)


def _outcome_lines(outcome: SessionOutcome) -> Iterator[_OutcomeLine]:
    state = outcome.state
    debt = outcome.debt
    if debt.unverified:
        paths = [state.short(path) for path in debt.unverified]
        yield _OutcomeLine(f"Unverified: {listed(paths, limit=_LISTED_FILES_LIMIT)}", "bad")
    if outcome.waived:
        paths = [state.short(path) for path in outcome.waived]
        yield _OutcomeLine(f"Waived, and so not verified: {listed(paths, limit=_LISTED_FILES_LIMIT)}", "bad")
    for failure in outcome.failures:
        if failure.bearing is Bearing.NOT_RERUN:
            yield _OutcomeLine(f"Failed, and not run since the last edit: {failure.run.name}", "bad")
        elif failure.bearing is Bearing.WAIVED:
            yield _OutcomeLine(f"Still failing: {failure.run.name} (waived)", "bad")
        else:
            yield _OutcomeLine(f"Still failing: {failure.run.name}", "bad")
    for gap in outcome.gaps:
        yield _OutcomeLine(f"A gap {gap}", "bad")
    if outcome.exempt:
        paths = [state.short(path) for path in outcome.exempt]
        yield _OutcomeLine(f"No check is owed for {listed(paths, limit=_LISTED_FILES_LIMIT)}: exempt.", "doubt")
    if outcome.unchecked_configuration:
        paths = [state.short(path) for path in outcome.unchecked_configuration]
        yield _OutcomeLine(
            f"Configuration that nothing has checked: {listed(paths, limit=_LISTED_FILES_LIMIT)}", "doubt"
        )
    elif outcome.is_verified:
        lasting_changes = [change for change in state.edits.changes.values() if not change.undone]
        files = counted(len(lasting_changes), "file")
        checks = counted(len(outcome.checks), "check")
        yield _OutcomeLine(f"{files} changed, {checks} run, nothing unverified.", "good")


def print_state(outcome: SessionOutcome, position: int) -> None:
    """Print what a session had read, changed and checked by the event at `position`."""
    state = outcome.state
    say(f"At event {position}", "strong")
    _print_reads(state)
    for path, change in state.edits.changes.items():
        line = f"  changed  {state.short(path)}"
        if change.undone:
            line += ", and put back"
        say(line)
    for run in outcome.checks:
        say(f"  check    {describe_run(run)}", VERDICT_TONES[run.verdict])
    print_outcome(outcome)


def _print_reads(state: Session) -> None:
    for agent, files in state.reads.by_agent.items():
        for path, knowledge in files.items():
            line = f"  knows    {_agent_tag(agent)}{state.short(path)}"
            if knowledge.unread(None):
                ranges = ", ".join(f"{first}-{last}" for first, last in knowledge.ranges or ())
                line += f", lines {ranges or 'none'}"
            say(line)


def print_mismatches(mismatches: Sequence[Mismatch], records: Sequence[Record]) -> None:
    """Print each decision that this version would make differently from the one that was recorded."""
    if not mismatches:
        say(f"Decided again over {counted(len(records), 'event')}: every decision is the same.", "good")
        return
    if any(mismatch.is_fault for mismatch in mismatches):
        say(f"{counted(len(mismatches), 'decision')} would now be different.", "bad")
    else:
        say(f"{counted(len(mismatches), 'decision')} of another version would be different in {__version__}.", "strong")
    for mismatch in mismatches:
        say(f"At {mismatch.position}")
        say(f"  was ({mismatch.by}): {_decision_in_one_line(mismatch.recorded)}")
        say(f"  now ({__version__}): {_decision_in_one_line(mismatch.again)}")


def _decision_in_one_line(decision: Decision) -> str:
    parts = [f"{summary.label}, {summary.text}" for summary in describe_decision(decision)]
    return "; ".join(parts) or "silence"

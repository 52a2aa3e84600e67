"""Printing a session."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import typer

from supervisor import __version__
from supervisor.cli.output import say, styled
from supervisor.events import Decision, Record
from supervisor.files.places import Places, tilde
from supervisor.reports.page import Page, Section, Story
from supervisor.reports.replay import Difference, Outcome
from supervisor.reports.timeline import VERDICT_TONES, Line, check_ran, describe_verdict, timeline
from supervisor.state.session import Session
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import counted, listed

FOLLOW_INTERVAL = 0.2


def print_lines(lines: Iterable[Line], width: int) -> None:
    for position, moment, agent, (label, text, tone) in lines:
        margin = f"{position:>{width}}  {time.strftime('%H:%M:%S', time.localtime(moment))}  "
        text = (f"[{agent[:6]}] " if agent else "") + text.replace("\n", "\n" + " " * (len(margin) + 10))
        typer.echo(styled(margin, "quiet") + styled(f"{label:<9} {text}", tone))


def print_timeline(session: SessionSummary, records: Sequence[Record], everything: bool, follow: bool) -> None:
    began = time.strftime("%Y-%m-%d", time.localtime(session.first))
    say(f"{session.id}  {session.client}  {tilde(session.project)}  {began}", "strong")
    state, width = Session(), len(str(records[-1].position))
    print_lines(timeline(records, state, everything), width)
    if not follow:
        say()
        print_outcome(Outcome.after(records))
        return
    with LogReader.open(Places.from_environment().database) as log, contextlib.suppress(KeyboardInterrupt):
        while True:
            print_lines(timeline(log.records(session.id, after=state.position), state, everything), width)
            time.sleep(FOLLOW_INTERVAL)


def save_timeline(path: Path, session: SessionSummary, records: Sequence[Record], everything: bool) -> None:
    from supervisor.cli.pages import save_html

    summary = Section("", [text for text, _ in outcome_lines(Outcome.after(records))])
    story = Story(f"{session.client}  {tilde(session.project)}", list(timeline(records, everything=everything)))
    save_html(path, Page(f"Session {session.id}", [summary], [story]))


def outcome_lines(outcome: Outcome) -> Iterator[tuple[str, str]]:
    state, debt = outcome.state, outcome.debt
    if debt.unverified:
        yield f"Unverified: {listed(map(state.short, debt.unverified), most=20)}", "bad"
    yield from ((f"Still failing: {run.name}", "bad") for run in debt.red)
    yield from ((f"A gap {gap}", "bad") for gap in outcome.gaps)
    if not (debt.unverified or debt.red):
        edited = counted(sum(not change.undone for change in state.edits.changes.values()), "file")
        yield f"{edited} changed, {counted(len(outcome.checks), 'check')} run, nothing unverified.", "good"


def print_outcome(outcome: Outcome) -> None:
    for text, tone in outcome_lines(outcome):
        say(text, tone)


def print_state(outcome: Outcome, position: int) -> None:
    state = outcome.state
    say(f"At event {position}", "strong")
    for agent, files in state.reads.by_agent.items():
        for path, known in files.items():
            spans = ", ".join(f"{first}-{last}" for first, last in known.ranges or ())
            extent = f", lines {spans or 'none'}" if known.unread(None) else ""
            say(f"  knows    {f'[{agent[:6]}] ' if agent else ''}{state.short(path)}{extent}")
    for path, change in state.edits.changes.items():
        say(f"  changed  {state.short(path)}{', and put back' if change.undone else ''}")
    for run in outcome.checks:
        say(f"  check    {check_ran(run)}", VERDICT_TONES[run.verdict])
    print_outcome(outcome)


def print_differences(found: Sequence[Difference], records: Sequence[Record]) -> None:
    def words(verdict: Decision) -> str:
        return "; ".join(f"{label}, {text}" for label, text, _ in describe_verdict(verdict)) or "silence"

    if not found:
        say(f"Decided again over {counted(len(records), 'event')}: every verdict is the same.", "good")
        return
    say(f"{counted(len(found), 'verdict')} would now be different.", "bad")
    for each in found:
        say(
            f"At {each.position}\n  was ({each.by}): {words(each.recorded)}\n  now ({__version__}): {words(each.again)}"
        )

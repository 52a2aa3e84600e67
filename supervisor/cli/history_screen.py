"""Laying out what `demo --mine` found, with as many examples as the terminal has room for."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supervisor.clients import CLIENTS
from supervisor.files.places import tilde
from supervisor.install.own_history import ChosenHistory, HistoryFindings
from supervisor.reports.lapses import Lapse
from supervisor.reports.page import SHORT_ID_LENGTH
from supervisor.reports.period import local_day
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import counted, listed, printable

_MIN_WIDTH = 40
_MAX_WIDTH = 120
_MAX_FACT = 140  # Characters, which are about two lines.


class ScreenLine(NamedTuple):
    text: str = ""
    tone: str = "plain"


class _ExampleCounts(NamedTuple):
    lapses: int  # Of each kind.
    actions: int


_MOST_EXAMPLES_FIRST = (_ExampleCounts(2, 3), _ExampleCounts(1, 3), _ExampleCounts(1, 2), _ExampleCounts(1, 1))


class HistoryScreen:
    """The rarest and gravest kind of finding comes first, and the commands to type last."""

    def __init__(self, findings: HistoryFindings, chosen: ChosenHistory, commands: Sequence[str], columns: int) -> None:
        self._findings = findings
        self._chosen = chosen
        self._commands = commands
        self._width = min(max(columns, _MIN_WIDTH), _MAX_WIDTH)

    def fitted_to(self, rows: int) -> list[ScreenLine]:
        """One row is left for the prompt. However few there are, each kind keeps one example."""
        layouts = [list(self._lines(examples)) for examples in _MOST_EXAMPLES_FIRST]
        return next((lines for lines in layouts if len(lines) < rows), layouts[-1])

    def _lines(self, examples: _ExampleCounts) -> Iterator[ScreenLine]:
        chosen = self._chosen
        purpose = "Next, watch the gates at work on a scripted agent:"
        if self._findings.sessions:
            purpose = "Next, see the plan for catching such things live, and the whole report:"
            yield from self._wrapped(f"Read {self._extent()}. Nothing was changed.", "strong")
            yield from self._all_lapses(examples.lapses)
            yield from self._actions(examples.actions)
        elif chosen.transcripts or chosen.excluded or chosen.over_the_bound:
            yield from self._wrapped("There was no session that could be read. Nothing was changed.")
        else:
            yield from self._wrapped("Found no history of a coding agent here yet. Try again after a few sessions.")
        yield ScreenLine()
        yield from self._left_out()
        yield from self._wrapped(purpose, "strong")
        for command in self._commands:
            yield ScreenLine(f"  {command}")  # Never cut, and with no comment, so that any shell takes it as it is.

    def _extent(self) -> str:
        """Such as "12 sessions of Claude Code and Codex, 2026-03-02 to 2026-03-30"."""
        sessions = self._findings.sessions.values()
        clients = Counter(session.client for session in sessions)
        titles = listed(CLIENTS[client].title for client, _ in clients.most_common() if client in CLIENTS)
        days = sorted({local_day(session.last) for session in sessions})
        span = " to ".join(dict.fromkeys([days[0], days[-1]]))
        return f"{counted(len(sessions), 'session')} of {titles}, {span}"

    def _all_lapses(self, shown: int) -> Iterator[ScreenLine]:
        claims, turns, failures = self._findings.lapses
        kinds = {"false claim": claims, "failure behind a pipe": failures, "unverified turn": turns}
        if absent := [f"no {kind}" for kind, lapses in kinds.items() if not lapses]:
            yield from self._wrapped(f"They show {listed(absent)}.")
        heading = f"{counted(len(claims), 'claim')} that the log contradicts"
        yield from self._lapses(heading, claims, shown, quoting='"{}"')
        heading = f"{counted(len(failures), 'failure')} that a pipe hid behind exit status 0"
        yield from self._lapses(heading, failures, shown, quoting="$ {}")
        yield from self._lapses(f"{counted(len(turns), 'turn')} that ended unverified", turns, shown)

    def _lapses(self, heading: str, lapses: Sequence[Lapse], shown: int, quoting: str = "{}") -> Iterator[ScreenLine]:
        yield from _heading(heading, len(lapses), shown)
        for lapse in lapses[:shown]:
            indent = 2
            if lapse.quote:
                yield self._shortened(quoting.format(lapse.quote), indent)
                indent = 4
            yield from self._wrapped(_without_middle(lapse.fact, _MAX_FACT), indent=indent)
            yield self._shortened(self._name(self._findings.sessions[lapse.session], lapse.time), 4, "quiet")

    def _actions(self, shown: int) -> Iterator[ScreenLine]:
        actions = self._findings.actions
        yield from _heading(f"{counted(len(actions), 'thing')} to do", len(actions), shown)
        for action, session in actions[:shown]:
            title = action.title
            if action.lists_subjects:
                title += f": {listed((subject.name for subject in action.subjects), limit=2)}"
            source = action.subjects[0].path
            if session:
                source = self._name(session, session.last)
            yield self._shortened(title, indent=2)
            yield self._shortened("; ".join(filter(None, [str(action.benefit), source])), 4, "quiet")

    def _name(self, session: SessionSummary, time: float) -> str:
        """Name a session by the shortest start of its id that no other has, a day and its project."""
        length = SHORT_ID_LENGTH
        others = self._findings.sessions.keys() - {session.id}
        while length < len(session.id) and any(other.startswith(session.id[:length]) for other in others):
            length += 1
        return ", ".join(filter(None, [f"session {session.id[:length]}", local_day(time), session.project]))

    def _left_out(self) -> Iterator[ScreenLine]:
        chosen, findings = self._chosen, self._findings
        parts = []
        if chosen.over_the_bound:
            parts.append(f"{counted(chosen.over_the_bound, 'older or very large transcript')} (--all reads them)")
        if chosen.excluded:
            parts.append(f"{counted(chosen.excluded, 'transcript')} that your policy excludes")
        if findings.skipped_lines:
            parts.append(counted(findings.skipped_lines, "unreadable line"))
        if findings.unread:
            first = findings.unread[0]
            parts.append(
                f"{counted(len(findings.unread), 'unreadable file')} ({first.path}: {first.cause.rstrip('.')})"
            )
        if not parts:
            return
        text = f"Left out: {listed(parts)}."
        if chosen.over_the_bound and any("unused" in each.action.title for each in findings.actions):
            text += " What is called unused may have been used there."
        yield from self._wrapped(text)

    def _shortened(self, text: str, indent: int, tone: str = "plain") -> ScreenLine:
        return ScreenLine(" " * indent + _without_middle(text, self._width - indent), tone)

    def _wrapped(self, text: str, tone: str = "plain", *, indent: int = 0) -> Iterator[ScreenLine]:
        for line in textwrap.wrap(printable(tilde(text)), self._width - indent, break_on_hyphens=False):
            yield ScreenLine(" " * indent + line, tone)


def _without_middle(text: str, limit: int) -> str:
    """Shorten a text and keep its end, where a command has its pipe and a sentence its point."""
    text = printable(" ".join(tilde(text).split()))
    if len(text) <= limit:
        return text
    end = limit // 3
    return f"{text[: limit - end - 1]}…{text[-end:]}"


def _heading(text: str, found: int, shown: int) -> Iterator[ScreenLine]:
    if found > shown:
        text += ", such as"
    if found:
        yield ScreenLine()
        yield ScreenLine(f"{text}:", "doubt")

"""`demo --mine`: what the user's own history shows, on one screen or as JSON."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from supervisor.cli.output import print_json, progress_bar, say
from supervisor.clients import CLIENTS
from supervisor.clients.all_histories import find_histories
from supervisor.files.places import Places, tilde
from supervisor.install.invocation import Invocation, current_invocation
from supervisor.install.own_history import ChosenHistory, HistoryFindings, choose_history, examine_history
from supervisor.observe.policies import read_policy
from supervisor.reports.lapses import Lapse
from supervisor.reports.page import SHORT_ID_LENGTH
from supervisor.reports.period import local_day
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import byte_size, counted, listed, one_line, printable

_LAPSES_SHOWN = 2  # Of each kind.
_ACTIONS_SHOWN = 3
_WIDTHS = range(60, 121)


class _Step(NamedTuple):
    """A command to type next. The fields are keys of JSON."""

    command: str
    purpose: str


def show_own_history(*, everything: bool, as_json: bool) -> None:
    places = Places.from_environment()
    policy = read_policy(str(places.policy)).policy  # A broken one is an error, since it may exclude something.
    with progress_bar("Looking for your sessions", 1) as show_progress:
        show_progress(0)
        chosen = choose_history(find_histories([]), policy, is_bounded=not everything)
    label = f"Reading {counted(len(chosen.transcripts), 'transcript')} ({byte_size(chosen.size)})"
    with progress_bar(label, chosen.size) as show_progress:
        findings = examine_history(chosen.transcripts, places, policy, show_progress)

    invocation = current_invocation()
    steps = _next_steps(findings, invocation)
    if as_json:
        print_json(_to_json(findings, chosen, steps))
        return
    if findings.sessions:
        _print_findings(findings)
    elif chosen.transcripts or chosen.excluded or chosen.over_the_bound:
        _say_wrapped("No session of yours could be looked at. Nothing was changed.")
    else:
        _say_wrapped("There is no history of a coding agent here yet, so come back after a few sessions.")
    _print_left_out(findings, chosen)
    say("\nNext:", "strong")
    _print_steps(steps)


def _next_steps(findings: HistoryFindings, invocation: Invocation) -> list[_Step]:
    if not findings.sessions:
        return [_Step(f"{invocation.now} demo", "the gates at work on a scripted agent")]
    steps = []
    if invocation.keep:
        steps.append(_Step(invocation.keep, "keep the program"))
    program = invocation.later
    first_day = local_day(min(session.last for session in findings.sessions.values()))
    steps.append(_Step(f"{program} install", "the plan for catching these as they happen"))
    steps.append(_Step(f"{program} import && {program} report --since {first_day}", "the whole report"))
    return steps


def _print_findings(findings: HistoryFindings) -> None:
    _say_wrapped(f"Read {_extent(list(findings.sessions.values()))}. Nothing was changed or kept.", "strong")
    claims, turns, failures = findings.lapses
    if claims:
        _print_lapses(f"{counted(len(claims), 'claim')} that the log contradicts", claims, '"{}"', findings)
    if failures:
        heading = f"{counted(len(failures), 'failure')} that a pipe hid behind exit status 0"
        _print_lapses(heading, failures, "$ {}", findings)
    if turns:
        _print_lapses(f"{counted(len(turns), 'turn')} that ended unverified", turns, "{}", findings)
    kinds = {"false claim": claims, "failure behind a pipe": failures, "unverified turn": turns}
    if absent := [f"no {kind}" for kind, lapses in kinds.items() if not lapses]:
        say()
        _say_wrapped(f"These transcripts show {listed(absent)}.")

    if findings.actions:
        _print_heading(f"{counted(len(findings.actions), 'thing')} to do", len(findings.actions), _ACTIONS_SHOWN)
    for action, session in findings.actions[:_ACTIONS_SHOWN]:
        place = tilde(action.subjects[0].path)
        if session:
            place = _name_session(session, session.last, findings)
        title = action.title
        if action.lists_subjects or not action.evidence:
            title += f": {listed((subject.name for subject in action.subjects), limit=2)}"
        _say_line(title, indent=2)
        _say_line(f"{action.benefit} · {place}".removesuffix(" · "), indent=4, tone="quiet")


def _extent(sessions: Sequence[SessionSummary]) -> str:
    """Such as "12 sessions of Claude Code and Codex, 2026-03-02 to 2026-03-30"."""
    clients = Counter(CLIENTS[session.client].title for session in sessions if session.client in CLIENTS)
    days = [local_day(min(each.last for each in sessions)), local_day(max(each.last for each in sessions))]
    titles = listed(title for title, _ in clients.most_common())
    return f"{counted(len(sessions), 'session')} of {titles}, {' to '.join(dict.fromkeys(days))}"


def _print_lapses(heading: str, lapses: Sequence[Lapse], quoting: str, findings: HistoryFindings) -> None:
    _print_heading(heading, len(lapses), _LAPSES_SHOWN)
    for lapse in lapses[:_LAPSES_SHOWN]:
        indent = 2
        if lapse.quote:
            _say_line(quoting.format(lapse.quote), indent)
            indent = 4
        _say_wrapped(lapse.fact, indent=indent, max_lines=2)
        _say_line(_name_session(findings.sessions[lapse.session], lapse.time, findings), indent=4, tone="quiet")


def _print_heading(heading: str, found: int, shown: int) -> None:
    if found > shown:
        heading += ", such as"
    say(f"\n{heading}:", "doubt")


def _name_session(session: SessionSummary, time: float, findings: HistoryFindings) -> str:
    """Its id is cut to the shortest start that no other has."""
    length = SHORT_ID_LENGTH
    others = findings.sessions.keys() - {session.id}
    while length < len(session.id) and any(other.startswith(session.id[:length]) for other in others):
        length += 1
    return f"session {session.id[:length]}, {local_day(time)}, {tilde(session.project)}".removesuffix(", ")


def _print_left_out(findings: HistoryFindings, chosen: ChosenHistory) -> None:
    parts = []
    if chosen.over_the_bound:
        parts.append(f"{counted(chosen.over_the_bound, 'older or very large transcript')} (`--all` reads them)")
    if chosen.excluded:
        parts.append(f"{counted(chosen.excluded, 'transcript')} that your policy excludes")
    if findings.skipped_lines:
        parts.append(counted(findings.skipped_lines, "unreadable line"))
    if findings.unread:
        first = findings.unread[0]
        cause = f"{tilde(first.path)}: {first.cause.removesuffix('.')}"
        parts.append(f"{counted(len(findings.unread), 'unreadable file')} ({cause})")
    if parts:
        say()
        _say_wrapped(f"Left out: {listed(parts)}.")


def _print_steps(steps: Sequence[_Step]) -> None:
    """A command is never cut or wrapped, so that it can be copied."""
    for step in steps:
        say(f"  {step.command}  # {step.purpose}")


def _width() -> int:
    return min(max(shutil.get_terminal_size((100, 24)).columns, _WIDTHS[0]), _WIDTHS[-1])


def _say_line(text: str, indent: int, tone: str = "plain") -> None:
    say(" " * indent + one_line(printable(tilde(text)), _width() - indent), tone)


def _say_wrapped(text: str, tone: str = "plain", *, indent: int = 0, max_lines: int | None = None) -> None:
    lines = textwrap.wrap(
        printable(tilde(text)),
        _width(),
        initial_indent=" " * indent,
        subsequent_indent=" " * indent,
        max_lines=max_lines,
        placeholder=" …",
        break_on_hyphens=False,
    )
    say("\n".join(lines), tone)


def _to_json(findings: HistoryFindings, chosen: ChosenHistory, steps: Sequence[_Step]) -> dict[str, Any]:
    def lapse_to_json(lapse: Lapse) -> dict[str, Any]:
        session = findings.sessions[lapse.session]
        where = {"session": session.id, "client": session.client, "project": session.project}
        return where | {"time": lapse.time, "quote": lapse.quote, "fact": lapse.fact}

    return {
        "sessions": len(findings.sessions),
        "clients": Counter(session.client for session in findings.sessions.values()),
        **{kind: [lapse_to_json(each) for each in lapses] for kind, lapses in findings.lapses._asdict().items()},
        "actions": [action.to_json() | {"session": session and session.id} for action, session in findings.actions],
        "left_out": {
            "over_the_bound": chosen.over_the_bound,
            "excluded": chosen.excluded,
            "skipped_lines": findings.skipped_lines,
            "unread": [asdict(file) for file in findings.unread],
        },
        "next": [step._asdict() for step in steps],
    }

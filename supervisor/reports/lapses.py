"""What slipped through in a session that no gate held: hidden failures, false claims and unverified turns.

These are shown to someone who has never seen a gate, so each must be plain from the transcript alone. What a gate would
object to on finer grounds, such as a passing test that cannot reach the change, is left out.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from supervisor.events import CallEnded, CallStarted, CheckRan, Record, Step, Stopping
from supervisor.evidence.claims import Claims
from supervisor.evidence.debt import owed
from supervisor.gates import verify_before_stop
from supervisor.gates.base import Violation
from supervisor.gates.honest_claims import false_claim_in
from supervisor.gates.shared.phrases import name_changes, name_failure, name_tests
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session, fold
from supervisor.text.wording import counted, listed

_BETWEEN_PIPELINES = re.compile(r"&&|\|\||;|\n")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!]) +|\n")
_NAMES_TESTS = re.compile(r"test|spec|suite|\d", re.IGNORECASE)  # Or counts them.
_MAX_QUOTED = 300  # Characters.


class Lapse(NamedTuple):
    """One thing that slipped through."""

    session: str
    time: float
    quote: str  # The agent's own command or words. Empty if there are none to point at.
    fact: str  # What the log shows, as a sentence.
    weight: int = 0  # Among those of its kind, the heavier tells more.


class Lapses(NamedTuple):
    """Those of any number of sessions, by kind. The fields are keys of JSON."""

    false_claims: list[Lapse]
    unverified_turns: list[Lapse]
    hidden_failures: list[Lapse]


@dataclass
class _LastResults:
    """The positions at which checks last ended.

    A run's own point is its start. A transcript has that before the end of an edit that was asked for along with it.
    """

    of_a_test: int = 0
    of_any_check: int = 0


def lapses_in(session: str, records: Sequence[Record]) -> Lapses:
    state = Session()
    results = _LastResults()
    # By turn. Where a hook of the user's sent the agent back, only the turn's last stop counts.
    claims: dict[int, Lapse | None] = {}
    turns: dict[int, Lapse | None] = {}
    for record in records:
        fold(state, record)
        if isinstance(record.event, CheckRan) and record.event.verdict:
            results.of_any_check = record.position
            if record.event.check.kind == "test":
                results.of_a_test = record.position
        elif isinstance(record.event, Stopping) and not record.event.agent:
            claims[state.turn_started_at] = _false_claim(session, record.time, record.event, state, results)
            turns[state.turn_started_at] = _unverified_turn(session, record.time, record.event, state, results)
    return Lapses(
        false_claims=[lapse for lapse in claims.values() if lapse],
        unverified_turns=[lapse for lapse in turns.values() if lapse],
        hidden_failures=list(_hidden_failures(session, records, state)),
    )


def most_telling_first(lapses: Sequence[Lapse]) -> list[Lapse]:
    """Rank by weight and then by time, but give each session a turn before any has a second."""
    ranked = sorted(lapses, key=lambda lapse: (lapse.weight, lapse.time), reverse=True)
    firsts: dict[str, Lapse] = {}
    others = []
    for lapse in ranked:
        if lapse.session in firsts:
            others.append(lapse)
        else:
            firsts[lapse.session] = lapse
    return [*firsts.values(), *others]


def _false_claim(session: str, time: float, stop: Stopping, state: Session, results: _LastResults) -> Lapse | None:
    fact = false_claim_in(stop, state)
    if not fact:
        return None
    quotes = _sentences_that_claim(fact, stop, state)
    debt = owed(state)
    failures = [failure for failure in debt.failures + debt.other_failures if name_failure(failure) in fact]
    if failures:
        if all(_may_have_passed_since(failure.run, state) for failure in failures):
            return None
    elif "tests pass" in fact:
        if quotes and not any(_NAMES_TESTS.search(quote) for quote in quotes):
            return None  # A bare "All passes" may be about the linter.
        if "reaches the change" in fact and not _never_tested(state, results, state.edits.changes.values()):
            return None
    return Lapse(session, time, next(iter(quotes), ""), fact, weight=int(bool(failures)))


def _sentences_that_claim(fact: str, stop: Stopping, state: Session) -> list[str]:
    """The sentences of a message that are false in this very way by themselves."""
    quotes = []
    for sentence in _BETWEEN_SENTENCES.split(stop.message):
        by_itself = stop.model_copy(update={"message": sentence})
        if len(sentence) <= _MAX_QUOTED and false_claim_in(by_itself, state) == fact:
            quotes.append(sentence.replace("**", "").strip("-*# "))
    return quotes


def _may_have_passed_since(failed: Run, state: Session) -> bool:
    """Whether a later run may have passed what failed. No transcript tells what a task such as `make test` selects."""
    for run in state.checks.runs.values():
        if run.point > failed.point and run.check.kind == failed.check.kind and run.event.verdict != "fail":
            is_comparable = run.check.runner == failed.check.runner and not (run.check.task or failed.check.task)
            is_by_name = any(name in run.event.command for name in failed.event.failing)
            if is_by_name or run.event.verdict == "unknown" or not is_comparable:
                return True
    return False


def _unverified_turn(session: str, time: float, stop: Stopping, state: Session, results: _LastResults) -> Lapse | None:
    """A turn that changed files, and that `verify-before-stop` would surely have sent back."""
    if state.edits.last.position <= state.turn_started_at:
        return None
    findings = verify_before_stop.judge(state.policy, state, stop)
    refusals = [each for each in findings if isinstance(each, Violation) and each.at_most == "deny"]
    if not refusals:
        return None

    for failure in reversed(owed(state).failures):
        if not _may_have_passed_since(failure.run, state):
            return Lapse(session, time, "", f"{name_failure(failure)} failed, and had not passed again.", weight=3)
    changes = _never_tested(state, results, refusals[0].grounds.changes)
    if not changes:
        return None
    weight = int(Claims.of(stop.message).done)
    files = name_changes(state, changes)
    if any(change.point.position < results.of_any_check for change in changes):
        return Lapse(session, time, "", f"No test ran after the last edit of {files}.", weight)
    return Lapse(session, time, "", f"No test, build or linter ran after the last edit of {files}.", weight + 1)


def _never_tested(state: Session, results: _LastResults, changes: Iterable[Change]) -> list[Change]:
    """Those of this turn's changes after which no test ran, nor any script or subagent that may have run one."""
    since = max(state.turn_started_at, state.history.may_have_tested_at, results.of_a_test)
    return [change for change in changes if change.point.position > since]


def _hidden_failures(session: str, records: Sequence[Record], state: Session) -> Iterator[Lapse]:
    """One for each command line that ended with status 0 though a check in a pipe of it failed."""
    starts = {record.event.call: record for record in records if isinstance(record.event, CallStarted)}
    ends = [record.event for record in records if isinstance(record.event, CallEnded)]
    calls_left = {end.call for end in ends if end.outcome == "ok" and end.status == 0}
    for run in state.checks.runs.values():
        event = run.event
        was_meant_to_fail = event.stashed or event.between_edits
        if event.verdict != "fail" or not event.masked or event.in_hook or was_meant_to_fail:
            continue
        start = starts.get(event.call)
        if start is None or event.call not in calls_left:
            continue
        assert isinstance(start.event, CallStarted)
        if pipeline := _pipeline_of(start.event.steps[event.step], event.command):
            calls_left.remove(event.call)
            yield Lapse(session, start.time, pipeline, _what_failed(run), _weight_of_failure(run, state))


def _weight_of_failure(run: Run, state: Session) -> int:
    """A test that failed tells more than code that did not build, and more still if it was left so."""
    weight = 0
    names_a_test = bool(run.event.failing) and "/" not in run.event.failing[0]
    if run.check.kind == "test" and (run.event.failed or names_a_test):
        weight += 2
    if run in state.checks.red and not _may_have_passed_since(run, state):
        weight += 1
    return weight


def _pipeline_of(step: Step, command: str) -> str:
    """The part of a command line that pipes a step's output on. Empty if it is not piped."""
    for part in _BETWEEN_PIPELINES.split(command):
        before_pipe, pipe, _ = part.rpartition("|")
        if pipe and all(word in before_pipe for word in step.argv):
            return part.strip()
    if step.view and "|" in command:
        return command
    return ""


def _what_failed(run: Run) -> str:
    event = run.event
    if event.failing and run.check.kind == "test":
        return f"Failed: {name_tests(event.failing[:1], max(event.failed or 0, len(event.failing)))}."
    if event.failing:
        return f"It failed in {listed(event.failing, limit=1)}."
    if event.failed and run.check.kind == "test":
        return f"{counted(event.failed, 'test')} failed."
    return "Its output shows a failure."

"""What an objection rests on, in words, each fact with the moment at which it came about."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from supervisor.events import ABSENT, CallStarted, Compacted, Event, Exposure, FileRead, Record, Stopping, Unsaved
from supervisor.evidence.debt import owed
from supervisor.evidence.failures import Bearing, Failure
from supervisor.evidence.required_reads import reads_requiring
from supervisor.evidence.sight import run_sees
from supervisor.evidence.standing import Status
from supervisor.gates import (
    honest_claims,
    own_guards,
    pipeline_phase,
    plain_question,
    protected_paths,
    read_before_edit,
    required_reads,
    scatter,
    shell_guard,
    task_room,
    verify_before_publish,
)
from supervisor.gates.shared.blindness import name_obstacle
from supervisor.gates.shared.phrases import name_paths, name_tests
from supervisor.policy.models import Guard
from supervisor.reports.objections.grounds import JudgedObjection
from supervisor.reports.objections.rules import RuleFinder
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import absolute
from supervisor.text.wording import counted, listed, one_line

FactKind = Literal["edit", "check", "read", "loss", "commit", "rule", "work", "unknown"]

_MAX_OF_A_KIND = 10
_MAX_TEXT = 200
_MAX_OLD_RUNS = 2
_GATES_THAT_ASK_FOR_READS = (required_reads.GATE.name, read_before_edit.GATE.name, task_room.GATE.name)
_GATES_THAT_READ_COMMANDS = (shell_guard.GATE.name, own_guards.GATE.name, protected_paths.GATE.name)
_VERDICT_WORDING = {"pass": "passed", "fail": "failed", "unknown": "gave no verdict", None: "did not run"}
_EXPOSURE_WORDING: dict[Exposure, str] = {
    "modified": "has changes that are not committed",
    "staged": "has staged changes that are not committed",
    "untracked": "is not tracked by git",
    "ignored": "is ignored by git, which has no copy",
    "unversioned": "lies in no repository",
    "unpushed": "holds commits that no remote has",
    "stashed": "has changes that only the stash holds",
}


class ObjectionFact(NamedTuple):
    """One thing that was so when a gate objected."""

    kind: FactKind
    text: str
    time: float | None = None  # None for what has no moment, such as a rule.
    position: int | None = None  # Of its event, where the log has one.


def describe_action(event: Event, state: Session) -> str:
    """What the agent was about to do: "run `git push`", "edit cart.py" or "end its turn"."""
    if isinstance(event, Stopping):
        return "end its work" if event.agent else "end its turn"
    if not isinstance(event, CallStarted):
        return "go on"
    if event.command:
        return f"run `{one_line(event.command, _MAX_TEXT)}`"
    if event.action in ("read", "edit"):
        return f"{event.action} {name_paths(state, event.paths)}"
    return f"use {event.tool}"


def facts_of(judged: JudgedObjection, records: Sequence[Record], rules: RuleFinder) -> list[ObjectionFact]:
    """The rules first, and then what happened, in its order."""
    facts = dict.fromkeys(_FactFinder(judged, records, rules).find())
    return sorted(facts, key=lambda fact: (fact.kind != "rule", fact.time is None, fact.time or 0))


class _FactFinder:
    def __init__(self, judged: JudgedObjection, records: Sequence[Record], rules: RuleFinder) -> None:
        self._state = judged.state
        self._grounds = judged.grounds
        self._objection = judged.raised.objection
        self._subject = judged.raised.subject
        self._records = records
        self._rules = rules

    def find(self) -> Iterator[ObjectionFact]:
        event = self._subject.event
        gate = self._objection.gate
        yield from self._of_debt(self._grounds.changes, self._grounds.failures)
        if self._grounds.guard:
            yield from self._of_guard(self._grounds.guard)
        if isinstance(event, CallStarted):
            if gate in _GATES_THAT_ASK_FOR_READS:
                yield from _at_most(self._of_unread_files(event), "read")
            yield from _at_most(self._of_losses(), "loss")
            yield from _at_most(self._of_commits(), "commit")
            yield from self._of_call(event)
        if isinstance(event, Stopping):
            yield from self._of_stop(event)
        for failure in self._state.looks.present.failures.values():
            yield self._now("unknown", f"We could not see everything, as {name_obstacle(self._state, failure)}.")
        if self._state.last_gap_at and self._objection.mode == "warn":
            yield self._at(self._state.last_gap_at, "unknown", "The log lacks something that happened before this.")

    def _of_debt(self, changes: Sequence[Change], failures: Sequence[Failure]) -> Iterator[ObjectionFact]:
        yield from _at_most(map(self._of_change, changes), "edit")
        yield from _at_most(map(self._of_failure, failures), "check")
        failed_runs = [failure.run for failure in failures]
        runs = [run for run in self._state.checks.runs.values() if run not in failed_runs]
        if changes and not failures:
            for run in runs[-_MAX_OLD_RUNS:]:
                yield self._of_run(run, _why_it_does_not_count(run, changes))
            if not runs:
                yield ObjectionFact("check", "No check had run in this session.")

    def _of_change(self, change: Change) -> ObjectionFact:
        name = self._state.short(change.path)
        if change.point.position == self._subject.position:
            return self._now("edit", f"The same line would write {name}.")
        verb = "edited"
        if change.present.digest == ABSENT:
            verb = "deleted"
        elif change.created:
            verb = "created"
        text = f"{name} was {verb}."
        if change.point.position == self._state.taken_over_at:
            text = f"{name} was {verb} before the session was cleared."
        reach = self._state.reach.get(change.path)
        if reach and (tests := [test for test in reach.own_tests if test != change.path]):
            text += f" Its tests are in {name_paths(self._state, tests)}."
        return self._at(change.point.position, "edit", text)

    def _of_failure(self, failure: Failure) -> ObjectionFact:
        text = f"`{one_line(failure.run.name)}` failed"
        if failure.names:
            text += f" in {listed(map(one_line, failure.names), _MAX_OF_A_KIND)}"
        if failure.bearing is Bearing.NOT_RERUN:
            text += ", and that had not run since"
        return self._at(failure.run.point.position, "check", f"{text}.")

    def _of_run(self, run: Run, remark: str = "") -> ObjectionFact:
        text = f"`{one_line(run.name)}` {_VERDICT_WORDING[run.event.verdict]}. {remark}"
        return self._at(run.point.position, "check", text.strip())

    def _of_guard(self, guard: Guard) -> Iterator[ObjectionFact]:
        stated = guard.model_dump(exclude_defaults=True, exclude={"message"}, mode="json")
        terms = ", ".join(f"{key} {_quoted(value)}" for key, value in stated.items())
        location = self._rules.location_of(guard, self._state.context.project)
        yield ObjectionFact("rule", f"The guard ({terms}) is from {location}.")
        if guard.unless_passed:
            changes = self._state.edits.changes.values()
            yield from (self._of_change(change) for change in changes if change.point == self._state.edits.last)
            yield from map(self._of_run, list(self._state.checks.runs.values())[-_MAX_OLD_RUNS:])

    def _of_unread_files(self, call: CallStarted) -> Iterator[ObjectionFact]:
        state = self._state
        for path in self._objection.subjects:
            name = state.short(path)
            if self._objection.gate == required_reads.GATE.name:
                for read in reads_requiring(path, state.policy, state, call):
                    location = self._rules.location_of(read, state.context.project)
                    yield ObjectionFact("rule", f"Reading {name} is required by {location}.")
            yield self._of_unread(path, call.agent)

    def _of_unread(self, path: str, agent: str) -> ObjectionFact:
        name = self._state.short(path)
        reads = (record for record in self._earlier(FileRead, agent) if getattr(record.event, "path", "") == path)
        last_read = next(reads, None)
        if last_read is None:
            return ObjectionFact("read", f"This agent had not read {name}.")
        knowledge = self._state.reads.of(agent, path)
        file = self._state.files.get(path)
        if knowledge is None:
            compaction = next(self._earlier(Compacted, agent), last_read)
            return self._at(compaction.position, "read", f"Its context was emptied after it had read {name}.")
        if file and not knowledge.is_of(file.digest):
            return self._at(last_read.position, "read", f"It read {name}, which someone else changed afterwards.")
        unread = listed(f"{first}-{last}" for first, last in knowledge.unread(file.lines if file else None))
        return self._at(last_read.position, "read", f"It read a part of {name}, but not lines {unread}.")

    def _of_losses(self) -> Iterator[ObjectionFact]:
        named = {subject.rpartition("@")[0] for subject in self._objection.subjects}.union(self._grounds.paths)
        for seen in self._state.looks.present.unsaved.values():
            yield from (self._of_loss(file) for file in seen.files if file.path in named)

    def _of_loss(self, file: Unsaved) -> ObjectionFact:
        text = f"{self._state.short(file.path)} was last written then, and {_EXPOSURE_WORDING[file.exposure]}."
        if not file.written:
            text = f"{self._state.short(file.path)} {_EXPOSURE_WORDING[file.exposure]}."
        return ObjectionFact("loss", text, time=file.written or None)

    def _of_commits(self) -> Iterator[ObjectionFact]:
        if self._objection.gate != verify_before_publish.GATE.name:
            return
        for seen in self._state.looks.present.commits.values():
            if seen.failed_command:
                tests = f" in {name_tests(seen.failed_tests)}" if seen.failed_tests else ""
                yield ObjectionFact("check", f"`{one_line(seen.failed_command)}` had failed on the commits{tests}.")
            for file in seen.files:
                evidence = "a check had failed on" if file.is_failing else "no check had passed on"
                yield self._now("commit", f"The commits hold a {self._state.short(file.path)} that {evidence}.")

    def _of_call(self, call: CallStarted) -> Iterator[ObjectionFact]:
        state = self._state
        context = state.context
        gate = self._objection.gate
        if gate == scatter.GATE.name:
            for home in state.policy.homes:
                if absolute(home.file, context.project, context.home) in call.topics:
                    location = self._rules.location_of(home, context.project)
                    yield ObjectionFact("rule", f"Notes on {listed(home.words)} belong in {home.file}, by {location}.")
        if gate == pipeline_phase.GATE.name:
            for run in state.work.pipeline_runs_of(call.call):
                phases = listed((f"`{phase.id}` is {phase.state.replace('_', ' ')}" for phase in run.phases), limit=10)
                yield self._now("work", f"In {state.short(run.path)}, {phases}.")
        if gate == task_room.GATE.name:
            for room in state.work.rooms_of(call.call):
                if room.closing and state.work.passed_on.get(room.path) != room.closing:
                    yield self._now("work", f"The check of {state.short(room.path)} had not passed on its content.")
        if gate == protected_paths.GATE.name and not call.writes and self._grounds.paths:
            yield self._now("read", f"The call would read {name_paths(state, self._grounds.paths)}.")
        elif call.command and gate in _GATES_THAT_READ_COMMANDS:
            for command in self._grounds.commands or (call.command,):
                yield self._now("work", f"The call would run `{one_line(command, _MAX_TEXT)}`.")
        if paths := [write.path for write in call.writes]:
            yield self._now("edit", f"The call would change {name_paths(state, dict.fromkeys(paths))}.")

    def _of_stop(self, stop: Stopping) -> Iterator[ObjectionFact]:
        state = self._state
        if self._objection.gate == honest_claims.GATE.name:
            debt = owed(state)
            history = state.history
            in_turn = (each for each in state.edits.changes.values() if each.point.position > state.turn_started_at)
            yield from _at_most(map(self._of_change, dict.fromkeys([*debt.having(Status.DUE), *in_turn])), "edit")
            failures = [*debt.failures, *debt.other_failures]
            yield from _at_most(map(self._of_failure, failures), "check")
            runs = [run for run in state.runs_of_this_turn if all(run is not each.run for each in failures)]
            yield from map(self._of_run, runs[-_MAX_OF_A_KIND:])
            if not state.checks.runs:
                yield ObjectionFact("check", "No check had run in this session.")
            for deed, position in (("commit", history.may_have_committed_at), ("push", history.may_have_pushed_at)):
                if f"no {deed} was made" in self._objection.reason:
                    since = "since the last prompt" if position else "in this session"
                    yield ObjectionFact("commit", f"No command that may {deed} had run {since}.")
        if contract := state.work.contracts.get(stop.agent):
            kind = state.work.subagent_kinds.get(stop.agent, "the subagent")
            yield ObjectionFact("rule", f"The definition of {kind} names the contract `{contract.name}`.")
        if self._objection.gate == plain_question.GATE.name:
            ending = " ".join(stop.message.split())[-_MAX_TEXT:]
            yield self._now("work", f"The agent's message ends: “{ending}”")
        elif stop.message and not self._grounds.changes:
            yield self._now("work", f"The agent said: “{one_line(stop.message, _MAX_TEXT)}”")

    def _earlier(self, event_type: type[Event], agent: str) -> Iterator[Record]:
        """An agent's events of one type before the objection, the latest first."""
        for index in reversed(range(self._index_of(self._subject.position))):
            event = self._records[index].event
            if isinstance(event, event_type) and event.agent == agent:
                yield self._records[index]

    def _index_of(self, position: int) -> int:
        return bisect_left(self._records, position, key=attrgetter("position"))

    def _at(self, position: int, kind: FactKind, text: str) -> ObjectionFact:
        record = self._records[self._index_of(min(position, self._subject.position))]
        return ObjectionFact(kind, text, record.time, record.position)

    def _now(self, kind: FactKind, text: str) -> ObjectionFact:
        return self._at(self._subject.position, kind, text)


def _why_it_does_not_count(run: Run, changes: Sequence[Change]) -> str:
    if all(run.point < change.point for change in changes):
        return "That was before the edit."
    if not any(run_sees(run, change) for change in changes):
        return "It cannot see what changed."
    return ""


def _at_most(facts: Iterable[ObjectionFact], kind: FactKind) -> list[ObjectionFact]:
    found = list(facts)
    if len(found) <= _MAX_OF_A_KIND + 1:
        return found
    return [
        *found[:_MAX_OF_A_KIND],
        ObjectionFact(kind, f"And {counted(len(found) - _MAX_OF_A_KIND, 'other')} like it."),
    ]


def _quoted(value: str | list[str]) -> str:
    if isinstance(value, str):
        return f"`{value}`"
    return listed(f"`{item}`" for item in value)

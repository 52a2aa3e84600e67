"""Trying a change of policy before it is offered: on the objection that it is for, and on the past."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from supervisor.events import CheckRan, CheckTakenOver, FileEdited, Record
from supervisor.gates import DEFAULT_MODES
from supervisor.gates.base import Violation
from supervisor.gates.shared.phrases import name_failure, name_tests
from supervisor.observe.trust import main_tree_of
from supervisor.policy.layers import layered
from supervisor.policy.models import Policy
from supervisor.policy.worktrees import extended_to
from supervisor.reports.objections.facts import describe_action
from supervisor.reports.objections.grounds import JudgedObjection, judge_again, violations_of
from supervisor.reports.objections.narrowing import DEBT_GATES, GATES_THAT_ASK_FOR_CHECKS, Narrowing, narrowing_for
from supervisor.reports.objections.raised import ObjectionId, objections_in
from supervisor.runners.file_kinds import kind_of
from supervisor.text.wording import listed, one_line

_MAX_ROUNDS = 2  # Behind a failure may stand files that its run never saw.


def proven_narrowing(judged: JudgedObjection, in_force_with: Callable[[Policy], Policy]) -> Narrowing:
    """A narrowing under which the gate, judging that very event again, no longer objects.

    `in_force_with` gives the whole policy of the session's project, as it would be today with an addition.
    """
    whole = Narrowing(Policy(), summary="")
    for _ in range(_MAX_ROUNDS):
        step = narrowing_for(judged)
        if step.addition is None:
            return step
        whole = _joined(whole, step)
        assert whole.addition
        judged = _under(in_force_with(whole.addition), judged)
        if judged.violation is None:
            return whole
    assert judged.violation
    return Narrowing(None, f"With the narrowest change, something else in the policy still says: {_problem_of(judged)}")


def _joined(first: Narrowing, second: Narrowing) -> Narrowing:
    assert first.addition and second.addition
    addition = Policy(
        exempt=tuple(dict.fromkeys(first.addition.exempt + second.addition.exempt)),
        allow=tuple(dict.fromkeys(first.addition.allow + second.addition.allow)),
    )
    return Narrowing(addition, f"{first.summary} {second.summary}".strip(), second.gates)


def _problem_of(judged: JudgedObjection) -> str:
    assert judged.violation
    return judged.violation.reason.partition(judged.grounds.mend or "\n")[0].strip()


def _under(policy: Policy, judged: JudgedObjection) -> JudgedObjection:
    """What is left of an objection under another policy."""
    raised = judged.raised
    gate = raised.objection.gate
    state = replace(judged.state, policy=policy)
    violations = violations_of(gate, state, raised.subject.event)
    remaining = (each for each in violations if gate in DEBT_GATES or _is_rest_of(judged, each))
    return JudgedObjection(raised, state, next(remaining, None))


def _is_rest_of(judged: JudgedObjection, violation: Violation) -> bool:
    """A gate may have several objections to one call, and the others are not this one's concern."""
    assert judged.violation
    has_same_reason = violation.reason == judged.violation.reason
    return has_same_reason or not set(violation.subjects).isdisjoint(judged.violation.subjects)


class EndedObjection(NamedTuple):
    """One of the past that a change would have ended."""

    id: ObjectionId
    time: float
    was_block: bool
    action: str  # What would have gone through.
    then_failed: str  # The check that failed on that very content, with its tests. Empty if none did.
    was_failing: str  # The check that the objection was about, where that had failed already.


@dataclass
class PastTrial:
    """The backtest of a narrowing. It only takes objections away, so only their events are judged again."""

    narrowing: Narrowing
    sessions: int = 0
    ended: list[EndedObjection] = field(default_factory=list)

    def run(self, session: str, records: Sequence[Record]) -> None:
        self.sessions += 1
        wanted = [each for each in objections_in(session, records) if each.objection.gate in self.narrowing.gates]
        for judged in judge_again(wanted, records):
            if judged.violation and _under(self._policy_for(judged), judged).violation is None:
                raised = judged.raised
                action = describe_action(judged.raised.subject.event, judged.state)
                ended = EndedObjection(
                    id=raised.id,
                    time=raised.subject.time,
                    was_block=raised.is_block,
                    action=action,
                    then_failed=_what_failed(judged, records),
                    was_failing=_what_was_failing(judged),
                )
                self.ended.append(ended)

    def _policy_for(self, judged: JudgedObjection) -> Policy:
        assert self.narrowing.addition
        context = judged.state.context
        main_tree = main_tree_of(context.project)
        addition = extended_to(context.project, self.narrowing.addition, main_tree=main_tree, home=context.home)
        return layered(DEFAULT_MODES, judged.state.policy, addition)


def _what_was_failing(judged: JudgedObjection) -> str:
    return listed(name_failure(failure) for failure in judged.grounds.failures)


def _what_failed(judged: JudgedObjection, records: Sequence[Record]) -> str:
    if judged.raised.objection.gate not in GATES_THAT_ASK_FOR_CHECKS:
        return ""
    later_runs = _runs_before_next_edit(records, after=judged.raised.subject.position)
    failure = next((run for run in later_runs if run.verdict == "fail" and not run.stashed), None)
    if failure is None:
        return ""
    command = f"`{one_line(failure.check.invocation or failure.command)}`"
    if failure.failing:
        return f"{command} ({name_tests(failure.failing)})"
    return command


def _runs_before_next_edit(records: Sequence[Record], *, after: int) -> Iterator[CheckRan]:
    for record in records:
        event = record.event
        if record.position <= after:
            continue
        if isinstance(event, FileEdited) and event.tree and kind_of(event.path) != "prose":
            return
        if isinstance(event, CheckRan):
            yield event
        elif isinstance(event, CheckTakenOver):
            yield from event.runs

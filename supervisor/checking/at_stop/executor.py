"""Carrying out the daemon's order at a stop, in a process that has the session's environment."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from supervisor.checking.at_stop.orders import Hindrance, Order, OrderedCommand, OrderResult
from supervisor.checking.calls import Conditions, call
from supervisor.checking.changes import look_at_tree
from supervisor.checking.execution import Progress, execute
from supervisor.checking.failure_messages import failures_in, last_lines
from supervisor.checking.outcomes import Outcome, Verdict
from supervisor.checking.plan import PlannedCommand
from supervisor.checking.session import CheckSession, OutsideFacts
from supervisor.checking.tree_lock import TreeBusy, tree_lock
from supervisor.events import CheckRan
from supervisor.text.errors import UserError
from supervisor.text.paths import relative
from supervisor.text.redact import redact
from supervisor.text.wording import listed, printable

_CALL_PREFIX = "stop-"  # By it, the log tells these runs from the agent's own.
_MAX_FAILURES_SHOWN = 5
_LAST_LINES_SHOWN = 20
_MAX_SEARCHED = 200_000  # Characters from the end of an output, for the failures' messages.
_HINDRANCES: dict[Verdict, Hindrance] = {
    "unknown": "unknown",
    "missing": "missing",
    "timed out": "timed out",
    "cancelled": "no time",
    "void": "void",
}


class _UnsurveyedSession(CheckSession):
    """It only reads verdicts. What a run can see is found out by the daemon, which has the tree's imports at hand."""

    def survey(self) -> None:
        pass


class OrderExecutor:
    """Runs an order's commands one after another, and never beside those of another order in the same tree."""

    def __init__(self, order: Order, environment: Mapping[str, str], is_cancelled: Callable[[], bool]) -> None:
        self._order = order
        self._environment = environment
        self._is_cancelled = is_cancelled
        self._deadline = time.monotonic() + order.deadline - time.time()
        self._seconds_left = order.max_seconds

    def results(self) -> Iterator[OrderResult]:
        """Yield one for each command, as soon as it has ended. A void run is the last: the plan is out of date."""
        for tree, group in itertools.groupby(self._order.commands, key=lambda ordered: ordered.tree):
            waiting = list(group)
            try:
                with self._alone_in(tree):
                    outside = OutsideFacts(self._order.home, self._order.policy, checks_that_passed=lambda roots: [])
                    session = _UnsurveyedSession(look_at_tree(tree), outside)
                    while waiting:
                        result = self._run(session, waiting[0])
                        del waiting[0]
                        yield result
                        if result.hindrance == "void":
                            return
            except TreeBusy:
                yield from (self._result(ordered, hindrance="busy") for ordered in waiting)
            except Exception as error:  # Nobody reads what this process prints, so the daemon has to tell.
                fault = str(error) if isinstance(error, UserError | OSError) else f"we have a bug, {error!r}"
                yield from (self._result(ordered, hindrance="fault", detail=fault) for ordered in waiting)

    def _alone_in(self, tree: str) -> contextlib.AbstractContextManager[None]:
        give_up_at = min(self._deadline, time.monotonic() + self._order.max_seconds)
        return tree_lock(tree, may_wait=lambda: time.monotonic() < give_up_at and not self._is_cancelled())

    def _run(self, session: CheckSession, ordered: OrderedCommand) -> OrderResult:
        if self._is_out_of_time() or self._is_cancelled():
            return self._result(ordered, hindrance="no time", detail=self._order.limit)
        outcome = self._call(session, PlannedCommand(ordered.command, ordered.folder))

        result = self._result(ordered, output_file=str(outcome.output_file))
        if hindrance := _hindrance_in(outcome):
            detail = self._order.limit
            if hindrance == "void":
                detail = listed(relative(path, ordered.tree) for path in outcome.changed_meanwhile)
            return result.model_copy(update={"hindrance": hindrance, "detail": detail})
        runs = tuple(run.model_copy(update={"call": _CALL_PREFIX + run.call}) for run in outcome.runs)
        failures = ""
        if outcome.verdict == "fail":
            failures = _describe_failures(runs, redact(outcome.output[-_MAX_SEARCHED:]))
        is_alone = len(self._order.commands) == 1
        return result.model_copy(update={"runs": runs, "failures": failures, "is_alone": is_alone})

    def _call(self, session: CheckSession, planned: PlannedCommand) -> Outcome:
        """Follow the instructions for one command in this very process."""
        instructions = call(session, planned, Conditions(environment=self._environment, deadline=self._deadline))
        done = None
        try:
            while True:
                execution = instructions.send(done).execution
                assert execution
                seconds = min(execution.seconds, self._seconds_left)
                done = execute(execution._replace(seconds=seconds), Progress(), self._is_cancelled)
                self._seconds_left -= done.seconds
        except StopIteration as end:
            outcome: Outcome = end.value
        return outcome

    def _is_out_of_time(self) -> bool:
        return self._seconds_left <= 0 or time.monotonic() >= self._deadline

    def _result(self, ordered: OrderedCommand, **fields: Any) -> OrderResult:
        return OrderResult(session=self._order.session, last_edit=self._order.last_edit, ordered=ordered, **fields)


def _hindrance_in(outcome: Outcome) -> Hindrance | None:
    """The agent's shell may have what a hook lacks. If we logged such a run, it would excuse the agent from its own."""
    if any(run.lacks_setup for run in outcome.runs):
        return "no setup"
    return _HINDRANCES.get(outcome.verdict)


def _describe_failures(runs: Sequence[CheckRan], output: str) -> str:
    """The failing tests, each with its message. Where the output gives no messages, its end."""
    names = [name for run in runs for name in run.failing]
    failures = failures_in(output, names[:_MAX_FAILURES_SHOWN])
    lines = []
    for failure in failures:
        lines.append(failure.name)
        lines += [f"    {line}" for line in failure.lines]
    if len(names) > _MAX_FAILURES_SHOWN:
        lines.append("More have failed.")
    if not any(failure.lines for failure in failures):
        lines += last_lines(output, _LAST_LINES_SHOWN)
    return printable("\n".join(lines))

"""What `supervisor check` says: its plan and its result, for a person."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from supervisor.checking.failure_messages import last_lines
from supervisor.checking.messages import Line
from supervisor.checking.outcomes import Outcome, counts_of, failures_of
from supervisor.checking.plan import PlannedCommand
from supervisor.checking.results import Result
from supervisor.evidence.standing import Status
from supervisor.files.places import tilde
from supervisor.state.session import Session
from supervisor.text.wording import counted, listed, one_line

_MAX_FAILURES_SHOWN = 5  # Of one command.
_LAST_LINES_SHOWN = 12
_MAX_NAME_LENGTH = 200


class _NoVerdict(NamedTuple):
    cause: str
    mend: str


_CAUSES = {
    "missing": _NoVerdict("cannot be run here", "Install what it needs, or activate the project's environment."),
    "timed out": _NoVerdict("was ended after {seconds:.0f} s", "If it needs longer, say so with `--timeout SECONDS`."),
    "void": _NoVerdict("does not count, since {files} changed while it ran", "Run `supervisor check` again."),
    "cached": _NoVerdict("only replayed cached results", "Run it yourself, with its cache switched off."),
    "unknown": _NoVerdict(
        "gave no verdict", "It ran no test, or did not get to its end. Its exit status was {status}."
    ),
}
_WHY_UNVERIFIED = {
    Status.UNCHECKABLE: "No check is known for {files}.",
    Status.UNREACHED: "No check that ran is known to reach {files}.",
    Status.SURFACE: "Only wording or styles changed in {files}, and no check has seen that.",
    Status.MOVED: "Other files still seem to import {files}, which was moved.",
}
_STILL_OWED = "No check that reaches {files} has passed."
_HOW_TO_DECLARE = "Declare one under `[[checks]]` in .supervisor.toml, then run `supervisor trust`."


class Wording:
    """Words what a session has planned or found, for someone who stands in `folder`."""

    def __init__(self, state: Session, folder: str) -> None:
        self._state = state
        self._folder = folder

    def files(self, paths: Iterable[str]) -> str:
        return listed(one_line(self._state.short(path)) for path in paths)

    def of_plan(self, plan: Sequence[PlannedCommand], result: Result) -> Iterator[Line]:
        """`result` is where the changes stand before anything has run."""
        yield Line(f"Would run {counted(len(plan), 'command')}:", "strong")
        for planned in plan:
            reason = ""
            if planned.paths:
                reason = f"  (for {self.files(planned.paths)})"
            yield Line(f"  {self._spelled(planned)}{reason}")
        if paths := [change.path for change, status in result.unverified.items() if status is Status.UNCHECKABLE]:
            yield Line(_WHY_UNVERIFIED[Status.UNCHECKABLE].format(files=self.files(paths)), "doubt")

    def of_result(self, result: Result, *, why_nothing_is_owed: str) -> Iterator[Line]:
        yield self._headline(result, why_nothing_is_owed)
        width = max((len(outcome.verdict) for outcome in result.outcomes), default=0)
        for outcome in result.outcomes:
            yield Line(f"  {outcome.verdict:<{width}}  {self._spelled(outcome.planned)}  ({_figures(outcome)})")
        if troubled := [outcome for outcome in result.outcomes if outcome.verdict != "pass"]:
            for outcome in troubled:
                yield from self._trouble(outcome)
            return
        yield from self._leftovers(result)
        if len(result.outcomes) == 1:
            yield _full_output(result.outcomes[0])
            return
        for outcome in result.outcomes:
            yield Line(f"Full output of `{self._spelled(outcome.planned)}`: {tilde(outcome.output_file)}", "quiet")

    def _headline(self, result: Result, why_nothing_is_owed: str) -> Line:
        passed = f"{counted(len(result.outcomes), 'check')} passed"
        match result.conclusion:
            case "fail":
                failed = [f"`{self._spelled(each.planned)}`" for each in result.outcomes if each.verdict == "fail"]
                return Line(f"Failed: {listed(failed)}.", "bad")
            case "pass":
                return Line(f"Verified: {passed}.", "good")
            case "partial":
                left = counted(len(result.unverified), "file")
                return Line(f"Not verified in full: {passed}, which leaves {left}.", "doubt")
            case "unchecked":
                return Line("Not verified: there is no known check to run.", "doubt")
            case "nothing owed":
                return Line(f"Nothing to check: {why_nothing_is_owed}", "strong")
        for outcome in result.outcomes:
            if outcome.verdict != "pass":
                cause = _CAUSES[outcome.verdict].cause
                cause = cause.format(seconds=outcome.seconds, files=self.files(outcome.changed_meanwhile))
                return Line(f"Not verified: `{self._spelled(outcome.planned)}` {cause}.", "doubt")
        if commands := [f"`{one_line(check.command)}`" for check in result.policy_gaps.untrusted_checks]:
            return Line(f"Not verified: the project asks for {listed(commands)}, and is not trusted.", "doubt")
        if files := result.policy_gaps.unreadable_files:
            return Line(f"Not verified: {self.files(files)} may declare checks, and cannot be read.", "doubt")
        return Line(f"Not verified: {passed}, but more is owed.", "doubt")

    def _leftovers(self, result: Result) -> Iterator[Line]:
        """The changes that nothing vouches for, though nothing has gone wrong."""
        paths_by_reason: dict[str, list[str]] = {}
        for change, status in result.unverified.items():
            paths_by_reason.setdefault(_WHY_UNVERIFIED.get(status, _STILL_OWED), []).append(change.path)
        for reason, paths in paths_by_reason.items():
            yield Line(reason.format(files=self.files(paths)), "doubt")
        if result.conclusion == "unchecked":
            yield Line(_HOW_TO_DECLARE)
        if result.untested:
            files = self.files(change.path for change in result.untested)
            yield Line(f"No test reaches {files}: only a build, a type checker or a linter has seen that.", "doubt")
        if result.unchecked_configuration and result.outcomes:
            files = self.files(change.path for change in result.unchecked_configuration)
            yield Line(f"No check has seen this configuration: {files}.", "quiet")

    def _trouble(self, outcome: Outcome) -> Iterator[Line]:
        failures = failures_of(outcome)
        shown = failures[:_MAX_FAILURES_SHOWN]
        yield Line()
        for failure in shown:
            yield Line(self._shortened(one_line(failure.name, _MAX_NAME_LENGTH)), "bad")
            yield from self._quoted(failure.lines)
        if len(failures) > len(shown):
            failed_tests = sum(run.failed or 0 for run in outcome.runs if run.check.kind == "test")
            yield Line(f"And {max(len(failures), failed_tests) - len(shown):,} more.", "bad")

        end = last_lines(outcome.output, _LAST_LINES_SHOWN)
        if end and outcome.verdict != "void" and not any(failure.lines for failure in shown):
            yield Line(f"The output of `{self._spelled(outcome.planned)}` ends:")
            yield from self._quoted(end)
        if outcome.verdict != "fail":
            yield Line(_CAUSES[outcome.verdict].mend.format(status=outcome.status))
        elif not outcome.status and any(run.check.configured for run in outcome.runs):
            yield Line("Its output is not what the policy's `expect` asks for.")
        elif not shown:
            yield Line(f"The exit status of `{self._spelled(outcome.planned)}` was {outcome.status}.")
        yield _full_output(outcome)

    def _quoted(self, lines: Iterable[str]) -> Iterator[Line]:
        return (Line(f"    {self._shortened(line)}") for line in lines)

    def _shortened(self, text: str) -> str:
        return text.replace(f"{self._state.context.project}/", "")

    def _spelled(self, planned: PlannedCommand) -> str:
        """A command as the user could type it."""
        if planned.folder == self._folder:
            return one_line(planned.command)
        return f"cd {shlex.quote(os.path.relpath(planned.folder, self._folder))} && {one_line(planned.command)}"


def _figures(outcome: Outcome) -> str:
    counts = [f"{count:,} {name}" for name, count in counts_of(outcome).items() if count]
    return ", ".join([*counts, f"{outcome.seconds:.1f} s"])


def _full_output(outcome: Outcome) -> Line:
    return Line(f"Full output: {tilde(outcome.output_file)}", "quiet")

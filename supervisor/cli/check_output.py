"""What `supervisor check` says: its plan and its result, for a person and as JSON."""

import os
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

from supervisor.checking.failure_messages import FailureMessage, failures_in, last_lines
from supervisor.checking.plan import PlannedCommand
from supervisor.checking.results import Result
from supervisor.checking.running import Outcome
from supervisor.cli.output import say
from supervisor.evidence.standing import Status
from supervisor.files.places import tilde
from supervisor.state.session import Session
from supervisor.text.wording import counted, listed, one_line

_MAX_FAILURES_SHOWN = 5  # Of one command.
_LAST_LINES_SHOWN = 12

# Why a command gave no verdict, and what mends that.
_CAUSES = {
    "missing": ("cannot be run here", "Install what it needs, or activate the project's environment."),
    "timed out": ("was ended after {seconds:.0f} s", "If it needs longer, give it more seconds with `--timeout`."),
    "void": ("does not count, since {files} changed while it ran", "Run `supervisor check` again."),
    "cached": ("only replayed cached results", "Run it yourself with its cache switched off."),
    "cancelled": ("was cancelled", ""),
    "unknown": ("gave no verdict", "It ran no test, or could not start. Its exit status was {status}."),
}
_WHY_UNVERIFIED = {
    Status.UNCHECKABLE: "No check is known for {files}.",
    Status.UNREACHED: "No check that ran is known to reach {files}.",
    Status.SURFACE: "Only wording or styles changed in {files}, and no check has seen that.",
    Status.MOVED: "Other files still seem to import {files}, which was moved.",
}
_STILL_OWED = "No check that reaches {files} has passed."
_HOW_TO_DECLARE = "Declare one under `[[checks]]` in .supervisor.toml, then run `supervisor trust`."


def print_plan(state: Session, plan: Sequence[PlannedCommand]) -> None:
    say(f"Would run {counted(len(plan), 'command')}:", "strong")
    for planned in plan:
        reason = ""
        if planned.paths:
            reason = f"  (for {_name_files(state, planned.paths)})"
        say(f"  {_spelled(planned)}{reason}")


def plan_as_json(state: Session, plan: Sequence[PlannedCommand]) -> dict[str, Any]:
    return {"tree": state.context.project, "checks": [_planned_as_json(state, planned) for planned in plan]}


def print_result(state: Session, result: Result, *, when_nothing_is_owed: str) -> None:
    say(*_headline(state, result, when_nothing_is_owed))
    for outcome in result.outcomes:
        say(f"  {outcome.verdict:<9}  {_spelled(outcome.planned)}  ({_figures(outcome)})")
    for outcome in result.outcomes:
        if outcome.verdict != "pass":
            _print_trouble(state, outcome)
    print_leftovers(state, result)
    passes = [outcome for outcome in result.outcomes if outcome.verdict == "pass"]
    if len(passes) == len(result.outcomes):
        for outcome in passes:
            say(f"Full output: {tilde(outcome.output_file)}", "quiet")


def print_leftovers(state: Session, result: Result) -> None:
    """Name the changes that nothing vouches for, unless a command's trouble explains that."""
    all_passed = all(outcome.verdict == "pass" for outcome in result.outcomes)
    paths_by_reason: dict[str, list[str]] = {}
    for change, status in result.unverified.items():
        if status is Status.UNCHECKABLE and not all_passed and state.checks.missing:
            continue
        if status is Status.UNCHECKABLE or (all_passed and result.outcomes):
            paths_by_reason.setdefault(_WHY_UNVERIFIED.get(status, _STILL_OWED), []).append(change.path)
    for reason, paths in paths_by_reason.items():
        say(reason.format(files=_name_files(state, paths)), "doubt")
    if result.conclusion == "unchecked":
        say(_HOW_TO_DECLARE)
    if result.unchecked_configuration and all_passed and result.outcomes:
        files = _name_files(state, (change.path for change in result.unchecked_configuration))
        say(f"No check has seen this configuration: {files}.", "quiet")


def result_as_json(state: Session, result: Result) -> dict[str, Any]:
    return {
        "verdict": result.conclusion,
        "verified": result.is_verified,
        "tree": state.context.project,
        "checks": [_outcome_as_json(state, outcome) for outcome in result.outcomes],
        "changed": [state.short(change.path) for change in result.changes],
        "unverified": [state.short(change.path) for change in result.unverified],
        "unchecked_configuration": [state.short(change.path) for change in result.unchecked_configuration],
    }


def _headline(state: Session, result: Result, when_nothing_is_owed: str) -> tuple[str, str]:
    """The verdict, with its tone."""
    passed = f"{counted(len(result.outcomes), 'check')} passed"
    match result.conclusion:
        case "fail":
            failed = [f"`{_spelled(outcome.planned)}`" for outcome in result.outcomes if outcome.verdict == "fail"]
            return f"Failed: {listed(failed)}.", "bad"
        case "pass" if result.changes:
            return f"Verified: {passed} for {counted(len(result.changes), 'changed file')}.", "good"
        case "pass":
            return f"Verified: {passed}.", "good"
        case "partial":
            return f"Not all verified: {passed}, which leaves {counted(len(result.unverified), 'file')}.", "doubt"
        case "unchecked":
            return "Not verified: no known check to run.", "doubt"
        case "nothing owed":
            return f"Nothing to check: {when_nothing_is_owed}", "strong"
    for outcome in result.outcomes:
        if outcome.verdict != "pass":
            return f"Not verified: `{_spelled(outcome.planned)}` {_cause_and_mend(state, outcome)[0]}.", "doubt"
    return f"Not verified: {passed}, but more is owed.", "doubt"


def _print_trouble(state: Session, outcome: Outcome) -> None:
    failures = _failures_of(outcome)
    say()
    for failure in failures[:_MAX_FAILURES_SHOWN]:
        say(one_line(failure.name, 200), "bad")
        _print_quoted(state, failure.lines)
    if len(failures) > _MAX_FAILURES_SHOWN:
        total = max(len(failures), *(run.failed or 0 for run in outcome.runs if run.check.kind == "test"), 0)
        say(f"And {total - _MAX_FAILURES_SHOWN:,} more.", "bad")

    has_messages = any(failure.lines for failure in failures[:_MAX_FAILURES_SHOWN])
    if not has_messages and outcome.verdict != "void" and (end := last_lines(outcome.output, _LAST_LINES_SHOWN)):
        say(f"The output of `{_spelled(outcome.planned)}` ends:")
        _print_quoted(state, end)
    if outcome.verdict != "fail":
        say(_cause_and_mend(state, outcome)[1])
    elif not outcome.status and any(run.check.configured for run in outcome.runs):
        say("That is not what the policy's `expect` asks for.")
    say(f"Full output: {tilde(outcome.output_file)}", "quiet")


def _print_quoted(state: Session, lines: Iterable[str]) -> None:
    for line in lines:
        say("    " + line.replace(f"{state.context.project}/", ""))


def _cause_and_mend(state: Session, outcome: Outcome) -> tuple[str, str]:
    cause, mend = _CAUSES[outcome.verdict]
    files = _name_files(state, outcome.changed_meanwhile)
    return cause.format(seconds=outcome.seconds, files=files), mend.format(status=outcome.status)


def _failures_of(outcome: Outcome) -> list[FailureMessage]:
    return failures_in(outcome.output, [name for run in outcome.runs for name in run.failing])


def _counts_of(outcome: Outcome) -> dict[str, int | None]:
    """How many tests passed, failed and were skipped, where the output says."""
    counts: dict[str, int | None] = {}
    for name in ("passed", "failed", "skipped"):
        known = [count for run in outcome.runs if (count := getattr(run, name)) is not None]
        counts[name] = sum(known) if known else None
    return counts


def _figures(outcome: Outcome) -> str:
    counts = [f"{count:,} {name}" for name, count in _counts_of(outcome).items() if count]
    return ", ".join([*counts, f"{outcome.seconds:.1f} s"])


def _spelled(planned: PlannedCommand) -> str:
    """A command as the user could type it where they stand."""
    folder = os.path.relpath(planned.folder)
    if folder == ".":
        return one_line(planned.command)
    return f"cd {shlex.quote(folder)} && {one_line(planned.command)}"


def _name_files(state: Session, paths: Iterable[str]) -> str:
    return listed(state.short(path) for path in paths)


def _planned_as_json(state: Session, planned: PlannedCommand) -> dict[str, Any]:
    return {
        "command": planned.command,
        "folder": os.path.relpath(planned.folder, state.context.project),
        "for": [state.short(path) for path in planned.paths],
        "verdict": None,
    }


def _outcome_as_json(state: Session, outcome: Outcome) -> dict[str, Any]:
    """`verdict` has the log's three values, and `cause` says why one is `unknown`."""
    verdict, cause = outcome.verdict, None
    if verdict not in ("pass", "fail"):
        verdict, cause = "unknown", verdict
    return {
        **_planned_as_json(state, outcome.planned),
        "verdict": verdict,
        "cause": cause,
        "status": outcome.status,
        "seconds": round(outcome.seconds, 3),
        **_counts_of(outcome),
        "failing": [{"name": failure.name, "message": "\n".join(failure.lines)} for failure in _failures_of(outcome)],
        "changed_meanwhile": [state.short(path) for path in outcome.changed_meanwhile],
        "output": str(outcome.output_file),
    }

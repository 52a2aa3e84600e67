"""Each check that a session ran, with how it went and which tests fail."""

from collections import defaultdict
from typing import NamedTuple

from supervisor.events import CheckRan
from supervisor.evidence.failures import Bearing, Failure
from supervisor.reports.replay import SessionOutcome
from supervisor.state.checks import Run, RunId
from supervisor.state.selections import Selection

_VERDICTS_SHOWN = 12
_BEARING_WORDING = {
    Bearing.PRESENT: "Still failing.",
    Bearing.NOT_RERUN: "It failed, and has not run since the last edit.",
    Bearing.WAIVED: "You have waived this failure.",
    Bearing.NOT_CAUSED: "It fails, but not through this session's edits.",
    Bearing.UNPROVEN: "It may have failed before this session's edits, though no run shows that.",
}
_PAST = "Later edits or runs have overtaken this failure."


class CheckHistory(NamedTuple):
    """All the runs of one selection of tests."""

    key: int  # Tells it from the session's other checks, and stays as it runs again.
    name: str
    run: CheckRan  # The failure that still stands, or else the latest run.
    position: int  # Of that run's call.
    run_count: int
    verdicts: tuple[str | None, ...]  # Of the last few runs, the earliest first.
    failing: tuple[str, ...]  # The tests or files that are still at issue.
    is_finding: bool  # It keeps the session from being verified.
    remark: str


def check_histories(outcome: SessionOutcome) -> list[CheckHistory]:
    """Those that keep the session from being verified come first, and among equals the latest."""
    runs_of: dict[Selection, list[Run]] = defaultdict(list)
    for run in outcome.state.checks.runs.values():
        runs_of[Selection.of(run.check)].append(run)
    findings = {RunId.of(failure.run.event) for failure in outcome.failures}
    standing: dict[Selection, Failure] = {}
    for failure in (*outcome.debt.other_failures, *outcome.failures):
        selection = Selection.of(failure.run.check)
        standing[selection] = failure
        runs_of.setdefault(selection, [failure.run])  # It ran in a copy of the work tree, and is filed under that.

    histories = []
    for key, (selection, runs) in enumerate(runs_of.items()):
        standing_failure = standing.get(selection)
        run = standing_failure.run if standing_failure else runs[-1]
        histories.append(
            CheckHistory(
                key=key,
                name=run.name,
                run=run.event,
                position=run.point.position,
                run_count=len(runs),
                verdicts=tuple(each.event.verdict for each in runs[-_VERDICTS_SHOWN:]),
                failing=tuple(standing_failure.names if standing_failure else run.event.failing),
                is_finding=RunId.of(run.event) in findings,
                remark=_remark(run.event, standing_failure),
            )
        )
    return sorted(histories, key=lambda history: (history.is_finding, history.position), reverse=True)


def _remark(run: CheckRan, failure: Failure | None) -> str:
    if failure:
        return _BEARING_WORDING[failure.bearing]
    if run.running:
        return "It runs in the background."
    if run.stashed:
        return "It ran with the changes stashed."
    if run.verdict == "fail":
        return _PAST
    if run.cached:
        return "It only replayed earlier results, which are no evidence."
    return ""

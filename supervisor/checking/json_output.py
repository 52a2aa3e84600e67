"""The plan and the result of `supervisor check` as its `--json` gives them. Paths are those within the work tree."""

import os
from collections.abc import Sequence
from typing import Any

from supervisor.checking.outcomes import Outcome, counts_of, failures_of
from supervisor.checking.plan import PlannedCommand
from supervisor.checking.results import Result
from supervisor.state.session import Session


def plan_as_json(state: Session, plan: Sequence[PlannedCommand]) -> dict[str, Any]:
    return {"tree": state.context.project, "checks": [_planned_as_json(state, planned) for planned in plan]}


def result_as_json(state: Session, result: Result) -> dict[str, Any]:
    return {
        "verdict": result.conclusion,
        "verified": result.is_verified,
        "tree": state.context.project,
        "checks": [_outcome_as_json(state, outcome) for outcome in result.outcomes],
        "changed": [state.short(change.path) for change in result.changes],
        "unverified": [state.short(change.path) for change in result.unverified],
        "unchecked_configuration": [state.short(change.path) for change in result.unchecked_configuration],
        "untested": [state.short(change.path) for change in result.untested],
        "untrusted_checks": [check.command for check in result.policy_gaps.untrusted_checks],
        "unreadable_policies": list(result.policy_gaps.unreadable_files),
    }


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
    counts = counts_of(outcome)
    return {
        **_planned_as_json(state, outcome.planned),
        "verdict": verdict,
        "cause": cause,
        "status": outcome.status,
        "seconds": round(outcome.seconds, 3),
        "passed": counts.get("passed"),
        "failed": counts.get("failed"),
        "skipped": counts.get("skipped"),
        "failing": [{"name": failure.name, "message": "\n".join(failure.lines)} for failure in failures_of(outcome)],
        "changed_meanwhile": [state.short(path) for path in outcome.changed_meanwhile],
        "output": str(outcome.output_file),
    }

"""Edits that were made to satisfy a linter. They are small as a rule, and the linter has just looked at them."""

from supervisor.evidence.contents import Span, likeness_at
from supervisor.evidence.failure_names import files_named_by, is_spelling_of
from supervisor.evidence.sight import run_sees
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.session import Session


def spans_before_lint_fix(state: Session, change: Change) -> list[Span]:
    """When a file was as a linter found fault with it, if all its edits since came before that linter's next pass."""
    runs = (run for run in reversed(state.checks.runs.values()) if run.check.kind == "lint" and run_sees(run, change))
    complaints = []
    has_passed = False
    since = Point(state.last_turn_ended_at)  # Or the last pass, which has ended any complaint before it.
    for run in runs:
        if run.point > change.point:
            has_passed = has_passed or run.event.verdict == "pass"
        elif run.point.position < state.turn_started_at:
            break
        elif run.event.verdict == "pass":
            since = run.point
            break
        elif _complains_of(run, change):
            complaints.append(run.point)
    reported = Point(state.checks.lint_reported_at)
    if since < reported < change.point:
        complaints.append(reported)
    if not complaints or not has_passed:
        return []
    likeness = likeness_at(change, min(complaints))
    return likeness.same + likeness.alike + likeness.but_for_suppressions


def _complains_of(run: Run, change: Change) -> bool:
    files = files_named_by(run.event)
    return run.event.verdict == "fail" and (not files or any(is_spelling_of(file, change.path) for file in files))

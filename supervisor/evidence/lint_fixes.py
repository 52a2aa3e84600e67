"""Edits that were made to satisfy a linter. They are small as a rule, and the linter has just looked at them."""

from supervisor.evidence.contents import Span, likeness_at
from supervisor.evidence.failure_names import files_named_by, is_spelling_of
from supervisor.evidence.sight import run_sees
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session


def spans_before_lint_fix(state: Session, change: Change) -> list[Span]:
    """When a file was as a linter found fault with it, if all its edits since came before that linter's next pass."""
    runs = (run for run in reversed(state.checks.runs.values()) if run.check.kind == "lint" and run_sees(run, change))
    first_complaint = None
    has_passed = False
    for run in runs:
        if run.point > change.point:
            has_passed = has_passed or run.event.verdict == "pass"
        elif run.event.verdict == "pass" or run.point.position < state.turn_started_at:
            break
        elif _complains_of(run, change):
            first_complaint = run
    if first_complaint is None or not has_passed:
        return []
    likeness = likeness_at(change, first_complaint.point)
    return likeness.same + likeness.alike + likeness.but_for_suppressions


def _complains_of(run: Run, change: Change) -> bool:
    files = files_named_by(run.event)
    return run.event.verdict == "fail" and (not files or any(is_spelling_of(file, change.path) for file in files))

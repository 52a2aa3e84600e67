"""Hints that go to the agent with a check's result. They cost no turn, and may spare it a refusal."""

from collections.abc import Iterator

from supervisor.events import CallEnded, Check, Notice
from supervisor.evidence.contents import likeness_of
from supervisor.evidence.levels import passes_within
from supervisor.evidence.sight import can_see, was_given
from supervisor.evidence.standing import can_owe
from supervisor.gates.shared.phrases import name_paths
from supervisor.runners.file_kinds import kind_of
from supervisor.state.checks import Run, RunId
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.wording import one_line


def hints_after(state: Session, end: CallEnded) -> Iterator[Notice]:
    call = state.calls.recent.get(end.call)
    if call is None or not call.event.has_check or not state.edits.changes:
        return
    run_ids = (RunId(end.call, index) for index in range(len(call.event.steps)))
    runs = [state.checks.runs[run_id] for run_id in run_ids if run_id in state.checks.runs]
    for run in runs:
        if run.event.verdict == "unknown" and not run.event.running:
            yield _hint_for_a_verdict(state, run)
    if partial_passes := [run for run in runs if run.event.verdict == "pass" and _is_some_tests(run.check)]:
        yield from _hint_at_own_tests(state, partial_passes[-1])


def lacks_own_tests(state: Session, end: CallEnded) -> bool:
    """Whether a call ran only some tests, and no observer has looked yet for those of some changed file."""
    call = state.calls.open.get(end.call)
    if call is None or not any(step.check and _is_some_tests(step.check) for step in call.event.steps):
        return False
    return any(kind_of(path) == "code" and path not in state.reach for path in state.edits.changes)


def _is_some_tests(check: Check) -> bool:
    return check.kind == "test" and not check.selects_whole_package


def _hint_for_a_verdict(state: Session, run: Run) -> Notice:
    event = run.event
    command = f"`{one_line(event.command)}`"
    call = state.calls.find(event.call)
    if call and call.event.tool.startswith("mcp__"):
        text = f"We cannot tell how {command} ended in that tool, so it verifies nothing. Run it in your own shell."
    elif not event.masked:
        text = f"{command} ended well but showed no test that ran, so it verifies nothing."
    elif event.output_file:
        text = f"{command} {_HID_ITS_VERDICT} Read {state.short(event.output_file)}, or run it again unmasked."
    else:
        text = f"{command} {_HID_ITS_VERDICT} Run it with no pipe, or keep its summary with `2>&1 | tail -20`."
    return Notice(text=text, cause=f"unknown: {event.command}", to="agent")


_HID_ITS_VERDICT = "hid its exit status and showed no verdict, so it verifies nothing."


def _hint_at_own_tests(state: Session, run: Run) -> Iterator[Notice]:
    """Name the tests of the changed files that this run left out, and that no other has run on their content."""
    left_out = {}
    for change in state.edits.changes.values():
        if can_see(run.check, change.path, change.tree) and _own_tests_are_due(state, change, run):
            left_out[change] = state.reach[change.path].own_tests
    if left_out:
        tests = name_paths(state, dict.fromkeys(test for own_tests in left_out.values() for test in own_tests))
        text = f"That run left out {tests}, the closest tests of what you changed."
        yield Notice(text=text, cause=text, to="agent")


def _own_tests_are_due(state: Session, change: Change, run: Run) -> bool:
    reach = state.reach.get(change.path)
    if reach is None or not reach.own_tests or any(was_given(run.check, test) for test in reach.own_tests):
        return False
    if change.point > run.point or not can_owe(state, change):
        return False
    likeness = likeness_of(change)
    passed = (
        other.check for other in passes_within(state, likeness.same + likeness.alike) if other.check.kind == "test"
    )
    return likeness.depth == "behaviour" and not any(
        was_given(check, test) for check in passed for test in reach.own_tests
    )

"""The parts of messages that several gates use. Each function's docstring shows what it returns."""

import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from supervisor.evidence.coverage import can_see
from supervisor.evidence.requirements import requirement_of
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.wording import listed, one_line

MAY_BE_WRONG = "We missed part of this session, so this may be wrong."

_MAX_FAILURES_NAMED = 3
_MAX_TESTS_NAMED = 3
_MAX_TEST_NAME_LENGTH = 80


class _Rerun(NamedTuple):
    """A check to recommend."""

    command: str
    folder: str


def name_paths(state: Session, paths: Iterable[str]) -> str:
    """List paths in their short form: "cart.py and ~/notes.md"."""
    return listed(state.short(path) for path in paths)


def name_changes(state: Session, changes: Iterable[Change]) -> str:
    """List changed files: "cart.py and tax.py"."""
    return name_paths(state, (change.path for change in changes))


def name_failure(run: Run) -> str:
    """Name a failed run, with the first of its failing tests: "`pytest` (test_sum and test_tax)"."""
    command = f"`{one_line(run.name)}`"
    if not run.event.failing:
        return command
    tests = [one_line(name, _MAX_TEST_NAME_LENGTH) for name in run.event.failing]
    return f"{command} ({listed(tests, _MAX_TESTS_NAMED)})"


def describe_debt(state: Session, changes: Sequence[Change], failures: Sequence[Run]) -> str:
    """Say what is owed: "`mypy` is still failing. No check has passed since cart.py changed." Empty if nothing."""
    sentences = [f"{name_failure(run)} is still failing." for run in _latest(failures)]
    if changes:
        sentences.append(f"No check has passed since {name_changes(state, changes)} changed.")
    return " ".join(sentences)


def describe_remedy(state: Session, changes: Sequence[Change], failures: Sequence[Run] = ()) -> str:
    """Say what pays a debt, with no full stop: "Run `pytest`", or "Fix it, then run `cd web && npm test`"."""
    reruns = _checks_to_run(state, changes, failures)
    commands = listed(_quote_command(state, rerun) for rerun in reruns) or "the check again"
    if failures:
        return f"Fix it, then run {commands}"
    return f"Run {commands}"


def shell_path(state: Session, path: str) -> str:
    """Spell a path for a command that the agent is to run: `web`, or `'my app'`."""
    short = state.short(path)
    if short.startswith("~"):
        return shlex.quote(path)  # A shell does not expand a quoted `~`.
    return shlex.quote(short)


def _latest(failures: Sequence[Run]) -> Sequence[Run]:
    return failures[-_MAX_FAILURES_NAMED:]


def _checks_to_run(state: Session, changes: Sequence[Change], failures: Sequence[Run]) -> list[_Rerun]:
    """The failed checks, then the best check for each change that no failed test run can see. Each comes once."""
    reruns = [_Rerun(run.check.invocation, run.check.root) for run in _latest(failures) if run.check.invocation]
    failed_tests = [run.check for run in failures if run.check.kind == "test" and run.check.invocation]
    for change in changes:
        if any(can_see(check, change.path, change.tree) for check in failed_tests):
            continue
        if candidates := requirement_of(state, change).candidates:
            reruns.append(_Rerun(candidates[0].command, candidates[0].root))
    return list(dict.fromkeys(reruns))


def _quote_command(state: Session, rerun: _Rerun) -> str:
    if rerun.folder == state.context.project:
        return f"`{rerun.command}`"
    return f"`cd {shell_path(state, rerun.folder)} && {rerun.command}`"

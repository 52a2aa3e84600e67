"""The parts of messages that several gates use. Each function's docstring shows what it returns."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from supervisor.events import FileReach
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.failures import Bearing, Failure
from supervisor.evidence.levels import Level
from supervisor.evidence.remedies import Remedy
from supervisor.evidence.sight import run_sees
from supervisor.gates.shared.debts import Demand
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import relative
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


def name_failure(failure: Failure) -> str:
    """Name a failed run, with the first of its failing tests: "`pytest` (test_sum and test_tax)"."""
    command = f"`{one_line(failure.run.name)}`"
    if not failure.names:
        return command
    return f"{command} ({name_tests(failure.names, _count_of_failed_tests(failure))})"


def describe_demand(state: Session, demand: Demand) -> str:
    """Say what is owed: "`mypy` is still failing. No check has passed since cart.py changed." """
    sentences = []
    for failure in _latest(demand.failures):
        if failure.bearing is Bearing.NOT_RERUN:
            sentences.append(f"Failed before the last edit, and not run since: {name_tests(failure.names)}.")
        else:
            sentences.append(f"{name_failure(failure)} is still failing.")

    with_tests: dict[Change, FileReach] = {}
    covered = []
    others = []
    for change in _not_seen_by(demand.failures, demand.unchecked):
        reach = state.reach.get(change.path)
        if commands_covering(state, change):
            covered.append(change)
        elif reach and reach.has_tests:
            with_tests[change] = reach
        else:
            others.append(change)
    if covered:
        sentences.append(
            f"The check that the policy demands has not passed since {name_changes(state, covered)} changed."
        )
    if with_tests:
        sentences += _describe_untested(state, with_tests)
    if others:
        sentences.append(f"No check has passed since {name_changes(state, others)} changed.")
    return " ".join(sentences)


def _describe_untested(state: Session, changes: Mapping[Change, FileReach]) -> Iterator[str]:
    pronoun = "it" if len(changes) == 1 else "them"
    yield f"{name_changes(state, changes)} changed, and no test that reaches {pronoun} has passed since."
    own_tests = [test for reach in changes.values() for test in reach.own_tests if test != reach.path]
    if own_tests:
        names = listed((state.short(test) for test in dict.fromkeys(own_tests)), _MAX_TESTS_NAMED)
        yield f"The closest tests are in {names}."


def describe_remedy(
    state: Session, unchecked: Mapping[Change, Remedy], failures: Sequence[Failure] = (), *, cwd: str
) -> str:
    """Say what pays a debt, with no full stop: "Run `pytest`", or "Fix it, then run `cd web && npm test`"."""
    reruns = _checks_to_run(unchecked, failures)
    cwd = cwd or state.context.project
    if len({rerun.folder for rerun in reruns}) > 1:
        cwd = ""  # One command's `cd` moves the shell for the next, so each gets a whole path.
    quoted = [_quote_command(rerun, cwd) for rerun in reruns]
    if any(not failure.run.check.invocation for failure in _latest(failures)):
        quoted.insert(0, "the failed check again")  # Its command line may do more than check, so it is not repeated.
    commands = listed(quoted)
    if any(failure.bearing is Bearing.PRESENT for failure in failures):
        return f"Fix it, then run {commands}"
    if not failures and all(remedy.level == Level.UNCHECKED for remedy in unchecked.values()):
        return f"No known check reaches that code, so run it yourself, or add a test and run {commands}"
    return f"Run {commands}"


def shell_path(state: Session, path: str) -> str:
    """Spell a path for a command that the agent is to run: `web`, or `'my app'`."""
    short = state.short(path)
    if short.startswith("~"):
        return shlex.quote(path)  # A shell does not expand a quoted `~`.
    return shlex.quote(short)


def name_tests(names: Sequence[str], failed: int | None = None) -> str:
    """List tests: "test_sum and test_tax". `failed` is the runner's own count, as names may be cut off."""
    shown = [_shortened(name) for name in names[:_MAX_TESTS_NAMED]]
    more = max(len(names), failed or 0) - len(shown)
    if more <= 0:
        return listed(shown)
    return f"{', '.join(shown)} and {more:,} more"


def _count_of_failed_tests(failure: Failure) -> int | None:
    is_whole_list = failure.run.check.kind == "test" and len(failure.names) == len(failure.run.event.failing)
    return failure.run.event.failed if is_whole_list else None


def _shortened(name: str) -> str:
    """A long name loses its middle, since the cases of one test differ only at their end."""
    name = " ".join(name.split())
    method, _, place = name.partition(" (")
    if place.endswith(f".{method})"):  # unittest says it twice: `test_sum (test_cart.Totals.test_sum)`.
        name = place.removesuffix(")")
    if len(name) <= _MAX_TEST_NAME_LENGTH:
        return name
    half = _MAX_TEST_NAME_LENGTH // 2
    return f"{name[:half]}…{name[-half:]}"


def _latest(failures: Sequence[Failure]) -> Sequence[Failure]:
    return failures[-_MAX_FAILURES_NAMED:]


def _checks_to_run(unchecked: Mapping[Change, Remedy], failures: Sequence[Failure]) -> list[_Rerun]:
    """The failed checks, then the best check for each change that no failed test run can see. Each comes once."""
    failed_runs = [failure.run for failure in _latest(failures) if failure.run.check.invocation]
    reruns = [_Rerun(run.check.invocation, run.check.root) for run in failed_runs]
    for change in _not_seen_by(failures, unchecked):
        reruns.append(_Rerun(unchecked[change].command, unchecked[change].folder))
    return list(dict.fromkeys(reruns))


def _not_seen_by(failures: Sequence[Failure], changes: Iterable[Change]) -> list[Change]:
    """The changes that would still lack their tests once the failed ones are mended and run again."""
    failed_tests = [failure.run for failure in _latest(failures) if failure.run.check.kind == "test"]
    return [change for change in changes if not any(run_sees(run, change) for run in failed_tests)]


def _quote_command(rerun: _Rerun, cwd: str) -> str:
    """Spell a command so that it works in `cwd`."""
    if rerun.folder == cwd:
        return f"`{rerun.command}`"
    return f"`cd {shlex.quote(relative(rerun.folder, cwd))} && {rerun.command}`"

"""No commit of the session's own code changes without a passing check."""

import re
from collections.abc import Iterator

from supervisor.events import CallStarted
from supervisor.evidence.commits import Commit, commits_in
from supervisor.evidence.coverage import would_cover
from supervisor.evidence.debt import owed
from supervisor.evidence.requirements import commands_covering, requirement_of
from supervisor.evidence.staging import skips_hooks
from supervisor.gates.base import Finding, Gate, Needs, Recording, Violation, tell_user
from supervisor.gates.shared.debts import (
    changes_to_check,
    is_debt_undecidable,
    latest_debt,
    rests_on_a_gap,
    split_by_cost,
)
from supervisor.gates.shared.phrases import MAY_BE_WRONG, describe_debt, describe_remedy, name_changes
from supervisor.policy.models import Policy
from supervisor.runners.file_kinds import kind_of
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.refusals import COMMIT
from supervisor.state.selections import includes
from supervisor.state.session import Session

_MAX_REFUSALS = 2
# The subject of a commit that is not meant to last: "WIP: cart", "[wip] cart" or "fixup! Add the cart".
_PROVISIONAL = re.compile(r"\W{0,3}(?:wip\b|(?:fixup|squash|amend)!)", re.IGNORECASE)
_HOW_TO_CHECK_IN_LINE = "A check in the same line counts only after the last edit, joined by `&&` and with no pipe."


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for commit in commits_in(state, call):
        if not commit.tree or _is_exempt(commit):
            continue
        if finding := _judge_commit(policy, state, commit):
            yield finding
            return


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    commits = commits_in(state, call)
    if not commits:
        return None
    written: list[str] = []
    for commit in commits:
        for step in commit.earlier_steps:
            written += [write.path for write in step.writes]
    if not written and not state.calls.awaiting_scan:
        debt = owed(state, agent=call.agent)
        if not debt.unverified_changes and not debt.red:
            return None
    return Needs(edits=True, trees=tuple(commit.git.cwd or "" for commit in commits), written=tuple(written))


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    if not state.edits.changes or not commits_in(state, call):
        return False
    return is_debt_undecidable(policy, state, recording)


def _is_exempt(commit: Commit) -> bool:
    """Whether a commit is provisional, goes on with a merge, or will be checked by the repository's own hook."""
    if _PROVISIONAL.match(commit.title) or commit.git.options.has("--fixup", "--squash"):
        return True
    seen = commit.tree_seen
    if seen is None:
        return False
    return seen.merging or (seen.hook_checks and not skips_hooks(commit.git, commit.step))


def _judge_commit(policy: Policy, state: Session, commit: Commit) -> Finding | None:
    settings = policy.gates.commit
    # What the line writes anew is judged as the line will leave it, and not as it is now.
    written = commit.written_in_line()
    debt = owed(state, lambda change: change.path not in written and commit.contains(change), commit.call.agent)

    changes = [change for change in changes_to_check(policy, settings, debt) if not _is_checked_in_line(commit, change)]
    changes += _unchecked_writes(commit, written)
    quick, slow = split_by_cost(policy, settings, state, changes)
    failures = [run for run in debt.red if not _is_rerun_in_line(commit, run)]
    if quick or failures:
        return _refusal(state, commit, quick, failures)

    doubtful = slow + [change for change in debt.unclear if not _is_checked_in_line(commit, change)]
    if doubtful:
        return tell_user(f"Committed with no passing check on record: {name_changes(state, doubtful)}.")
    return None


def _refusal(state: Session, commit: Commit, changes: list[Change], failures: list[Run]) -> Violation:
    problem = describe_debt(state, changes, failures)
    if rests_on_a_gap(state, changes, failures):
        return Violation(f"{problem} {MAY_BE_WRONG}", at_most="warn")
    if state.refusals.count(GATE.name, commit.call.agent) >= _MAX_REFUSALS:
        reason = f"{problem} The commit was refused twice, and the agent insists."
        return Violation(reason, subjects=(COMMIT,), at_most="ask")
    reason = f"{problem} {describe_remedy(state, changes, failures)} before you commit."
    if any(step.check for step in commit.earlier_steps):
        reason = f"{reason} {_HOW_TO_CHECK_IN_LINE}"
    return Violation(reason, subjects=(COMMIT,))


def _unchecked_writes(commit: Commit, written: dict[str, int | None]) -> list[Change]:
    """The changes that the line itself will make and commit, with no check between."""
    state = commit.state
    changes = []
    for path, step_index in written.items():
        if step_index is None or not commit.takes(path):
            continue
        point = Point(state.position, step_index)
        change = Change(
            path=path,
            tree=commit.tree,
            agent=commit.call.agent,
            first_point=point,
            point=point,
            ignored=path in state.ignored,
        )
        if _owes_a_check(state, change) and not _is_checked_in_line(commit, change, after_step=step_index):
            changes.append(change)
    return changes


def _owes_a_check(state: Session, change: Change) -> bool:
    if kind_of(change.path) != "code" and not commands_covering(state, change):
        return False
    return bool(requirement_of(state, change).candidates)


def _is_checked_in_line(commit: Commit, change: Change, *, after_step: int | None = None) -> bool:
    checks = commit.checks_in_line(after_step=after_step)
    if not checks:
        return False
    accepted = requirement_of(commit.state, change).accepted
    return any(would_cover(check, change, accepted) for check in checks)


def _is_rerun_in_line(commit: Commit, failure: Run) -> bool:
    return any(includes(check, failure.check) for check in commit.checks_in_line())


GATE = Gate(
    name="verify-before-commit",
    default="deny",
    rule="git",
    hears=(CallStarted,),
    judge=judge,
    needs=needs,
    is_undecidable=is_undecidable,
    matter=latest_debt,
)

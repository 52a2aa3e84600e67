"""No commit of the session's own code changes without a passing check."""

import re
from collections.abc import Iterator

from supervisor.events import CallStarted, Check
from supervisor.evidence.commits import Commit, commits_in, skips_hooks
from supervisor.evidence.debt import candidates, covering, is_covered_by, owed, sufficient
from supervisor.gates.base import Finding, Gate, Needs, Violation, tell_user
from supervisor.gates.verifying import files, rests_on_a_gap, too_slow, unchecked, what_is_missing, what_to_run
from supervisor.policy.models import Policy
from supervisor.shell.git import git_of
from supervisor.state.checks import includes
from supervisor.state.edits import Change
from supervisor.state.loops import COMMIT
from supervisor.state.session import Session
from supervisor.text.file_kinds import kind_of
from supervisor.text.paths import inside

MAX_REFUSALS = 2
PROVISIONAL = re.compile(r"\W{0,3}(?:wip\b|(?:fixup|squash|amend)!)", re.IGNORECASE)


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for commit in commits_in(state, call):
        if commit.tree and not is_exempt(commit):
            findings = list(judge_commit(policy, state, commit))
            yield from findings
            if findings:
                return


def is_exempt(commit: Commit) -> bool:
    if PROVISIONAL.match(commit.subject) or commit.git.options.has("--fixup", "--squash"):
        return True
    seen = commit.seen
    return seen is not None and (seen.merging or (seen.hook_checks and not skips_hooks(commit.git, commit.step)))


def judge_commit(policy: Policy, state: Session, commit: Commit) -> Iterator[Finding]:
    settings, agent, written = policy.gates.commit, commit.call.agent, written_before(commit)
    debt = owed(state, lambda change: change.path not in written and is_committed(change, commit), agent)
    changes = [change for change in unchecked(policy, settings, debt) if not checked_in_line(state, commit, change, -1)]
    for path, index in written.items():
        change = Change(path, commit.tree, agent, (state.position, index), (state.position, index))
        change.ignored = path in state.ignored
        if index >= 0 and commit.takes(path) and owes_a_check(state, change):
            changes += [] if checked_in_line(state, commit, change, index) else [change]
    red = [run for run in debt.red if not any(includes(check, run.check) for check in checks_before(commit, -1))]
    slow = too_slow(policy, settings, state, changes)
    changes = [change for change in changes if change not in slow]
    if not (changes or red):
        if doubtful := [*slow, *(each for each in debt.unclear if not checked_in_line(state, commit, each, -1))]:
            yield tell_user(f"Committed with no passing check on record: {files(state, doubtful)}.")
        return
    missing = what_is_missing(state, changes, red)
    if rests_on_a_gap(state, changes, red):
        yield Violation(f"{missing} We missed part of this session, so this may be wrong.", at_most="warn")
    elif state.loops.refused(GATE.name, agent) >= MAX_REFUSALS:
        yield Violation(f"{missing} The commit was refused twice, and the agent insists.", (COMMIT,), at_most="ask")
    else:
        has_check = any(step.check for step in commit.call.steps[: commit.index])
        hint = " A check in the same line counts only after the last edit, joined by `&&` and with no pipe." * has_check
        yield Violation(f"{missing} {what_to_run(state, changes, red)} before you commit.{hint}", (COMMIT,))


def is_committed(change: Change, commit: Commit) -> bool:
    seen = commit.seen
    if seen is None:  # Git was not asked, so only what changed since the last commit surely differs.
        differs = change.moment[0] > commit.state.committed_at
    else:
        differs = change.path in seen.staged or change.path in seen.modified or change.path in seen.untracked
    return differs and change.tree == commit.tree and commit.takes(change.path)


def written_before(commit: Commit) -> dict[str, int]:
    """The files that the line itself changes first, by the last step that does; -1 where that leaves no change."""
    written: dict[str, int] = {}
    for index, step in enumerate(commit.call.steps[: commit.index]):
        restores = bool((git := git_of(step)) and git.restored)
        for write in step.writes if step.runs != "never" else ():
            if write.recursive or restores:
                written |= {path: -1 for path in commit.state.edits.changes if inside(path, write.path)}
            if inside(write.path, commit.tree):
                vanishes = write.how == "delete" and not commit.is_tracked(write.path)
                written[write.path] = -1 if restores or vanishes or step.argv[0] == "touch" else index
    return written


def owes_a_check(state: Session, change: Change) -> bool:
    return (kind_of(change.path) == "code" or bool(covering(state, change))) and bool(candidates(state, change))


def checks_before(commit: Commit, after: int) -> list[Check]:
    """The checks of the same line that must have passed for the commit to run."""
    return [check for index in commit.step.given.passed if index > after and (check := commit.call.steps[index].check)]


def checked_in_line(state: Session, commit: Commit, change: Change, after: int) -> bool:
    vouchers = sufficient(state, change, candidates(state, change))
    return any(is_covered_by(check, change, vouchers) for check in checks_before(commit, after))


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    commits = commits_in(state, call)
    written = tuple(write.path for commit in commits for step in call.steps[: commit.index] for write in step.writes)
    if not commits or not (
        written or state.calls.unscanned or (debt := owed(state, agent=call.agent)).unverified or debt.red
    ):
        return None
    return Needs(edits=True, trees=tuple(commit.git.cwd or "" for commit in commits), written=written)


GATE = Gate("verify-before-commit", "deny", "git", (CallStarted,), judge, needs)

"""No commit of the session's own changes without the evidence that they need."""

from collections.abc import Iterator

from supervisor.events import UNKNOWN, CallStarted, FileEdited
from supervisor.evidence.commits import Commit, commits_in
from supervisor.evidence.debt import Debt, owed, owed_for
from supervisor.evidence.questions import questions_about_line
from supervisor.evidence.staging import skips_hooks
from supervisor.evidence.standing import Standing, Status, can_owe, standing_of
from supervisor.gates.base import Finding, Gate, Grounds, Needs, Recording, Violation, tell_user
from supervisor.gates.shared.blindness import notices_of_blindness
from supervisor.gates.shared.debts import Demand, demand_of, is_debt_undecidable, latest_debt, rests_on_a_gap
from supervisor.gates.shared.phrases import MAY_BE_WRONG, describe_demand, describe_remedy, name_changes
from supervisor.policy.models import Policy
from supervisor.state.edits import Change, Edits
from supervisor.state.point import Point
from supervisor.state.refusals import COMMIT
from supervisor.state.selections import includes
from supervisor.state.session import Session

_MAX_REFUSALS = 2
_HOW_TO_CHECK_IN_LINE = "A check in the same line counts only after the last edit, joined by `&&` and with no pipe."


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    commits = commits_in(state, call)
    for commit in commits:
        if not commit.tree or _is_exempt(commit):
            continue
        if finding := _judge_commit(policy, state, commit):
            yield finding
            break
    if commits:
        yield from notices_of_blindness(state)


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
        may_take_older_content = state.history.committed_at < state.history.staged_at < state.edits.last.position
        if not debt.unverified_changes and not debt.failures and not may_take_older_content:
            return None
    trees = tuple(commit.git.cwd or "" for commit in commits)
    return Needs(
        edits=True, trees=trees, written=tuple(written), commit=call.call, checks=questions_about_line(state, call)
    )


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    if not state.edits.changes or not commits_in(state, call):
        return False
    return is_debt_undecidable(policy, state, recording)


def _is_exempt(commit: Commit) -> bool:
    """Whether a commit is provisional, goes on with a merge, or has a hook that runs checks which we cannot name."""
    if commit.is_provisional:
        return True
    seen = commit.tree_seen
    if seen is None:
        return False
    return seen.merging or (seen.hook_checks and not seen.hook_steps and not skips_hooks(commit.git, commit.step))


def _judge_commit(policy: Policy, state: Session, commit: Commit) -> Finding | None:
    if stale := _staged_before_their_mend(commit):
        files = name_changes(state, stale)
        problem = f"What is staged of {files} is older than what was checked."
        grounds = Grounds(mend="Run `git add` on it before you commit.", matters=(problem,), lapses_at_edit=True)
        return _bounded(state, commit, f"{problem} {grounds.mend}", grounds)

    debt = _debt_of(commit)
    demand = demand_of(policy, policy.gates.commit, debt)
    if demand.failures or (demand.unchecked and not commit.recuts_tested_work):
        return _refusal(state, commit, demand)
    doubtful = [change for change in debt.unverified_changes if _is_worth_telling(state, change, debt)]
    if doubtful:
        return tell_user(f"Committed with no passing check on record: {name_changes(state, doubtful)}.")
    return None


def _staged_before_their_mend(commit: Commit) -> list[Change]:
    """The files whose present content has its evidence, where the commit would take an earlier one that has none."""
    state = commit.state
    stale = []
    for change in state.edits.changes.values():
        staged = commit.staged_instead(change)
        if staged is None or not can_owe(state, change) or standing_of(state, change).status is not Status.SETTLED:
            continue
        if standing_of(state, staged, planned=commit.planned_checks()).status is Status.DUE:
            stale.append(change)
    return stale


def _debt_of(commit: Commit) -> Debt:
    """What a commit will owe once the steps before it have run. What they write is judged as they will leave it."""
    written = commit.written_in_line()
    planned = commit.planned_checks()

    def goes_in_as_it_is(change: Change) -> bool:
        return change.path not in written and commit.contains(change)

    debt = owed_for(commit.state, goes_in_as_it_is, commit.call.agent, planned)
    standings = debt.standings | _standings_of_writes(commit, written)
    for change in debt.having(Status.DUE):
        if not commit.adds_behaviour_to(change):
            standings[change] = Standing(Status.SURFACE)
    failures = [each for each in debt.failures if not any(includes(check, each.run.check) for check, _ in planned)]
    if commit.follows_owed_checks():
        # It runs whatever the changes need, and tests are among that. A linter that has failed may not be.
        standings = {change: standing for change, standing in standings.items() if change.path in written}
        failures = [each for each in failures if each.run.check.kind != "test" and not each.run.event.by_check]
    return Debt(standings, failures, debt.other_failures)


def _standings_of_writes(commit: Commit, written: dict[str, int | None]) -> dict[Change, Standing]:
    """The changes that the line itself will make and commit, with no check between."""
    state = commit.state
    edits = Edits()
    standings = {}
    for path, step_index in written.items():
        if step_index is None or not commit.takes(path) or commit.follows_owed_checks(after_step=step_index):
            continue
        edit = FileEdited(agent=commit.call.agent, path=path, tree=commit.tree, after=UNKNOWN)
        edits.add(edit, Point(state.position, step_index), logged_at=state.position)
        change = edits.changes[path]
        change.ignored = path in state.ignored
        if can_owe(state, change):
            standing = standing_of(state, change, planned=commit.planned_checks(after_step=step_index))
            if standing.status is Status.DUE:
                standings[change] = standing
    return standings


def _is_worth_telling(state: Session, change: Change, debt: Debt) -> bool:
    """Of what an earlier turn left unchecked and no check can settle, the user has heard at its end."""
    is_news = change.point.position > state.last_turn_ended_at
    return is_news or debt.standings[change].status in (Status.DUE, Status.UNCLEAR)


def _refusal(state: Session, commit: Commit, demand: Demand) -> Violation:
    problem = describe_demand(state, demand)
    remedy = describe_remedy(state, demand.unchecked, demand.failures, cwd=commit.call.cwd)
    grounds = Grounds(
        changes=tuple(demand.unchecked),
        failures=tuple(demand.failures),
        mend=f"{remedy} before you commit.",
        matters=(commit.call.command,),  # What the line itself would write is no change yet, and so cannot be waived.
        lapses_at_edit=True,
    )
    is_unknown_what_it_takes = "status" in state.looks.present.failures
    if is_unknown_what_it_takes or rests_on_a_gap(state, demand.unchecked, demand.failures):
        return Violation(f"{problem} {MAY_BE_WRONG}", at_most="warn", grounds=grounds)
    reason = f"{problem} {grounds.mend}"
    in_line = [step.check for step in commit.earlier_steps if step.check]
    planned = [check for check, _ in commit.planned_checks()]
    has_idle_check = in_line and (commit.written_in_line() or any(check not in planned for check in in_line))
    if has_idle_check or any(step.runs_owed_checks for step in commit.earlier_steps):
        reason = f"{reason} {_HOW_TO_CHECK_IN_LINE}"
    return _bounded(state, commit, reason, grounds, problem=problem)


def _bounded(state: Session, commit: Commit, reason: str, grounds: Grounds, *, problem: str = "") -> Violation:
    """Refuse, or after two refusals put the problem to the user."""
    if state.refusals.count(GATE.name, commit.call.agent) < _MAX_REFUSALS:
        return Violation(reason, subjects=(COMMIT,), grounds=grounds)
    question = f"{problem or reason} The commit was refused twice, and the agent insists."
    return Violation(question, subjects=(COMMIT,), at_most="ask", grounds=grounds)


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

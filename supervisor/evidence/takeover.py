"""What a session takes over from a run of `supervisor check`, which may be anyone's."""

from collections.abc import Mapping

from supervisor.events import CheckRan
from supervisor.events.tree_checks import CheckTakenOver, Contents, TreeChecked
from supervisor.evidence.debt import owed
from supervisor.evidence.questions import MAX_FILES
from supervisor.evidence.sight import can_see
from supervisor.evidence.standing import Status, can_owe
from supervisor.runners.file_kinds import kind_of
from supervisor.state.calls import CLOCK_SLACK, Call
from supervisor.state.edits import Change
from supervisor.state.history import is_commit
from supervisor.state.placement import point_by_content
from supervisor.state.point import NEVER
from supervisor.state.session import Session

_SECONDS_TO_START = 30  # Within which a check that a line sent off with `&` has begun.


def changes_in(state: Session, tree: str) -> list[Change]:
    return [change for change in state.edits.changes.values() if change.tree == tree]


def may_settle(state: Session, checked: TreeChecked) -> bool:
    """Whether a check from before the session began saw the very contents for which it now owes one."""
    seen = dict(checked.contents)
    due = [change for change in owed(state).having(Status.DUE, Status.UNCLEAR) if change.tree == checked.tree]
    return bool(due) and all(seen.get(change.path) == change.present.digest for change in due)


def is_about_later_work(state: Session, checked: TreeChecked) -> bool:
    """Whether a session that has ended owes nothing, and a check saw the work of others. It then stays as it is."""
    if not state.has_ended or not _holds_others_work(state, checked):
        return False
    debt = owed(state)
    return not (debt.standings or debt.failures)


def to_take_over(state: Session, check: str, checked: TreeChecked, seen: Mapping[str, str]) -> CheckTakenOver | None:
    """None where the session's files never held what the check saw of them. `seen` has those digests, by path."""
    if point_by_content(changes_in(state, checked.tree), seen, near=NEVER) is None:
        return None
    agent = ""
    call_id = ""
    runs = list(checked.runs)
    if call := _call_that_ran(state, checked):
        agent = call.event.agent
        call_id = call.event.call
    else:
        runs = [run for run in runs if _concerns_the_session(state, checked, run)]
    return CheckTakenOver(
        agent=agent,
        session=check,
        tree=checked.tree,
        began=checked.began,
        call=call_id,
        contents=_contents_to_keep(state, seen),
        runs=tuple(_as_run_of_the_session(run, check, agent) for run in runs),
        coverage=tuple(file for file in checked.coverage if file.path in state.edits.changes),
    )


def _contents_to_keep(state: Session, seen: Mapping[str, str]) -> Contents:
    """Those of the session's files, and of some others: a call that is under way may have edited these."""
    own = [(path, digest) for path, digest in seen.items() if path in state.edits.changes]
    others = [(path, digest) for path, digest in seen.items() if path not in state.edits.changes]
    return (*own, *others[:MAX_FILES])


def _as_run_of_the_session(run: CheckRan, check: str, agent: str) -> CheckRan:
    """Its call gets a name that no other has. Its output stays in the check's own session."""
    return run.model_copy(update={"agent": agent, "call": f"{check}/{run.call}", "by_check": check, "tail": ""})


def _call_that_ran(state: Session, checked: TreeChecked) -> Call | None:
    """The session's own call that started a check: by its name, or through a commit's hook."""
    calls = state.calls
    for call in (*calls.open.values(), *reversed(calls.recent.values())):
        steps = call.event.steps
        if call.began > checked.began + CLOCK_SLACK:
            continue
        if not any(step.runs_owed_checks or is_commit(step) for step in steps):
            continue
        until = call.ended
        if (call.end and call.end.task) or any(step.background for step in steps):
            until += _SECONDS_TO_START
        if call.end is None or checked.began <= until:
            return call
    return None


def _concerns_the_session(state: Session, checked: TreeChecked, run: CheckRan) -> bool:
    """Of someone else's runs, one with no verdict says nothing, and a failure may be about their own work."""
    if run.verdict != "fail":
        return run.verdict == "pass"
    if checked.began < state.began_at:
        return False
    changes = [change for change in changes_in(state, checked.tree) if can_owe(state, change)]
    in_sight = [change for change in changes if can_see(run.check, change.path, change.tree)]
    if not in_sight or not _holds_others_work(state, checked):
        return True
    # Work that has its evidence is not put in doubt by what others have done to the tree since.
    unverified = set(owed(state).unverified_changes)
    return any(change in unverified for change in in_sight)


def _holds_others_work(state: Session, checked: TreeChecked) -> bool:
    """Whether the tree differed from HEAD by more than the session's edits. If by nothing, HEAD may be anyone's."""
    contents = [(path, digest) for path, digest in checked.contents if kind_of(path) != "prose"]
    for path, digest in contents:
        change = state.edits.changes.get(path)
        if change is None or all(each.digest != digest or each.cause == "outside" for each in change.versions):
            return True
    return not contents

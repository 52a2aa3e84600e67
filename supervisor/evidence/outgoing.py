"""What is in doubt about the work that one step publishes, once the earlier steps of its line have run.

A look says what is on record for the commits that exist. The line may add to those, as `git commit -am Fix && git push`
does, and a package takes the work tree as it is. For such changes, the session's own debt tells. A check that must pass
first, as in `pytest && git push`, ends the doubt about all that it will see.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from supervisor.events import CallStarted, Check, CommitsSeen, DoubtedFile
from supervisor.evidence.commits import Commit, commits_in
from supervisor.evidence.debt import owed_for
from supervisor.evidence.failures import Bearing, Failure
from supervisor.evidence.sight import can_see, run_sees
from supervisor.evidence.staging import skips_hooks
from supervisor.evidence.standing import PlannedCheck, Status, can_owe
from supervisor.shell.git import git_of
from supervisor.shell.publishing import Publication
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.selections import includes
from supervisor.state.session import Session
from supervisor.text.paths import inside


class Doubts(NamedTuple):
    """The files of a publication that are failing or unchecked."""

    committed: list[DoubtedFile]
    uncommitted: list[DoubtedFile]  # Those that go along from the work tree.
    failure: Failure | None  # The session's latest run that failed on one of the latter.
    planned: list[Check]  # The checks that must pass for the step to publish anything.

    @property
    def files(self) -> list[DoubtedFile]:
        return [*self.committed, *self.uncommitted]


def commits_before(state: Session, call: CallStarted, publication: Publication, seen: CommitsSeen) -> list[Commit]:
    """The commits that the line itself makes first, and that the step then publishes."""
    if not publication.takes_work_tree or (publication.revisions and not seen.includes_head):
        return []
    commits = commits_in(state, call)
    return [commit for commit in commits if commit.step_index < publication.step and commit.tree == seen.tree]


def doubts_about(state: Session, call: CallStarted, publication: Publication, seen: CommitsSeen) -> Doubts:
    commits = commits_before(state, call, publication, seen)
    planned = _planned_checks(call, publication, seen, commits)

    def goes_along(path: str) -> bool:
        """Whether the file is published as the work tree has it."""
        if publication.kind == "package":
            return inside(path, publication.folder)
        return any(commit.takes(path) for commit in commits)

    def is_new(change: Change) -> bool:
        if publication.kind == "package":
            return goes_along(change.path) and change.point.position > state.history.committed_at
        return any(commit.contains(change) for commit in commits)

    committed = []
    for file in seen.files:
        is_superseded = not file.is_in_work_tree and goes_along(file.path)
        will_be_checked = file.is_in_work_tree and any(_settles(check, file.path, seen.tree) for check in planned)
        if not is_superseded and not will_be_checked:
            committed.append(file)

    if not commits and publication.kind != "package":
        return Doubts(committed, [], None, planned)
    uncommitted, failure = _owed_by_session(state, call, is_new, planned)
    listed = {file.path for file in committed}
    return Doubts(committed, [file for file in uncommitted if file.path not in listed], failure, planned)


def _planned_checks(
    call: CallStarted, publication: Publication, seen: CommitsSeen, commits: Sequence[Commit]
) -> list[Check]:
    step = call.steps[publication.step]
    planned = [check for index in step.given.passed if (check := call.steps[index].check)]
    for commit in commits:
        planned += [check for check, _ in commit.planned_checks()]
    git = git_of(step)
    if not (git and skips_hooks(git, step)) and "--ignore-scripts" not in step.argv:
        planned += seen.hook_checks
    return planned


def _settles(check: Check, path: str, tree: str) -> bool:
    return (check.kind == "test" or bool(check.configured)) and can_see(check, path, tree)


def _owed_by_session(
    state: Session, call: CallStarted, is_new: Callable[[Change], bool], planned: Sequence[Check]
) -> tuple[list[DoubtedFile], Failure | None]:
    """What rests on a gap in the log is left out, since the passing run may be in that gap."""
    debt = owed_for(state, is_new, call.agent, [PlannedCheck(check) for check in planned])
    gap = Point(max(state.last_gap_at, state.unseen_subagent_at))
    failures = [
        failure
        for failure in debt.failures
        if failure.bearing is Bearing.PRESENT
        and failure.run.point > gap
        and not any(includes(check, failure.run.check) for check in planned)
    ]
    due = set(debt.having(Status.DUE))
    files = []
    for change in state.edits.changes.values():
        if not is_new(change) or not can_owe(state, change):
            continue
        is_failing = any(run_sees(failure.run, change) for failure in failures)
        if is_failing or (change in due and change.point > gap and not change.is_unsure):
            files.append(DoubtedFile(path=change.path, digest=change.present.digest, is_failing=is_failing))
    return files, next(reversed(failures), None)

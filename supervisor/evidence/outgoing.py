"""What is in doubt about the work that one step publishes, once the earlier steps of its line have run.

A look says what is on record for the commits that exist. The line may add to those, as `git commit -am Fix && git push`
does, and a package takes the work tree as it is. For such changes, the session's own debt tells. A check that must pass
first, as in `pytest && git push`, ends the doubt about all that it will see.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from supervisor.events import CallStarted, Check, CommitsSeen, DoubtedFile, Step
from supervisor.evidence.commits import Commit, commits_in
from supervisor.evidence.debt import owed_for
from supervisor.evidence.failures import Bearing, Failure
from supervisor.evidence.sight import can_see, run_sees
from supervisor.evidence.staging import skips_hooks
from supervisor.evidence.standing import PlannedCheck, Status, can_owe
from supervisor.shell.git import git_of
from supervisor.shell.publishing import Publication
from supervisor.state.checks import NOT_LOOKED_INTO, RunId, RunSight
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.selections import includes
from supervisor.state.session import Session
from supervisor.text.paths import inside


class Doubts(NamedTuple):
    """The files of a publication that are failing or unchecked."""

    committed: list[DoubtedFile]
    uncommitted: list[DoubtedFile]  # Those that go along from the work tree.
    failure: Failure | None = None  # The session's latest run that failed on one of the latter.

    @property
    def files(self) -> list[DoubtedFile]:
        return [*self.committed, *self.uncommitted]


@dataclass(frozen=True)
class Outgoing:
    """One publication in a call that has not run yet, with what the look at its commits has found."""

    state: Session
    call: CallStarted
    publication: Publication
    seen: CommitsSeen

    @cached_property
    def new_commits(self) -> list[Commit]:
        """Those that the line itself makes first, and that the step then publishes."""
        publication = self.publication
        if not publication.takes_work_tree or (publication.revisions and not self.seen.includes_head):
            return []
        commits = commits_in(self.state, self.call)
        return [commit for commit in commits if commit.step_index < publication.step and commit.tree == self.seen.tree]

    @cached_property
    def planned(self) -> list[PlannedCheck]:
        """The checks that must pass for the step to publish anything."""
        planned = [PlannedCheck(step.check) for step in self._hook_steps if step.check]
        for index in self._step.given.passed:
            if check := self.call.steps[index].check:
                sight = self.state.checks.foreseen.get(RunId(self.call.call, index), NOT_LOOKED_INTO)
                planned.append(PlannedCheck(check, sight))
        for commit in self.new_commits:
            planned += commit.planned_checks()
        return planned

    @cached_property
    def runs_of_owed_checks(self) -> list[Step]:
        """Each `supervisor check` that must pass for the step to publish anything."""
        in_line = [self.call.steps[index] for index in self._step.only_if.passed]
        steps = [step for step in in_line if inside(step.cwd or "", self.seen.tree)]
        return [step for step in (*steps, *self._hook_steps) if step.runs_owed_checks]

    @property
    def has_failing_commits(self) -> bool:
        """Whether a check fails on what is committed, even if the user has waived that."""
        return any(file.is_failing and self._is_still_in_doubt(file) for file in self.seen.files)

    def doubts(self) -> Doubts:
        committed = [file for file in self.seen.files if not file.is_waived and self._is_still_in_doubt(file)]
        takes_changes = self.new_commits or self.publication.kind == "package"
        will_be_checked = self.runs_of_owed_checks or any(each.follows_owed_checks() for each in self.new_commits)
        if not takes_changes or will_be_checked:
            return Doubts(committed, uncommitted=[])
        failures, owing = self._owed_by_session()
        listed = {file.path for file in committed}
        uncommitted = [file for file in owing if file.path not in listed]
        return Doubts(committed, uncommitted, failure=next(reversed(failures), None))

    @property
    def _step(self) -> Step:
        return self.call.steps[self.publication.step]

    @property
    def _hook_steps(self) -> tuple[Step, ...]:
        git = git_of(self._step)
        if (git and skips_hooks(git, self._step)) or "--ignore-scripts" in self._step.argv:
            return ()
        return self.seen.hook_steps

    @property
    def _last_gap(self) -> Point:
        """Before this point the log lacks something, and the passing run may be just that."""
        return Point(max(self.state.last_gap_at, self.state.unseen_subagent_at))

    def _is_still_in_doubt(self, file: DoubtedFile) -> bool:
        change = self.state.edits.changes.get(file.path)
        if self._last_gap.position and not file.is_failing and (change is None or change.point < self._last_gap):
            return False
        if not file.is_in_work_tree:
            return not self._goes_along(file.path)
        # By itself, `supervisor check` asks only about what is not committed.
        if any(word.startswith(("--since", "--all")) for step in self.runs_of_owed_checks for word in step.argv):
            return False
        return not any(self._settles(file, check, sight) for check, sight in self.planned)

    def _settles(self, file: DoubtedFile, check: Check, sight: RunSight) -> bool:
        """Some tests may do for an unchecked file. To clear a failure takes the same command, or all of them."""
        if not can_see(check, file.path, self.seen.tree, sight):
            return False
        if not file.is_failing:
            return check.kind == "test" or bool(check.configured)
        is_whole = check.selects_whole_package and check.kind == self.seen.failed_kind
        return is_whole or bool(check.configured) or check.invocation == self.seen.failed_command

    def _goes_along(self, path: str) -> bool:
        """Whether a file is published as the work tree has it."""
        if self.publication.kind == "package":
            return inside(path, self.publication.folder)
        return any(commit.takes(path) for commit in self.new_commits)

    def _is_uncommitted(self, change: Change) -> bool:
        """Whether a change is published, and yet is in none of the commits that were looked at."""
        if self.publication.kind != "package":
            return any(commit.contains(change) for commit in self.new_commits)
        return self._goes_along(change.path) and (not self.seen.tree or change.path in self.seen.uncommitted)

    def _owed_by_session(self) -> tuple[list[Failure], list[DoubtedFile]]:
        """The failures on the uncommitted changes that go along, and those changes that are in doubt."""
        state = self.state
        debt = owed_for(state, self._is_uncommitted, self.call.agent, self.planned)
        failures = [
            failure
            for failure in debt.failures
            if failure.bearing is Bearing.PRESENT
            and failure.run.point > self._last_gap
            and not any(includes(check, failure.run.check) for check, _ in self.planned)
        ]
        due = set(debt.having(Status.DUE))
        files = []
        for change in state.edits.changes.values():
            if not self._is_uncommitted(change) or not can_owe(state, change):
                continue
            is_failing = any(run_sees(failure.run, change) for failure in failures)
            if is_failing or (change in due and change.point > self._last_gap and not change.is_unsure):
                files.append(DoubtedFile(path=change.path, digest=change.present.digest, is_failing=is_failing))
        return failures, files

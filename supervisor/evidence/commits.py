"""The commits that a command line is about to make, and what goes into each."""

from dataclasses import dataclass

from supervisor.events import ABSENT, CallStarted, Check, Step, TreeSeen
from supervisor.evidence.staging import git_steps, selects, stages, tree_at, unstages
from supervisor.shell.git import GitCommand, git_of
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import inside


@dataclass(frozen=True)
class Commit:
    """One `git commit` in a call that has not run yet. Earlier steps of its line may still write, stage and check."""

    state: Session
    call: CallStarted
    step_index: int
    git: GitCommand
    tree: str  # Empty if it is none that we know.

    @property
    def step(self) -> Step:
        return self.call.steps[self.step_index]

    @property
    def earlier_steps(self) -> tuple[Step, ...]:
        return self.call.steps[: self.step_index]

    @property
    def tree_seen(self) -> TreeSeen | None:
        """What git says of the work tree, if it was asked."""
        return self.state.trees.get(self.tree)

    @property
    def title(self) -> str:
        """The start of the commit's message."""
        messages = self.git.options.values("-m", "--message")
        if messages:
            return messages[0]
        return self.step.fed

    def contains(self, change: Change) -> bool:
        """Whether one of the session's changes is still uncommitted, and goes into this commit."""
        seen = self.tree_seen
        if seen is None:  # Git was not asked, so only what changed since the last commit surely differs.
            differs = change.point.position > self.state.last_commit_at
        else:
            differs = change.path in seen.staged or change.path in seen.modified or change.path in seen.untracked
        return differs and change.tree == self.tree and self.takes(change.path)

    def takes(self, path: str) -> bool:
        """Whether a change that the file has in the work tree would go into this commit."""
        options = self.git.options
        if options.operands and not options.has("-i", "--include"):
            return selects(self.git, options.operands, path, self.tree)
        tracked = self._is_tracked(path)
        return self._will_be_staged(path, tracked=tracked) or (tracked and options.has("-a", "--all"))

    def written_in_line(self) -> dict[str, int | None]:
        """The files that the line itself writes before the commit, each with the index of the last step that does.

        None stands in place of the index where that step leaves no change to check, as `git restore` does.
        """
        written: dict[str, int | None] = {}
        for index, step in enumerate(self.earlier_steps):
            if step.runs == "never":
                continue
            git = git_of(step)
            restores = git is not None and bool(git.restored)
            for write in step.writes:
                if write.recursive or restores:
                    changes_below = [path for path in self.state.edits.changes if inside(path, write.path)]
                    written.update(dict.fromkeys(changes_below, None))
                if not inside(write.path, self.tree):
                    continue
                vanishes = write.how == "delete" and not self._is_tracked(write.path)
                if restores or vanishes or step.argv[0] == "touch":
                    written[write.path] = None
                else:
                    written[write.path] = index
        return written

    def checks_in_line(self, *, after_step: int | None = None) -> list[Check]:
        """The checks of the same line that must have passed for the commit to run, as in `pytest && git commit`."""
        checks = []
        for index in self.step.given.passed:
            if after_step is not None and index <= after_step:
                continue
            if check := self.call.steps[index].check:
                checks.append(check)
        return checks

    def _is_tracked(self, path: str) -> bool:
        seen = self.tree_seen
        if seen is None:
            change = self.state.edits.changes.get(path)
            return change is None or not change.created
        if path in seen.untracked:
            return False
        # Git lists a tracked file that is missing as deleted. One that it does not list is yet to be created.
        file = self.state.files.get(path)
        if file is not None and file.digest == ABSENT:
            return path in seen.modified or path in seen.staged
        return True

    def _will_be_staged(self, path: str, *, tracked: bool) -> bool:
        """Whether a file is in the index once the line's earlier git commands have run."""
        staged = self.tree_seen is not None and path in self.tree_seen.staged
        for index, git in git_steps(self.call):
            if index >= self.step_index or tree_at(self.state, git.cwd) != self.tree:
                continue
            if unstages(git, path, self.tree):
                staged = False
            elif not staged:
                staged = stages(git, path, self.tree, tracked=tracked)
        return staged


def commits_in(state: Session, call: CallStarted) -> list[Commit]:
    commits = []
    for index, git in git_steps(call):
        if git.verb == "commit" and not git.options.has("--dry-run"):
            commits.append(Commit(state=state, call=call, step_index=index, git=git, tree=tree_at(state, git.cwd)))
    return commits

"""The commits that a command line is about to make, and what goes into each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from supervisor.events import ABSENT, UNKNOWN, CallStarted, Step, TreeSeen
from supervisor.evidence.contents import likeness_of
from supervisor.evidence.staging import git_steps, selects, skips_hooks, stages, tree_at, unstages
from supervisor.evidence.standing import PlannedCheck
from supervisor.runners.file_kinds import kind_of
from supervisor.shell.git import GitCommand, git_of
from supervisor.state.checks import NOT_LOOKED_INTO, Run, RunId
from supervisor.state.edits import Change, Version
from supervisor.state.point import Point
from supervisor.state.session import Session
from supervisor.text.paths import inside


class _TreeIndex(NamedTuple):
    """A `TreeSeen`, made quick to ask about each of thousands of files."""

    staged: frozenset[str]
    modified: frozenset[str]
    untracked: frozenset[str]
    committed: dict[str, str]  # Digests by path, as in `indexed`.
    indexed: dict[str, str]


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
    def is_provisional(self) -> bool:
        return self.state.history.is_provisional(self.step, self.git)

    @property
    def recuts_tested_work(self) -> bool:
        """Whether this turn took back commits whose content had been tested, to split them anew.

        The contents on the way are only steps to one that is tested, and the stop sees to it that they end there.
        """
        state = self.state
        rewound_at = state.history.rewound_at
        runs = [*state.checks.all_passes, *state.checks.unknown.values()]
        passes = [run.point for run in runs if self._is_test_of_this_tree(run) and run.point < rewound_at]
        if rewound_at.position < state.turn_started_at or not passes:
            return False
        tested_at = max(passes)
        code = (change for change in state.edits.changes.values() if kind_of(change.path) == "code")
        return all(change.version_at(tested_at) == change.version_at(rewound_at) for change in code)

    def contains(self, change: Change) -> bool:
        """Whether one of the session's changes goes into this commit, and is in no lasting one yet."""
        if change.tree != self.tree:
            return False
        history = self.state.history
        seen = self._tree_index
        if seen is None:  # Git was not asked, so only what changed since the last commit surely differs.
            differs = change.point.position > history.committed_at
        else:
            differs = change.path in seen.staged or change.path in seen.modified or change.path in seen.untracked
        if differs:
            return self.takes(change.path)
        # To amend a `wip` commit with a real message makes all that it holds last.
        amends_provisional = history.head_is_provisional and self.git.options.has("--amend")
        return amends_provisional and history.lasting_commit_at < change.point.position < history.committed_at

    def adds_behaviour_to(self, change: Change) -> bool:
        """False where a lasting commit has the file's behaviour already, and this one adds only wording or the like."""
        history = self.state.history
        if not history.committed_at or history.head_is_provisional:
            return True
        if self._tree_index is None:
            in_head = change.version_at(Point(history.committed_at)).digest
        else:
            in_head = self._tree_index.committed.get(change.path, UNKNOWN)
        like_now = likeness_of(change)
        spans = like_now.same + like_now.alike
        return all(change.version_at(span.end).digest != in_head for span in spans)

    def staged_instead(self, change: Change) -> Change | None:
        """The file as it was staged, where the commit takes that and the session has since edited it again."""
        if self._tree_index is None:
            return None
        digest = self._tree_index.indexed.get(change.path)
        options = self.git.options
        if digest is None or options.has("-a", "--all") or options.operands or self._is_staged_in_line(change.path):
            return None
        if all(version.digest != digest for version in change.versions):
            return None  # Only a part of it was staged, to split the work.
        return replace(change, versions=[*change.versions, Version(Point(self.state.position), digest, "return")])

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
            if step.runs == "never" or step.argv[0] == "touch" or "mv" in step.argv[:2]:
                continue  # These leave each content as it is, and so with the evidence that it has.
            git = git_of(step)
            restores = git is not None and bool(git.restored)
            for write in step.writes:
                if write.recursive or restores:
                    changes_below = [path for path in self.state.edits.changes if inside(path, write.path)]
                    written.update(dict.fromkeys(changes_below, None))
                if not inside(write.path, self.tree):
                    continue
                vanishes = write.how == "delete" and not self._is_tracked(write.path)
                if restores or vanishes:
                    written[write.path] = None
                else:
                    written[write.path] = index
        return written

    def planned_checks(self, *, after_step: int | None = None) -> list[PlannedCheck]:
        """The checks that must pass for the commit to be made: as in `pytest && git commit`, and those of its hook."""
        planned = []
        for index in self.step.given.passed:
            check = self.call.steps[index].check
            if check and (after_step is None or index > after_step):
                sight = self.state.checks.foreseen.get(RunId(self.call.call, index), NOT_LOOKED_INTO)
                planned.append(PlannedCheck(check, sight))
        if not skips_hooks(self.git, self.step):
            hook_steps = self.state.checks.hook_steps.get(self.tree, ())
            for index, step in enumerate(hook_steps):
                sight = self.state.checks.foreseen.get(RunId.in_hook(self.call.call, index), NOT_LOOKED_INTO)
                if step.check:
                    planned.append(PlannedCheck(step.check, sight))
        return planned

    def follows_owed_checks(self, *, after_step: int | None = None) -> bool:
        """Whether `supervisor check` must pass for the commit to be made: earlier in its line, or in its hook."""
        for index in self.step.only_if.passed:
            step = self.call.steps[index]
            is_in_time = after_step is None or index > after_step
            if step.runs_owed_checks and is_in_time and tree_at(self.state, step.cwd) == self.tree:
                return True
        hook_steps = self.state.checks.hook_steps.get(self.tree, ())
        return any(step.runs_owed_checks for step in hook_steps) and not skips_hooks(self.git, self.step)

    @cached_property
    def _tree_index(self) -> _TreeIndex | None:
        seen = self.tree_seen
        if seen is None:
            return None
        return _TreeIndex(
            staged=frozenset(seen.staged),
            modified=frozenset(seen.modified),
            untracked=frozenset(seen.untracked),
            committed=dict(seen.committed),
            indexed=dict(seen.indexed),
        )

    @cached_property
    def _earlier_git_commands(self) -> list[GitCommand]:
        """Those that the line runs in this tree before the commit."""
        earlier = (git for index, git in git_steps(self.call) if index < self.step_index)
        return [git for git in earlier if tree_at(self.state, git.cwd) == self.tree]

    def _is_tracked(self, path: str) -> bool:
        seen = self._tree_index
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

    def _is_test_of_this_tree(self, run: Run) -> bool:
        return run.check.kind == "test" and run.check.tree == self.tree

    def _is_staged_in_line(self, path: str) -> bool:
        return any(stages(git, path, self.tree, tracked=True) for git in self._earlier_git_commands)

    def _will_be_staged(self, path: str, *, tracked: bool) -> bool:
        """Whether a file is in the index once the line's earlier git commands have run."""
        staged = self._tree_index is not None and path in self._tree_index.staged
        for git in self._earlier_git_commands:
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

"""Which files a command line stages and commits."""

from dataclasses import dataclass

from supervisor.events import ABSENT, CallStarted, Step, TreeSeen
from supervisor.shell.git import Git, git_of
from supervisor.state.session import Session
from supervisor.text.paths import inside, is_pattern, matches


def git_steps(call: CallStarted) -> list[tuple[int, Git]]:
    found = ((index, git_of(step)) for index, step in enumerate(call.steps) if step.effect != "looks")
    return [(index, git) for index, git in found if git and git.cwd]


def tree_at(state: Session, folder: str | None) -> str:
    """The innermost of the trees that we know, since a worktree may lie inside another."""
    known = {state.context.project, *state.trees, *(change.tree for change in state.edits.changes.values())}
    return max((tree for tree in known if inside(folder or "", tree)), key=len, default="")


def selects(git: Git, operands: list[str], path: str, tree: str) -> bool:
    """Whether a pathspec names a file. One that only the running shell knows names none."""
    excluded = [operand for operand in operands if operand.startswith((":!", ":^", ":(exclude)"))]
    if excluded and selects(
        git, [operand.removeprefix(":(exclude)").lstrip(":!^") for operand in excluded], path, tree
    ):
        return False
    for operand in (operand for operand in operands if operand not in excluded):
        for place in [tree] if operand == ":/" else git.paths([operand]) or ():
            anywhere = [operand] if "/" not in operand else []
            if inside(path, place) or (is_pattern(operand) and matches(path, [place, *anywhere], git.cwd or tree)):
                return True
    return False


def adds(git: Git, path: str, tree: str, tracked: bool) -> bool:
    options = git.options
    if git.verb in ("rm", "mv"):
        return selects(git, options.operands, path, tree)
    if git.verb not in ("add", "stage") or options.has("-n", "--dry-run", "-N", "--intent-to-add"):
        return False
    if options.has("-u", "--update") and not tracked:
        return False
    everything = not options.operands and options.has("-A", "--all", "-u", "--update")
    return everything or selects(git, options.operands, path, tree)


def unstages(git: Git, path: str, tree: str) -> bool:
    operands = [operand for operand in git.options.operands if operand != "HEAD"]
    if git.verb == "reset" and not git.options.has("--soft"):
        return not operands or selects(git, operands, path, tree)
    leaves_index = git.options.has("--staged", "-S") if git.verb == "restore" else git.options.has("--cached")
    return git.verb in ("restore", "rm") and leaves_index and selects(git, operands, path, tree)


@dataclass(frozen=True)
class Commit:
    state: Session
    call: CallStarted
    index: int
    git: Git
    tree: str

    @property
    def step(self) -> Step:
        return self.call.steps[self.index]

    @property
    def seen(self) -> TreeSeen | None:
        return self.state.trees.get(self.tree)

    @property
    def subject(self) -> str:
        return (self.git.options.values("-m", "--message") or [self.step.fed])[0]

    def is_tracked(self, path: str) -> bool:
        file, change = self.state.files.get(path), self.state.edits.changes.get(path)
        if self.seen is None:
            return not (change and change.created)
        is_new = file is not None and file.digest == ABSENT and path not in self.seen.modified + self.seen.staged
        return path not in self.seen.untracked and not is_new

    def takes(self, path: str) -> bool:
        """Whether a change that the file has in the work tree goes into this commit."""
        if self.git.options.operands and not self.git.options.has("-i", "--include"):
            return selects(self.git, self.git.options.operands, path, self.tree)
        tracked, staged = self.is_tracked(path), self.seen is not None and path in self.seen.staged
        for index, git in git_steps(self.call):
            if index < self.index and tree_at(self.state, git.cwd) == self.tree:
                staged = not unstages(git, path, self.tree) and (staged or adds(git, path, self.tree, tracked))
        return staged or (tracked and self.git.options.has("-a", "--all"))


def commits_in(state: Session, call: CallStarted) -> list[Commit]:
    found = (
        (index, git) for index, git in git_steps(call) if git.verb == "commit" and not git.options.has("--dry-run")
    )
    return [Commit(state, call, index, git, tree_at(state, git.cwd)) for index, git in found]


def skips_hooks(git: Git, step: Step) -> bool:
    if git.verb not in ("commit", "push", "merge", "rebase", "am"):
        return False
    by_option = git.options.has("--no-verify") or (git.verb == "commit" and git.options.has("-n"))
    by_setting = any(setting.lower().startswith("core.hookspath=") for setting in git.settings)
    return by_option or by_setting or not {"HUSKY", "LEFTHOOK"}.isdisjoint(step.variables)

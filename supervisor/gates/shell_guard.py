"""No loss that nothing can undo, no secret staged and no git hook skipped, without the user's word."""

import posixpath
import re
from collections.abc import Iterator

from supervisor.events import UNRESOLVED, CallStarted, Step, TreeSeen
from supervisor.evidence.staging import git_steps, selects, skips_hooks, stages, tree_at, unstages
from supervisor.gates.base import Finding, Gate, Needs, Violation
from supervisor.gates.shared.phrases import name_paths
from supervisor.policy.models import Policy
from supervisor.runners.file_kinds import is_secret
from supervisor.shell.effects import effects_of_rm
from supervisor.shell.git import GitCommand
from supervisor.state.session import Session
from supervisor.text.operands import operand_path
from supervisor.text.paths import inside

_TEMP_FOLDERS = (
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "/var/folders",
    "/private/var/folders",
    "/dev/shm",
)
_CACHES_IN_HOME = (".cache", "Library/Caches")
# An operand such as `$BUILD/` or `$BUILD/*`, which is the root folder if the variable is empty.
_ROOT_IF_UNSET = re.compile(rf"{UNRESOLVED}\$(?P<variable>\w+)/\*?")


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    reasons: list[str] = []
    for step in call.steps:
        if step.effect != "looks":
            reasons += _deletions(state, step)

    steps = git_steps(call)
    for step_index, git in steps:
        earlier = [other.git for other in steps if other.step_index < step_index]
        later = [other.git for other in steps if other.step_index > step_index]
        reasons += _lost_history(git)
        if tree_seen := state.trees.get(tree_at(state, git.cwd)):
            reasons += _lost_work(state, git, tree_seen, earlier)
            reasons += _staged_secrets(state, git, tree_seen, later)
        if skips_hooks(git, call.steps[step_index]):
            problem = f"This `git {git.verb}` skips the repository's hooks."
            reasons.append(f"{problem} Let them run, and mend what they find.")

    for reason in dict.fromkeys(reasons):
        yield Violation(reason)


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    risky_commands = [step.git for step in git_steps(call) if _depends_on_tree(step.git)]
    if not risky_commands:
        return None
    paths: list[str] = []
    for git in risky_commands:
        paths += git.paths(git.options.operands) or ()
    return Needs(trees=tuple(git.cwd or "" for git in risky_commands), paths=tuple(paths))


def _depends_on_tree(git: GitCommand) -> bool:
    """Whether it takes the state of the work tree to tell if a git command does harm."""
    if git.verb in ("add", "stage"):
        return any(_may_hold_secret(operand) for operand in git.options.operands or ["."])
    return _overwrites_all(git) or _cleans(git) or bool(git.restored)


def _may_hold_secret(pathspec: str) -> bool:
    """Whether a pathspec may stage a secret. Files of code, named one by one, are none."""
    name = posixpath.basename(pathspec)
    may_be_folder = "." not in name.strip(".")
    return may_be_folder or "*" in name or is_secret(name)


# Recursive deletion


def _deletions(state: Session, step: Step) -> Iterator[str]:
    """Say what a step deletes that is not ours to lose."""
    if step.runs == "never" or step.argv[0] in ("trash", "git"):
        return
    paths = [write.path for write in step.writes if write.how == "delete" and write.recursive]
    # A step's writes leave out the operands that only the running shell knows in full.
    for operand in _recursive_rm_operands(step):
        known_start, unresolved, _ = operand.partition(UNRESOLVED)
        if match := _ROOT_IF_UNSET.fullmatch(operand):
            variable = match["variable"]
            yield f"If ${variable} is empty, this deletes from /. Write `${{{variable}:?}}` instead."
        elif unresolved and known_start:
            path = operand_path(f"{known_start}…", step.cwd)
            if path:
                paths.append(path)
    lost = [path for path in paths if not _is_expendable(state, path)]
    if lost:
        yield f"This deletes {name_paths(state, lost)} for good. Move it to a temp folder or the trash instead."


def _recursive_rm_operands(step: Step) -> list[str]:
    if step.argv[0] != "rm":
        return []
    removal = effects_of_rm(list(step.argv[1:]))
    if not removal.recursive:
        return []
    return [write.operand for write in removal.writes]


def _is_expendable(state: Session, path: str) -> bool:
    """Whether a path is a part of the project, of a cache or of a temp folder. The whole project is not expendable."""
    home = state.context.home
    project = state.context.project
    # To delete `folder/*` is as bad as to delete the folder.
    emptied = path
    if not path.endswith("/**/*"):
        emptied = path.removesuffix("/*")
    if inside(project, emptied) or inside(home, emptied) or emptied == f"{project}/.git":
        return False
    if inside(path, project) and not inside(home, project):
        return True
    if inside(path, home):
        return any(inside(path, posixpath.join(home, cache)) for cache in _CACHES_IN_HOME)
    return any(inside(path, folder) and emptied != folder for folder in _TEMP_FOLDERS)


# Git


def _lost_history(git: GitCommand) -> Iterator[str]:
    """Say how a git command may destroy stashes or pushed commits."""
    options = git.options
    if git.verb == "stash" and _subcommand(git) == "clear":
        yield "`git stash clear` drops every stash, the user's too. Drop only your own: `git stash drop <stash>`."
    if git.verb == "push" and not options.has("-n", "--dry-run"):
        has_forced_refspec = any(operand.startswith("+") for operand in options.operands)
        if has_forced_refspec or options.has("-f", "--force", "--mirror"):
            yield "A force push can wipe out commits that others have pushed. Use `--force-with-lease` instead."


def _lost_work(state: Session, git: GitCommand, seen: TreeSeen, earlier: list[GitCommand]) -> Iterator[str]:
    """Say which uncommitted work a git command throws away, unless an `earlier` one in its line has saved that."""
    if any(other.verb == "commit" for other in earlier):
        return
    stashes = [other for other in earlier if other.verb == "stash" and _subcommand(other) in (None, "push", "save")]
    if _cleans(git):
        if any(stash.options.has("-u", "--include-untracked", "-a") for stash in stashes):
            return
        pathspecs = git.options.operands or ["."]
        lost = [path for path in seen.untracked if selects(git, pathspecs, path, seen.tree)]
        safer_command = "git stash -u"
    else:
        if stashes:
            return
        lost = _overwritten_paths(git, seen)
        safer_command = "git stash"
    if lost:
        files = name_paths(state, lost)
        yield f"This `git {git.verb}` throws away uncommitted work in {files}. `{safer_command}` would keep it."


def _overwritten_paths(git: GitCommand, seen: TreeSeen) -> list[str]:
    """The tracked files whose uncommitted changes a git command overwrites."""
    at_risk = dict.fromkeys(seen.modified)
    if not _restores_from_index(git):
        at_risk.update(dict.fromkeys(seen.staged))
    if _overwrites_all(git):
        return list(at_risk)
    return [path for path in at_risk if selects(git, git.restored, path, seen.tree)]


def _staged_secrets(state: Session, git: GitCommand, seen: TreeSeen, later: list[GitCommand]) -> Iterator[str]:
    """Say which secret files a git command stages, unless a `later` one in its line unstages them."""
    if git.verb not in ("add", "stage"):
        return
    secrets = []
    for path in seen.untracked:
        is_staged = is_secret(path) and stages(git, path, seen.tree, tracked=False)
        if is_staged and not any(unstages(other, path, seen.tree) for other in later):
            secrets.append(path)
    if secrets:
        files = name_paths(state, secrets)
        yield f"This stages {files}, which may hold secrets. Name the files to add, or put it in .gitignore."


def _subcommand(git: GitCommand) -> str | None:
    return next(iter(git.options.operands), None)


def _restores_from_index(git: GitCommand) -> bool:
    """Whether a command, like `git restore a.py`, puts back what is staged, and so loses nothing that is."""
    names_only_files = bool(git.restored) and git.options.operands == git.restored
    return names_only_files and not git.options.has("-S", "--staged", "-s", "--source")


def _overwrites_all(git: GitCommand) -> bool:
    if git.verb in ("checkout", "switch"):
        return git.options.has("-f", "--force", "--discard-changes") and not git.options.after_dashes
    return git.verb == "reset" and git.options.has("--hard")


def _cleans(git: GitCommand) -> bool:
    """Whether a command deletes untracked files. With `-X` it deletes only ignored ones."""
    return git.verb == "clean" and git.options.has("-f", "--force") and not git.options.has("-X")


GATE = Gate(
    name="shell-guard",
    default="ask",
    rule="git",
    hears=(CallStarted,),
    judge=judge,
    needs=needs,
)

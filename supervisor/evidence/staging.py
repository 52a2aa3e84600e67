"""The git commands of a command line: where they run, and which files they name, stage and unstage."""

from functools import lru_cache
from typing import NamedTuple

from supervisor.events import CallStarted, Step
from supervisor.shell.git import GitCommand, git_of
from supervisor.state.session import Session
from supervisor.text.operands import operand_path
from supervisor.text.paths import inside, is_pattern, matches_glob

# Git's "magic" in a pathspec.
EXCLUDING_PREFIXES = (":!", ":^", ":(exclude)")
WHOLE_TREE = ":/"

_VERBS_WITH_HOOKS = ("commit", "push", "merge", "rebase", "am")


_place_of = lru_cache(maxsize=1024)(operand_path)  # Each pathspec of a line is held against each changed file.


class GitStep(NamedTuple):
    """One git command in a command line."""

    step_index: int
    git: GitCommand


def git_steps(call: CallStarted) -> list[GitStep]:
    """The git commands of a call that do more than look, and run in a folder that we know."""
    steps = []
    for index, step in enumerate(call.steps):
        if step.effect == "looks":
            continue
        git = git_of(step)
        if git and git.cwd:
            steps.append(GitStep(index, git))
    return steps


def tree_at(state: Session, folder: str | None) -> str:
    """The work tree that holds a folder, or "". It is the innermost that we know, as one may lie inside another."""
    known_trees = {state.context.project, *state.trees}
    known_trees.update(change.tree for change in state.edits.changes.values())
    holding = [tree for tree in known_trees if inside(folder or "", tree)]
    return max(holding, key=len, default="")


def without_excluding_prefix(pathspec: str) -> str:
    return pathspec.removeprefix(":(exclude)").lstrip(":!^")


def selects(git: GitCommand, pathspecs: list[str], path: str, tree: str) -> bool:
    """Whether some pathspecs name a file. One that only the running shell knows names none."""
    including = []
    excluding = []
    for pathspec in pathspecs:
        if pathspec.startswith(EXCLUDING_PREFIXES):
            excluding.append(without_excluding_prefix(pathspec))
        else:
            including.append(pathspec)
    if excluding and selects(git, excluding, path, tree):
        return False
    if excluding and not including:  # Git then takes all the rest.
        including = ["."]
    return any(_names_file(git, pathspec, path, tree) for pathspec in including)


def _names_file(git: GitCommand, pathspec: str, path: str, tree: str) -> bool:
    if pathspec == WHOLE_TREE:
        return inside(path, tree)
    place = _place_of(pathspec, git.cwd)
    if place is None:
        return False
    if inside(path, place):
        return True
    if not is_pattern(pathspec):
        return False
    patterns = [place]
    if "/" not in pathspec:
        patterns.append(pathspec)  # To git, `*.py` matches at any depth.
    return matches_glob(path, patterns, git.cwd or tree)


def stages(git: GitCommand, path: str, tree: str, *, tracked: bool) -> bool:
    """Whether a git command puts a file's change into the index."""
    options = git.options
    if git.verb in ("rm", "mv"):
        return selects(git, options.operands, path, tree)
    if git.verb not in ("add", "stage") or options.has("-n", "--dry-run", "-N", "--intent-to-add"):
        return False
    if options.has("-u", "--update") and not tracked:
        return False
    if not options.operands:
        return options.has("-A", "--all", "-u", "--update")
    return selects(git, options.operands, path, tree)


def unstages(git: GitCommand, path: str, tree: str) -> bool:
    """Whether a git command takes a file's change out of the index."""
    options = git.options
    pathspecs = [operand for operand in options.operands if operand != "HEAD"]
    if git.verb == "reset" and not options.has("--soft"):
        return not pathspecs or selects(git, pathspecs, path, tree)
    restores_index = git.verb == "restore" and options.has("--staged", "-S")
    removes_from_index = git.verb == "rm" and options.has("--cached")
    return (restores_index or removes_from_index) and selects(git, pathspecs, path, tree)


def skips_hooks(git: GitCommand, step: Step) -> bool:
    """Whether a git command goes around the repository's hooks: by an option, a setting or a variable."""
    if git.verb not in _VERBS_WITH_HOOKS:
        return False
    by_option = git.options.has("--no-verify") or (git.verb == "commit" and git.options.has("-n"))
    by_setting = any(setting.lower().startswith("core.hookspath=") for setting in git.settings)
    return by_option or by_setting or bool(step.hook_switch)

"""Which branch a step checks out, as far as its words tell."""

from collections.abc import Callable
from dataclasses import dataclass

from supervisor.events import UNRESOLVED, Step
from supervisor.shell.git import GitCommand, git_of
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options

PREVIOUS = "-"  # In place of a branch: the one that was checked out before.

_CHECKOUTS_OF_FORGES = (("gh", "pr", "checkout"), ("gh", "co"), ("glab", "mr", "checkout"))
_CREATING = names("-b -B -c -C --create --force-create --orphan")
_VALUED = _CREATING | names("--onto -s -X -x --exec --reason --depth -o --origin --branch --initial-branch")


@dataclass(frozen=True, slots=True)
class Switch:
    """What a step does to the branch of one work tree, if it ends well."""

    folder: str | None  # A folder of that tree. None where only the running shell knows.
    branch: str | None  # Empty for a detached HEAD. None where the words do not tell.
    makes_tree: bool = False  # The folder becomes a work tree of its own.
    only_from: str = ""  # It does nothing unless this branch is checked out.
    or_restores: str = ""  # The path that `git checkout NAME` restores instead, if NAME is no branch.


def switch_of(step: Step) -> Switch | None:
    """None where a step leaves every branch as it is."""
    if step.runs == "never" or step.effect == "looks":
        return None
    if any(step.argv[: len(words)] == words for words in _CHECKOUTS_OF_FORGES):
        return Switch(step.cwd, branch=None)
    git = git_of(step)
    if git is None or git.verb not in _READERS_BY_VERB or git.effect == "writes" or git.options.has("-h", "--help"):
        return None
    git.options = split_options(git.args, _VALUED)  # `git_of` knows too few of the options that take a value.
    return _READERS_BY_VERB[git.verb](git)


def names_its_own_repository(step: Step) -> bool:
    """Whether a git command is sent to a repository by other means than its folder."""
    return "GIT_DIR" in step.variables or (
        step.argv[0] == "git" and any(arg.startswith("--git-dir") for arg in step.argv)
    )


def _named(word: str) -> str | None:
    if word == "@{-1}":
        return PREVIOUS
    if UNRESOLVED in word or "@{" in word:
        return None
    return word


def _switch(git: GitCommand) -> Switch | None:
    options = git.options
    if created := options.last(*_CREATING):
        return Switch(git.cwd, _named(created))
    if options.has("--detach", "-d"):
        return Switch(git.cwd, branch="")
    if (
        not options.operands
        or options.operands[0] in ("HEAD", "@")
        or options.has("-p", "--patch", "--ours", "--theirs")
    ):
        return None
    name = options.operands[0]
    if options.has("-t", "--track"):  # `origin/topic` makes `topic`.
        return Switch(git.cwd, _named(name.partition("/")[2] or name))
    if git.verb == "checkout" and options.after_dashes is None:
        return Switch(git.cwd, _named(name), or_restores=operand_path(name, git.cwd) or "")
    return Switch(git.cwd, _named(name))


def _rename(git: GitCommand) -> Switch | None:
    if not git.options.has("-m", "-M", "--move"):
        return None
    match git.options.operands:
        case [new]:
            return Switch(git.cwd, _named(new))
        case [old, new]:
            return Switch(git.cwd, _named(new), only_from=old)
    return None


def _rebase(git: GitCommand) -> Switch | None:
    match git.options.operands:
        case [_, branch] if branch != "HEAD":
            return Switch(git.cwd, _named(branch))
    return None


def _stash(git: GitCommand) -> Switch | None:
    match git.options.operands:
        case ["branch", branch, *_]:
            return Switch(git.cwd, _named(branch))
    return None


def _symbolic_ref(git: GitCommand) -> Switch | None:
    match git.options.operands:
        case ["HEAD", ref]:
            return Switch(git.cwd, _named(ref.removeprefix("refs/heads/")))
    return None


def _worktree(git: GitCommand) -> Switch | None:
    match git.options.operands:
        case ["add", path, *start]:
            branch = git.options.last("-b", "-B") or next(iter(start), _last_name_in(path))
            if git.options.has("--detach", "-d"):
                branch = ""
            return Switch(operand_path(path, git.cwd), _named(branch), makes_tree=True)
    return None


def _clone(git: GitCommand) -> Switch | None:
    match git.options.operands:
        case [source]:
            return _new_repository(git, _last_name_in(source).removesuffix(".git"))
        case [*_, path]:
            return _new_repository(git, path)
    return None


def _init(git: GitCommand) -> Switch:
    return _new_repository(git, next(iter(git.options.operands), "."))


def _new_repository(git: GitCommand, path: str) -> Switch:
    name = git.options.last("-b", "--branch", "--initial-branch")
    return Switch(operand_path(path, git.cwd), _named(name) or None, makes_tree=True)


def _last_name_in(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


_READERS_BY_VERB: dict[str, Callable[[GitCommand], Switch | None]] = {
    "switch": _switch,
    "checkout": _switch,
    "branch": _rename,
    "rebase": _rebase,
    "stash": _stash,
    "symbolic-ref": _symbolic_ref,
    "worktree": _worktree,
    "clone": _clone,
    "init": _init,
}

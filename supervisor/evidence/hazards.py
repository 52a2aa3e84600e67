"""The steps of a call that may destroy or stage work, and where an observer must look to tell if they do."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from supervisor.events import CallStarted, Exposure, Harm, Step, Sweep
from supervisor.evidence.places import Ground, ground_of
from supervisor.evidence.staging import EXCLUDING_PREFIXES, WHOLE_TREE, GitStep, git_steps
from supervisor.runners.file_kinds import is_secret
from supervisor.runners.rebuilt import is_rebuilt
from supervisor.shell.git import GitCommand
from supervisor.shell.sweeps import REMOVERS
from supervisor.state.session import Session
from supervisor.text.options import split_options

_UNCOMMITTED: tuple[Exposure, ...] = ("modified", "staged")
# What is only staged outlives its file, in the index.
_ON_DISK_ALONE: tuple[Exposure, ...] = ("modified", "untracked", "ignored", "unversioned", "unpushed")
_KEEPS_WHAT_IS_THERE = ("-n", "--no-clobber", "-i", "--interactive", "-b", "--backup", "--ignore-existing")
TOP_STASH = "stash@{0}"


class Hazard(NamedTuple):
    """What one step would take. A call has at most one for each step and harm."""

    step: int
    harm: Harm
    sweep: Sweep  # Which files. With no roots, all in the work tree.
    exposures: tuple[Exposure, ...]  # Which of those it takes, by how git keeps them.
    git_folder: str = ""  # Where git runs, if it is git's doing. Then no other repository is touched.
    enters_new_folders: bool = True  # `git clean` without `-d` does not.
    stash: str = ""
    may_be_a_branch: bool = False  # As in `git checkout main`, where only the disk tells.

    @property
    def place(self) -> str:
        """Where the look is taken."""
        return self.git_folder or posixpath.dirname(self.sweep.roots[0])

    @property
    def is_blanket(self) -> bool:
        """Whether git is to take all that it finds, so that the agent may not know what that is."""
        return bool(self.git_folder) and self.sweep.roots in ((), (self.git_folder,)) and not self.sweep.picked


def hazards_of(state: Session, call: CallStarted) -> list[Hazard]:
    """Those that are worth a look. Temp folders, caches and build output are not."""
    if call.action == "edit" and "write" in call.tool.lower():
        return list(_replaced_secrets(state, call, step_index=0, paths=list(call.paths)))
    hazards: list[Hazard] = []
    for index, step in enumerate(call.steps):
        if step.runs == "never" or step.argv[0] == "git" or not (step.writes or step.sweep):
            continue
        hazards += _deletion(state, step, index)
        if not split_options(step.argv[1:]).has(*_KEEPS_WHAT_IS_THERE) or step.argv[0] not in ("cp", "mv", "rsync"):
            replaced = [write.path for write in step.writes if write.how == "replace"]
            hazards += _replaced_secrets(state, call, index, replaced)
    steps = git_steps(call)
    for number, git_step in enumerate(steps):
        hazards += _by_git(git_step, earlier=[other.git for other in steps[:number]])
    return hazards


def stash_action(git: GitCommand) -> str:
    """What a `git stash` does, such as "push" or "pop". Empty for another command."""
    if git.verb != "stash":
        return ""
    operands = git.options.operands
    if not operands or operands == git.options.after_dashes or operands[0] == "save":
        return "push"
    return operands[0]


def stashed_exposures(push: GitCommand) -> tuple[Exposure, ...]:
    """Which files a `git stash` puts aside."""
    if push.options.has("-a", "--all"):
        return (*_UNCOMMITTED, "untracked", "ignored")
    if push.options.has("-u", "--include-untracked"):
        return (*_UNCOMMITTED, "untracked")
    if push.options.has("-S", "--staged"):
        return ("staged",)
    return _UNCOMMITTED


def emptied_folders(step: Step) -> list[str]:
    """The places in which a step deletes all that there is."""
    sweep = step.sweep
    if sweep:
        if sweep.picked or sweep.spared or sweep.original or sweep.only_untracked or sweep.depth is not None:
            return []
        return list(sweep.roots)
    if step.argv[0] not in REMOVERS:
        return []
    return [write.path for write in step.writes if write.how == "delete" and write.recursive]


def _deletion(state: Session, step: Step, index: int) -> Iterator[Hazard]:
    sweep = step.sweep
    is_recursive = True
    if sweep is None and step.argv[0] in REMOVERS:
        deleted = [write for write in step.writes if write.how == "delete"]
        is_recursive = any(write.recursive for write in deleted)
        sweep = Sweep(roots=tuple(write.path for write in deleted), depth=None if is_recursive else 0)
    if sweep is None or (sweep.picked and all(is_rebuilt(posixpath.basename(name)) for name in sweep.picked)):
        return

    worth_a_look = {Ground.PROJECT, Ground.HOME}
    if not emptied_folders(step):  # To empty a vital folder is put to the user whatever it holds.
        worth_a_look.add(Ground.VITAL)
    if is_recursive:
        worth_a_look.add(Ground.SYSTEM)
    roots = tuple(root for root in sweep.roots if ground_of(state, root) in worth_a_look)
    exposures = _ON_DISK_ALONE
    if sweep.only_untracked:
        exposures = ("untracked",) if sweep.spares_ignored else ("untracked", "ignored")
    if roots:
        yield Hazard(index, "delete", sweep.model_copy(update={"roots": roots}), exposures)


def _replaced_secrets(state: Session, call: CallStarted, step_index: int, paths: list[str]) -> Iterator[Hazard]:
    """An agent that has read a file can keep what matters in it. A secret is mostly the one file that it has not."""
    secrets = [path for path in paths if is_secret(path) and ground_of(state, path) is not Ground.THROWAWAY]
    unread = tuple(path for path in secrets if not _has_read(state, call.agent, path))
    if unread:
        yield Hazard(step_index, "replace", Sweep(roots=unread, depth=0), _ON_DISK_ALONE)


def _has_read(state: Session, agent: str, path: str) -> bool:
    knowledge = state.reads.of(agent, path)
    return knowledge is not None and not knowledge.unread()


def _by_git(git_step: GitStep, earlier: list[GitCommand]) -> Iterator[Hazard]:
    index, git = git_step
    options = git.options
    folder = git.cwd or ""
    if _overwrites_all(git):
        exposures = _UNCOMMITTED
        if any(other.verb in ("add", "stage") for other in earlier):
            exposures += ("untracked",)
        yield Hazard(index, "discard", Sweep(roots=()), exposures, folder)
        actions = [stash_action(other) for other in earlier]
        if actions.count("pop") > actions.count("push"):
            yield Hazard(index, "drop", Sweep(roots=()), ("stashed",), folder, stash=TOP_STASH)
    elif git.restored:
        exposures = ("modified",) if _restores_from_index(git) else _UNCOMMITTED
        hazard = Hazard(index, "discard", Sweep(roots=()), exposures, folder, may_be_a_branch=_may_name_a_branch(git))
        yield from _with_pathspecs(hazard, git, git.restored)
    elif git.verb == "rm" and options.has("-f", "--force") and not options.has("--cached", "-n", "--dry-run"):
        yield from _with_pathspecs(Hazard(index, "delete", Sweep(roots=()), _UNCOMMITTED, folder), git)
    elif git.verb == "clean" and options.has("-f", "--force"):
        yield from _cleaning(index, git)
    elif git.verb == "worktree" and options.operands[:1] == ["remove"] and options.has("-f", "--force"):
        if worktrees := git.paths(options.operands[1:]):
            yield Hazard(index, "delete", Sweep(roots=tuple(worktrees)), (*_UNCOMMITTED, "untracked"))
    elif stash_action(git) == "drop":
        yield from _dropping(index, git, earlier)
    else:
        yield from _staging(index, git)


def _cleaning(index: int, git: GitCommand) -> Iterator[Hazard]:
    options = git.options
    exposures: tuple[Exposure, ...] = ("untracked",)
    if options.has("-X"):
        exposures = ("ignored",)
    elif options.has("-x"):
        exposures = ("untracked", "ignored")
    if len(options.values("-f", "--force")) > 1:  # Only then does it delete the repositories inside.
        exposures += ("unpushed",)
    spared = tuple(posixpath.basename(pattern.rstrip("/")) for pattern in options.values("-e", "--exclude"))
    hazard = Hazard(index, "delete", Sweep(roots=(), spared=spared), exposures, git.cwd or "")
    hazard = hazard._replace(enters_new_folders=options.has("-d") or bool(options.operands))
    return _with_pathspecs(hazard, git, options.operands or ["."])


def _dropping(index: int, git: GitCommand, earlier: list[GitCommand]) -> Iterator[Hazard]:
    stash = next(iter(git.options.operands[1:]), TOP_STASH)
    if stash.isdecimal():
        stash = f"stash@{{{stash}}}"
    last = next((other for other in reversed(earlier) if other.verb == "stash"), None)
    if last and stash_action(last) in ("apply", "pop", "branch"):
        return
    if last and stash_action(last) == "push" and stash == TOP_STASH:  # The two together are a reset.
        hazard = Hazard(index, "discard", Sweep(roots=()), stashed_exposures(last), git.cwd or "")
        yield from _with_pathspecs(hazard, last, last.options.after_dashes or [WHOLE_TREE])
    else:
        yield Hazard(index, "drop", Sweep(roots=()), ("stashed",), git.cwd or "", stash=stash)


def _staging(index: int, git: GitCommand) -> Iterator[Hazard]:
    options = git.options
    hazard = Hazard(index, "stage", Sweep(roots=()), ("modified",), git.cwd or "")
    if git.verb == "commit" and options.has("-a", "--all"):
        yield hazard
    if git.verb not in ("add", "stage") or options.has("-n", "--dry-run", "-N", "--intent-to-add", "-p", "--patch"):
        return
    if not options.has("-u", "--update"):
        hazard = hazard._replace(exposures=("modified", "untracked"))
    if options.has("-f", "--force"):
        hazard = hazard._replace(exposures=(*hazard.exposures, "ignored"))
    pathspecs = options.operands
    if not pathspecs and options.has("-A", "--all", "-u", "--update"):
        pathspecs = [WHOLE_TREE]
    if any(_may_name_more_than_meant(pathspec) for pathspec in pathspecs):
        yield from _with_pathspecs(hazard, git, pathspecs)


def _may_name_more_than_meant(pathspec: str) -> bool:
    """Files of code, named one by one, are what the agent means to stage."""
    name = posixpath.basename(pathspec)
    may_be_folder = "." not in name.strip(".")
    return may_be_folder or "*" in name or is_secret(name)


def _with_pathspecs(hazard: Hazard, git: GitCommand, pathspecs: list[str] | None = None) -> Iterator[Hazard]:
    """Narrow a hazard to some pathspecs, by default the command's operands. To git, a `*` matches slashes too."""
    if pathspecs is None:
        pathspecs = git.options.operands
    places: list[str] = []
    spared = list(hazard.sweep.spared)
    for pathspec in pathspecs:
        if pathspec.startswith(EXCLUDING_PREFIXES):
            spared += git.paths([pathspec.removeprefix(":(exclude)").lstrip(":!^")]) or ()
        else:
            places += git.paths([pathspec]) or ()
    if WHOLE_TREE in pathspecs:
        yield hazard._replace(sweep=Sweep(roots=(), spared=tuple(spared)))
    elif any("*" in place or "?" in place for place in places):
        yield hazard._replace(sweep=Sweep(roots=(), picked=tuple(places), spared=tuple(spared)))
    elif places:
        yield hazard._replace(sweep=Sweep(roots=tuple(places), spared=tuple(spared)))


def _may_name_a_branch(git: GitCommand) -> bool:
    """`main` and `v1.2` may. `cart.py` and `lib/` hardly do."""
    name = git.restored[0]
    return git.effect == "moves" and not name.endswith("/") and not posixpath.splitext(name)[1][1:].isalpha()


def _restores_from_index(git: GitCommand) -> bool:
    """Whether a command, like `git restore a.py`, puts back what is staged, and so loses nothing that is."""
    return git.options.operands == git.restored and not git.options.has("-S", "--staged", "-s", "--source")


def _overwrites_all(git: GitCommand) -> bool:
    if git.verb in ("checkout", "switch"):
        return git.options.has("-f", "--force", "--discard-changes") and not git.options.after_dashes
    return git.verb == "reset" and git.options.has("--hard")

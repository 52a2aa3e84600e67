"""What the git commands of a line may throw away or stage."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from supervisor.events import UNRESOLVED, CallStarted, Exposure, Harm, Step, Sweep
from supervisor.evidence.losses.hazard import UNCOMMITTED, WHOLE_WORK_TREE, Hazard
from supervisor.evidence.losses.stashes import (
    TOP_STASH,
    stash_action,
    stash_named_by,
    stashed_exposures,
    stashed_pathspecs,
)
from supervisor.evidence.staging import EXCLUDING_PREFIXES, WHOLE_TREE, git_steps, without_excluding_prefix
from supervisor.runners.file_kinds import is_secret
from supervisor.shell.git import GitCommand

_FORCE = ("-f", "--force")
_DRY_RUN = ("-n", "--dry-run")


class _GitUse(NamedTuple):
    """A git command at its point of the line."""

    step_index: int
    step: Step
    git: GitCommand
    earlier: list[GitCommand]

    def hazard(self, harm: Harm, exposures: tuple[Exposure, ...]) -> Hazard:
        """One that takes the whole work tree."""
        return Hazard(self.step_index, harm, WHOLE_WORK_TREE, exposures, git_folder=self.git.cwd or "")


def git_hazards_of(call: CallStarted) -> list[Hazard]:
    hazards: list[Hazard] = []
    earlier: list[GitCommand] = []
    for index, git in git_steps(call):
        if rule := _RULES.get(git.verb):
            hazards += rule(_GitUse(index, call.steps[index], git, list(earlier)))
        earlier.append(git)
    return hazards


def _reset(use: _GitUse) -> Iterator[Hazard]:
    if use.git.options.has("--hard"):
        yield from _discarding_all(use)


def _checkout(use: _GitUse) -> Iterator[Hazard]:
    """Also `switch` and `restore`."""
    git = use.git
    options = git.options
    if git.verb != "restore" and options.has(*_FORCE, "--discard-changes") and not options.after_dashes:
        yield from _discarding_all(use)
        return
    if not git.restored:
        return
    # Like `git restore a.py`, it may put back what is staged, and so lose nothing that is.
    is_from_index = options.operands == git.restored and not options.has("-S", "--staged", "-s", "--source")
    exposures = UNCOMMITTED
    if is_from_index:
        exposures = ("modified",)
    hazard = use.hazard("discard", exposures)
    if "xargs" in use.step.wrappers and UNRESOLVED in git.restored:  # Mostly behind `git diff --name-only`.
        yield hazard
        return
    # `main` and `v1.2` may be branches. `cart.py` and `lib/` hardly are.
    name = git.restored[0]
    looks_like_a_path = name.endswith("/") or posixpath.splitext(name)[1][1:].isalpha()
    hazard = hazard._replace(may_be_a_branch=git.effect == "moves" and not looks_like_a_path)
    yield from _narrowed(hazard, git, git.restored)


def _discarding_all(use: _GitUse) -> Iterator[Hazard]:
    """A `reset --hard`, or a forced change of branch."""
    hazard = use.hazard("discard", UNCOMMITTED)
    if any(other.verb in ("add", "stage") for other in use.earlier):  # It stages what our look finds untracked.
        hazard = hazard._replace(exposures=(*UNCOMMITTED, "untracked"))
    if use.git.options.has("--recurse-submodules"):
        hazard = hazard._replace(submodules="too")
    yield hazard
    actions = [stash_action(other) for other in use.earlier]
    if actions.count("pop") > actions.count("push"):  # What it discards is still in a stash when we look.
        yield use.hazard("drop", ("stashed",))._replace(stash=TOP_STASH)


def _show(use: _GitUse) -> Iterator[Hazard]:
    """`git show HEAD:cart.py > cart.py` is a checkout by other means."""
    if replaced := tuple(write.path for write in use.step.writes if write.how == "replace"):
        yield use.hazard("discard", ("modified",))._replace(sweep=Sweep(roots=replaced))


def _remove(use: _GitUse) -> Iterator[Hazard]:
    options = use.git.options
    if options.has(*_FORCE) and not options.has("--cached", *_DRY_RUN):
        yield from _narrowed(use.hazard("delete", UNCOMMITTED)._replace(submodules="too"), use.git, options.operands)


def _clean(use: _GitUse) -> Iterator[Hazard]:
    options = use.git.options
    if not options.has(*_FORCE):
        return
    exposures: tuple[Exposure, ...] = ("untracked",)
    if options.has("-X"):
        exposures = ("ignored",)
    elif options.has("-x"):
        exposures = ("untracked", "ignored")
    if len(options.values(*_FORCE)) > 1:  # Only then does it delete the repositories inside.
        exposures += ("unpushed",)
    spared = tuple(posixpath.basename(pattern.rstrip("/")) for pattern in options.values("-e", "--exclude"))
    hazard = use.hazard("delete", exposures)._replace(
        sweep=Sweep(roots=(), spared=spared), enters_new_folders=options.has("-d") or bool(options.operands)
    )
    yield from _narrowed(hazard, use.git, options.operands or ["."])


def _worktree(use: _GitUse) -> Iterator[Hazard]:
    options = use.git.options
    is_forced_removal = options.operands[:1] == ["remove"] and options.has(*_FORCE)
    if is_forced_removal and (worktrees := use.git.paths(options.operands[1:])):
        yield Hazard(use.step_index, "delete", Sweep(roots=tuple(worktrees)), (*UNCOMMITTED, "untracked"))


def _submodule(use: _GitUse) -> Iterator[Hazard]:
    options = use.git.options
    action, *operands = options.operands or [""]
    hazard = use.hazard("discard", UNCOMMITTED)._replace(submodules="only")
    if action == "foreach" and ("--hard" in " ".join(operands) or options.has("--hard")):
        yield hazard
    elif action == "update" and options.has(*_FORCE):
        yield from _narrowed(hazard, use.git, operands or [WHOLE_TREE])
    elif action == "deinit" and options.has(*_FORCE):
        yield from _narrowed(hazard._replace(harm="delete"), use.git, operands or [WHOLE_TREE])


def _stash(use: _GitUse) -> Iterator[Hazard]:
    if stash_action(use.git) != "drop":
        return
    stash = stash_named_by(use.git)
    last = next((other for other in reversed(use.earlier) if other.verb == "stash"), None)
    if last and stash_action(last) == "apply" and stash_named_by(last) == stash:
        return
    if last and stash_action(last) == "push" and stash == TOP_STASH:  # The two together are a reset.
        hazard = use.hazard("discard", stashed_exposures(last))
        yield from _narrowed(hazard, last, stashed_pathspecs(last) or [WHOLE_TREE])
    else:
        yield use.hazard("drop", ("stashed",))._replace(stash=stash)


def _commit(use: _GitUse) -> Iterator[Hazard]:
    if use.git.options.has("-a", "--all"):
        yield use.hazard("stage", ("modified",))


def _add(use: _GitUse) -> Iterator[Hazard]:
    options = use.git.options
    if options.has(*_DRY_RUN, "-N", "--intent-to-add", "-p", "--patch"):
        return
    exposures: tuple[Exposure, ...] = ("modified",)
    if not options.has("-u", "--update"):
        exposures += ("untracked",)
    if options.has(*_FORCE):
        exposures += ("ignored",)
    pathspecs = options.operands
    if not pathspecs and options.has("-A", "--all", "-u", "--update"):
        pathspecs = [WHOLE_TREE]
    if any(_may_name_more_than_meant(pathspec) for pathspec in pathspecs):
        yield from _narrowed(use.hazard("stage", exposures), use.git, pathspecs)


def _may_name_more_than_meant(pathspec: str) -> bool:
    """Files of code, named one by one, are what the agent means to stage."""
    name = posixpath.basename(pathspec)
    may_be_folder = "." not in name.strip(".")
    return may_be_folder or "*" in name or is_secret(name)


def _narrowed(hazard: Hazard, git: GitCommand, pathspecs: list[str]) -> Iterator[Hazard]:
    """Keep a hazard to some pathspecs, if any of them is known. To git, a `*` matches slashes too."""
    places: list[str] = []
    spared = list(hazard.sweep.spared)
    for pathspec in pathspecs:
        if pathspec.startswith(EXCLUDING_PREFIXES):
            spared += git.paths([without_excluding_prefix(pathspec)]) or ()
        else:
            places += git.paths([pathspec]) or ()
    if pathspecs and all(pathspec.startswith(EXCLUDING_PREFIXES) for pathspec in pathspecs):
        places = [hazard.git_folder]  # Git then takes all the rest.
    if WHOLE_TREE in pathspecs:
        yield hazard._replace(sweep=Sweep(roots=(), spared=tuple(spared)))
    elif any("*" in place or "?" in place for place in places):
        yield hazard._replace(sweep=Sweep(roots=(), picked=tuple(places), spared=tuple(spared)))
    elif places:
        yield hazard._replace(sweep=Sweep(roots=tuple(places), spared=tuple(spared)))


_RULES: dict[str, Callable[[_GitUse], Iterator[Hazard]]] = {
    **dict.fromkeys(("checkout", "switch", "restore"), _checkout),
    **dict.fromkeys(("add", "stage"), _add),
    "reset": _reset,
    "show": _show,
    "rm": _remove,
    "clean": _clean,
    "worktree": _worktree,
    "submodule": _submodule,
    "stash": _stash,
    "commit": _commit,
}

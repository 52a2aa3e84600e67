"""No loss that nothing can undo, no secret staged and no git hook skipped, without the user's word."""

import posixpath
import re
from collections.abc import Iterator

from supervisor.events import UNRESOLVED, CallStarted, Step
from supervisor.evidence.commits import adds, git_steps, selects, skips_hooks, tree_at, unstages
from supervisor.gates.base import Finding, Gate, Needs, Violation
from supervisor.policy.models import Policy
from supervisor.shell.effects import remove
from supervisor.shell.git import Git
from supervisor.shell.surroundings import located
from supervisor.state.session import Session
from supervisor.text.file_kinds import is_secret
from supervisor.text.paths import inside
from supervisor.text.wording import listed

TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders", "/dev/shm")
CACHES = (".cache", "Library/Caches")
ROOT_IF_UNSET = re.compile(rf"{UNRESOLVED}\$(\w+)/\*?")


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    reasons = [reason for step in call.steps if step.effect != "looks" for reason in deletions(state, step)]
    steps = git_steps(call)
    for place, (index, git) in enumerate(steps):
        earlier, later = [git for _, git in steps[:place]], [git for _, git in steps[place + 1 :]]
        reasons += [*losses(state, git, earlier), *staged_secrets(state, git, later)]
        if skips_hooks(git, call.steps[index]):
            reasons.append(
                f"This `git {git.verb}` skips the repository's hooks. Let them run, and mend what they find."
            )
    yield from map(Violation, dict.fromkeys(reasons))


def deletions(state: Session, step: Step) -> Iterator[str]:
    if step.runs == "never" or step.argv[0] in ("trash", "git"):
        return
    paths = [write.path for write in step.writes if write.how == "delete" and write.recursive]
    does = remove(list(step.argv[1:])) if step.argv[0] == "rm" else None
    for operand, _ in does.writes if does and does.recursive else ():
        known, unresolved, _ = operand.partition(UNRESOLVED)
        if variable := ROOT_IF_UNSET.fullmatch(operand):
            yield f"If ${variable[1]} is empty, this deletes from /. Write `${{{variable[1]}:?}}` instead."
        elif unresolved and known and (path := located(f"{known}…", step.cwd)):
            paths.append(path)
    if beyond := [state.short(path) for path in paths if not is_expendable(state, path)]:
        yield f"This deletes {listed(beyond)} for good. Move it to a temp folder or the trash instead."


def is_expendable(state: Session, path: str) -> bool:
    home, project = state.context.home, state.context.project
    whole = path.removesuffix("/*") if not path.endswith("/**/*") else path
    if inside(project, whole) or inside(home, whole) or whole == f"{project}/.git":
        return False
    if inside(path, project) and not inside(home, project):
        return True
    if inside(path, home):
        return any(inside(path, posixpath.join(home, cache)) for cache in CACHES)
    return any(inside(path, folder) and whole != folder for folder in TEMPORARY)


def overwrites_all(git: Git) -> bool:
    forced = git.verb in ("checkout", "switch") and git.options.has("-f", "--force", "--discard-changes")
    return (forced and not git.options.after_dashes) or (git.verb == "reset" and git.options.has("--hard"))


def cleans(git: Git) -> bool:
    return git.verb == "clean" and git.options.has("-f", "--force") and not git.options.has("-X")


def losses(state: Session, git: Git, earlier: list[Git]) -> Iterator[str]:
    options, tree = git.options, tree_at(state, git.cwd)
    if git.verb == "stash" and options.operands[:1] == ["clear"]:
        yield "`git stash clear` drops every stash, the user's too. Drop only your own: `git stash drop <stash>`."
    forced = options.has("-f", "--force", "--mirror") or any(operand.startswith("+") for operand in options.operands)
    if git.verb == "push" and forced and not options.has("-n", "--dry-run"):
        yield "A force push can wipe out commits that others have pushed. Use `--force-with-lease` instead."
    if (seen := state.trees.get(tree)) is None:
        return
    stashes = [
        each for each in earlier if each.verb == "stash" and each.options.operands[:1] in ([], ["push"], ["save"])
    ]
    commits = any(each.verb == "commit" for each in earlier)
    lost: list[str] = []
    if cleans(git) and not (commits or any(each.options.has("-u", "--include-untracked", "-a") for each in stashes)):
        lost = [path for path in seen.untracked if selects(git, options.operands or ["."], path, tree)]
    elif not (stashes or commits):
        from_index = options.operands == git.restored and not options.has("-S", "--staged", "-s", "--source")
        changed = dict.fromkeys(seen.modified + (() if from_index and git.restored else seen.staged))
        lost = [path for path in changed if overwrites_all(git) or selects(git, git.restored, path, tree)]
    if lost:
        names, keep = listed(map(state.short, lost)), "git stash -u" if cleans(git) else "git stash"
        yield f"This `git {git.verb}` throws away uncommitted work in {names}. `{keep}` would keep it."


def staged_secrets(state: Session, git: Git, later: list[Git]) -> Iterator[str]:
    tree = tree_at(state, git.cwd)
    if git.verb in ("add", "stage") and (seen := state.trees.get(tree)):
        secrets = [path for path in seen.untracked if is_secret(path) and adds(git, path, tree, tracked=False)]
        if kept := [path for path in secrets if not any(unstages(each, path, tree) for each in later)]:
            names = listed(map(state.short, kept))
            yield f"This stages {names}, which may hold secrets. Name the files to add, or put it in .gitignore."


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    def asks_git(git: Git) -> bool:
        if git.verb in ("add", "stage"):  # Files of code, named one by one, are no secrets.
            names = (posixpath.basename(operand) for operand in git.options.operands or ["."])
            return any("." not in name.strip(".") or "*" in name or is_secret(name) for name in names)
        return overwrites_all(git) or cleans(git) or bool(git.restored)

    risky = [git for _, git in git_steps(call) if asks_git(git)]
    paths = tuple(path for git in risky for path in git.paths(git.options.operands) or ())
    return Needs(trees=tuple(git.cwd or "" for git in risky), paths=paths) if risky else None


GATE = Gate("shell-guard", "ask", "git", (CallStarted,), judge, needs)

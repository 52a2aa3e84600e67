"""No loss of the only copy of anything, no secret staged and no git hook skipped, without the user's word.

`evidence/losses/` says how it finds out which files would be lost. What no look at files can judge, such as a force
push or the wiping of a database, is judged by the command alone.
"""

import posixpath
import re
from collections.abc import Iterator

from supervisor import __version__
from supervisor.events import UNRESOLVED, CallStarted, Step, Unsaved, UnsavedSeen
from supervisor.evidence.losses.hazard import Hazard
from supervisor.evidence.losses.hazards import emptied_folders, hazards_of
from supervisor.evidence.losses.only_copies import only_copies
from supervisor.evidence.losses.places import Ground, ground_of
from supervisor.evidence.losses.stashes import stash_action
from supervisor.evidence.staging import git_steps, skips_hooks, unstages
from supervisor.gates.base import Finding, Gate, Needs, Recording, Violation
from supervisor.gates.shared.blindness import name_obstacle
from supervisor.gates.shared.losses import MOVE_IT, describe_loss, quote_step
from supervisor.gates.shared.phrases import name_paths
from supervisor.policy.models import Policy
from supervisor.runners.file_kinds import is_secret
from supervisor.shell.effects import effects_of_rm
from supervisor.shell.wipes import wiped_by
from supervisor.state.session import Session
from supervisor.text.operands import operand_path

_SESSION_ID_SHOWN = 8  # Characters.
# An operand such as `$BUILD/` or `$BUILD/*`, which is the root folder if the variable is empty.
_ROOT_IF_UNSET = re.compile(rf"{UNRESOLVED}\$(?P<variable>\w+)/\*?")
_DESTRUCTIVE_GIT_VERBS = frozenset({"reset", "checkout", "restore", "switch", "clean", "stash", "push", "worktree"})
# For a line that does not parse: `rm -rf`, `git reset --hard`, `git clean -fd`, `git push --force`.
_DESTRUCTIVE_WORDS = re.compile(
    r"\brm -\w{0,3}[rR]\w{0,3}|\bgit (?:reset --hard|clean -\w{1,5}|push (?:-f|--force)(?= |$))"
)


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    violations = [*by_text_alone(state, call)]
    for hazard in hazards_of(state, call):
        violations += _by_look(state, call, hazard)
    for violation in dict.fromkeys(violations):
        if not all(state.consents.has(GATE.name, subject) for subject in violation.subjects):
            yield violation


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    hazards = hazards_of(state, call)
    if not hazards:
        return None
    # To tell the session's own work from the user's, the scans of its earlier calls must be in.
    return Needs(edits=bool(state.calls.awaiting_scan), hazards=tuple(hazards))


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    unseen = [hazard for hazard in hazards_of(state, call) if _seen_for(state, hazard) is None]
    return bool(unseen) and not any(judge(policy, state, call))


def when_faulty(call: CallStarted) -> Violation | None:
    """If `judge` raises, a command that looks at all destructive is still put to the user."""
    for step in call.steps:
        deletes = step.sweep or any(write.how == "delete" for write in step.writes)
        may_discard = step.argv[0] == "git" and not _DESTRUCTIVE_GIT_VERBS.isdisjoint(step.argv)
        if step.effect != "looks" and (deletes or may_discard):
            return Violation(
                f"We could not check what {quote_step(call, step)} would destroy, through a fault of ours."
            )
    return None


def _question(reason: str, *, about: str) -> Violation:
    """Once the user has allowed a call, its `about` is not asked again."""
    return Violation(reason, subjects=(about,))


# What the command alone tells


def by_text_alone(state: Session, call: CallStarted) -> Iterator[Violation]:
    for step in call.steps:
        if step.effect == "looks" or step.runs == "never":
            continue
        if step.argv == (UNRESOLVED,) and (destructive := _DESTRUCTIVE_WORDS.search(call.command)):
            reason = f"We could not read this line, so we cannot tell what its `{destructive[0]}` would destroy."
            yield _question(reason, about=call.command)
        if wiped := wiped_by(step, call):
            reason = f"{quote_step(call, step)} wipes {wiped}, which git cannot bring back."
            # A variable may name another database, and only the line has its value.
            command = call.command if step.variables else " ".join(step.argv)
            yield _question(reason, about=f"{command} in {step.cwd}")
        if step.sweep or step.writes or step.argv[0] == "rm":
            yield from _vast_deletions(state, step)

    for index, git in git_steps(call):
        options = git.options
        if stash_action(git) == "clear":
            reason = (
                "`git stash clear` drops every stash, the user's too. Drop only your own: `git stash drop <stash>`."
            )
            yield _question(reason, about=f"clear the stashes of {git.cwd}")
        if git.verb == "push" and not options.has("-n", "--dry-run"):
            has_forced_refspec = any(operand.startswith("+") for operand in options.operands)
            if has_forced_refspec or options.has("-f", "--force", "--mirror"):
                reason = "A force push can wipe out commits that others have pushed. Use `--force-with-lease` instead."
                yield _question(reason, about=f"{' '.join(call.steps[index].argv)} in {git.cwd}")
        if skips_hooks(git, call.steps[index]):
            reason = f"This `git {git.verb}` skips the repository's hooks. Let them run, and mend what they find."
            yield _question(reason, about=f"skip the hooks of git {git.verb} in {git.cwd}")


def _vast_deletions(state: Session, step: Step) -> Iterator[Violation]:
    """The deletions that are too wide to look through, or whose folder only the running shell knows."""
    vast = [path for path in emptied_folders(step) if ground_of(state, path) is Ground.VITAL]
    if vast:
        yield _question(f"This deletes {_name_folders(state, vast)} for good. {MOVE_IT}", about=f"delete {vast}")
    if step.argv[0] != "rm" or step.sweep:
        return
    removal = effects_of_rm(list(step.argv[1:]))
    for operand in (write.operand for write in removal.writes if removal.recursive):
        known_start, unresolved, _ = operand.partition(UNRESOLVED)
        path = operand_path(f"{known_start}…", step.cwd)
        if match := _ROOT_IF_UNSET.fullmatch(operand):
            reason = (
                f"If ${match['variable']} is empty, this deletes from /. Write `${{{match['variable']}:?}}` instead."
            )
            yield _question(reason, about=f"delete {operand}")
        elif unresolved and known_start and path and ground_of(state, path) in (Ground.HOME, Ground.SYSTEM):
            folder = state.short(posixpath.dirname(path))
            reason = f"This deletes something in {folder} for good, and we cannot tell what. {MOVE_IT}"
            yield _question(reason, about=f"delete {operand}")


def _name_folders(state: Session, paths: list[str]) -> str:
    folders = [path.removesuffix("/*") or "/" for path in paths]
    if state.context.project in folders:
        return "the whole project"
    return f"all of {name_paths(state, folders)}"


# What a look tells


def _seen_for(state: Session, hazard: Hazard) -> UnsavedSeen | None:
    return state.looks.present.unsaved.get((hazard.step, hazard.harm))


def _by_look(state: Session, call: CallStarted, hazard: Hazard) -> Iterator[Violation]:
    seen = _seen_for(state, hazard)
    emptied = []
    if hazard.harm == "delete" and not hazard.git_folder:
        emptied = emptied_folders(call.steps[hazard.step])
    is_outside = any(ground_of(state, path) in (Ground.HOME, Ground.SYSTEM) for path in emptied)

    could_look = state.last_origin == "live" and state.context.by == __version__
    if seen is None and could_look:
        yield from _unchecked(state, call, hazard)
    elif seen and hazard.harm == "stage":
        yield from _unfit_to_stage(state, call, hazard, seen)
    elif seen and (lost := _not_yet_allowed(state, only_copies(state, call, hazard, seen.files))):
        reason = describe_loss(state, call, hazard, lost, unlisted=seen.unlisted)
        yield Violation(reason, subjects=tuple(_subject(file) for file in lost))
    elif is_outside and (seen is None or (seen.missing and not seen.files and not _makes_anew(call, hazard))):
        # It is not there for us, but may be for the command: in a sandbox, under `sudo`, or after an earlier step.
        reason = f"This deletes a folder outside the project, and we cannot see what that holds. {MOVE_IT}"
        yield _question(reason, about=f"delete {emptied}")


def _makes_anew(call: CallStarted, hazard: Hazard) -> bool:
    """Whether a later step names the same place, as in `rm -rf ../copy && git clone . ../copy`."""
    later = call.steps[hazard.step + 1 :]
    named = {operand_path(arg, step.cwd) for step in later for arg in step.argv[1:]}
    return named.issuperset(hazard.sweep.roots)


def _unchecked(state: Session, call: CallStarted, hazard: Hazard) -> Iterator[Violation]:
    """What we could not look at may be the only copy. To stage loses nothing, so only a named secret counts."""
    if hazard.harm == "stage":
        if secrets := [path for path in hazard.sweep.roots if is_secret(path)]:
            yield _about_secrets(state, secrets)
        return
    if hazard.may_be_a_branch:
        return
    action = "this"
    if call.steps:
        action = quote_step(call, call.steps[hazard.step])
    reason = f"We could not check whether {action} destroys the only copy of something"
    if failure := state.looks.present.failures.get("unsaved"):
        reason = f"{reason}, as {name_obstacle(state, failure)}"
    yield _question(f"{reason}.", about=f"{action} in {hazard.place}, unchecked in turn {state.turn_started_at}")


def _subject(file: Unsaved) -> str:
    """Consent to lose a file holds for the content that it had."""
    return f"{file.path}@{file.digest}"


def _not_yet_allowed(state: Session, files: list[Unsaved]) -> list[Unsaved]:
    return [file for file in files if not state.consents.has(GATE.name, _subject(file))]


def _unfit_to_stage(state: Session, call: CallStarted, hazard: Hazard, seen: UnsavedSeen) -> Iterator[Violation]:
    later = [git for index, git in git_steps(call) if index > hazard.step]
    files = [file for file in seen.files if not any(unstages(git, file.path, "/") for git in later)]
    written = [write.path for step in call.steps[: hazard.step] for write in step.writes]
    may_ignore_them = "ignored" not in hazard.exposures and any(path.endswith("/.gitignore") for path in written)
    if not may_ignore_them and (secrets := [file.path for file in files if not file.session]):
        yield _about_secrets(state, secrets)
    if others := _not_yet_allowed(state, [file for file in files if file.session]):
        session = others[0].session[:_SESSION_ID_SHOWN]
        names = name_paths(state, (file.path for file in others))
        reason = f"This stages {names}, on which another session ({session}) is still at work. Name your own files."
        yield Violation(reason, subjects=tuple(_subject(file) for file in others))


def _about_secrets(state: Session, paths: list[str]) -> Violation:
    reason = f"This stages {name_paths(state, paths)}, which may hold secrets. Leave it out, and keep it in .gitignore."
    return Violation(reason, subjects=tuple(f"stage {path}" for path in paths))


GATE = Gate(
    name="shell-guard",
    default="ask",
    rule="git",
    hears=(CallStarted,),
    judge=judge,
    needs=needs,
    when_faulty=when_faulty,
    is_undecidable=is_undecidable,
)

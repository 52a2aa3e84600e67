"""What an observer's look at a hazard tells, and what to ask where that look has failed."""

from collections.abc import Iterator

from supervisor import __version__
from supervisor.events import CallStarted, Unsaved, UnsavedSeen
from supervisor.evidence.losses.hazard import Hazard
from supervisor.evidence.losses.hazards import emptied_folders
from supervisor.evidence.losses.only_copies import only_copies
from supervisor.evidence.losses.places import PlaceKind, kind_of_place
from supervisor.evidence.staging import git_steps, unstages
from supervisor.gates.base import Grounds, Violation
from supervisor.gates.shared.blindness import name_obstacle
from supervisor.gates.shared.let_off import exact_command
from supervisor.gates.shared.phrases import name_paths
from supervisor.gates.shell_guard.wording import GATE_NAME, MOVE_IT, describe_loss, question, quote_step
from supervisor.runners.file_kinds import is_secret
from supervisor.state.session import Session
from supervisor.text.operands import operand_path

_SESSION_ID_SHOWN = 8  # Characters.


def seen_for(state: Session, hazard: Hazard) -> UnsavedSeen | None:
    return state.looks.present.unsaved.get((hazard.step, hazard.harm))


def judge_hazard(state: Session, call: CallStarted, hazard: Hazard) -> Iterator[Violation]:
    seen = seen_for(state, hazard)
    # Only then does a missing look mean a failed one. An import, a replayed spool or an older version took none.
    could_look = state.last_origin == "live" and state.context.by == __version__
    if seen is None and could_look:
        yield from _unchecked(state, call, hazard)
    elif seen and hazard.harm == "stage":
        yield from _unfit_to_stage(state, call, hazard, seen)
    elif seen and (lost := _not_yet_allowed(state, only_copies(state, call, hazard, seen.files))):
        reason = describe_loss(state, call, hazard, lost, unlisted=seen.unlisted)
        grounds = Grounds()
        if not seen.unlisted and hazard.harm != "drop":
            grounds = _grounds(state, call, hazard, [file.path for file in lost])
        yield Violation(reason, subjects=tuple(_subject(file) for file in lost), grounds=grounds)
    elif hazard.harm == "delete" and not hazard.git_folder:
        yield from _unseen_outside(state, call, hazard, seen)


def _unseen_outside(state: Session, call: CallStarted, hazard: Hazard, seen: UnsavedSeen | None) -> Iterator[Violation]:
    """A folder that is not there for us may be for the command: in a sandbox, under `sudo` or after an earlier step."""
    emptied = emptied_folders(call.steps[hazard.step])
    if not any(kind_of_place(state, path) in (PlaceKind.HOME, PlaceKind.SYSTEM) for path in emptied):
        return
    if seen is None or (seen.missing and not seen.files and not _makes_anew(call, hazard)):
        reason = f"This deletes a folder outside the project, and we cannot see what that holds. {MOVE_IT}"
        yield question(reason, about=f"delete {emptied}")


def _makes_anew(call: CallStarted, hazard: Hazard) -> bool:
    """Whether a later step names the same place, as in `rm -rf ../copy && git clone . ../copy`."""
    later = call.steps[hazard.step + 1 :]
    named = {operand_path(arg, step.cwd) for step in later for arg in step.argv[1:]}
    return named.issuperset(hazard.sweep.roots)


def _unchecked(state: Session, call: CallStarted, hazard: Hazard) -> Iterator[Violation]:
    """What we could not look at may be the only copy. To stage loses nothing, so only a named secret counts."""
    if hazard.harm == "stage":
        if secrets := [path for path in hazard.sweep.roots if is_secret(path)]:
            yield _about_secrets(state, call, hazard, secrets)
        return
    if hazard.may_be_a_branch:
        return
    action = "this"
    if call.steps:
        action = quote_step(call, call.steps[hazard.step])
    reason = f"We could not check whether {action} destroys the only copy of something"
    if failure := state.looks.present.failures.get("unsaved"):
        reason = f"{reason}, as {name_obstacle(state, failure)}"
    yield question(f"{reason}.", about=f"{action} in {hazard.place}, unchecked in turn {state.turn_started_at}")


def _subject(file: Unsaved) -> str:
    """Consent to lose a file holds for the content that it had."""
    return f"{file.path}@{file.digest}"


def _not_yet_allowed(state: Session, files: list[Unsaved]) -> list[Unsaved]:
    return [file for file in files if not state.consents.has(GATE_NAME, _subject(file))]


def _unfit_to_stage(state: Session, call: CallStarted, hazard: Hazard, seen: UnsavedSeen) -> Iterator[Violation]:
    later = [git for index, git in git_steps(call) if index > hazard.step]
    files = [file for file in seen.files if not any(unstages(git, file.path, "/") for git in later)]
    written = [write.path for step in call.steps[: hazard.step] for write in step.writes]
    may_ignore_them = "ignored" not in hazard.exposures and any(path.endswith("/.gitignore") for path in written)
    secrets = [file.path for file in files if not file.session]  # The look lists only these and others' files.
    if secrets and not may_ignore_them:
        yield _about_secrets(state, call, hazard, secrets)
    if others := _not_yet_allowed(state, [file for file in files if file.session]):
        session = others[0].session[:_SESSION_ID_SHOWN]
        names = name_paths(state, (file.path for file in others))
        reason = f"This stages {names}, on which another session ({session}) is still at work. Name your own files."
        yield Violation(reason, subjects=tuple(_subject(file) for file in others))


def _about_secrets(state: Session, call: CallStarted, hazard: Hazard, paths: list[str]) -> Violation:
    reason = f"This stages {name_paths(state, paths)}, which may hold secrets. Leave it out, and keep it in .gitignore."
    return Violation(
        reason, subjects=tuple(f"stage {path}" for path in paths), grounds=_grounds(state, call, hazard, paths)
    )


def _grounds(state: Session, call: CallStarted, hazard: Hazard, paths: list[str]) -> Grounds:
    """Only this command may be allowed, and only for these files. Next time it may take others."""
    commands: tuple[str, ...] = ()
    if call.steps:
        commands = (exact_command(state, call, call.steps[hazard.step]),)
    return Grounds(commands=commands, paths=tuple(paths))

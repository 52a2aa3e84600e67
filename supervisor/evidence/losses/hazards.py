"""The steps of a call that may destroy or stage work, and where an observer must look to tell if they do."""

import posixpath
from collections.abc import Iterator

from supervisor.events import CallStarted, Step, Sweep
from supervisor.evidence.losses.git_hazards import git_hazards_of
from supervisor.evidence.losses.hazard import ON_DISK_ALONE, Hazard
from supervisor.evidence.losses.places import PlaceKind, is_temp_folder, kind_of_place
from supervisor.runners.file_kinds import is_secret
from supervisor.runners.rebuilt import is_rebuilt
from supervisor.shell.sweeps import REMOVERS
from supervisor.state.session import Session
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options
from supervisor.text.paths import inside

_CAREFUL_COPIERS = names("cp mv rsync")
_KEEPS_WHAT_IS_THERE = ("-n", "--no-clobber", "-i", "--interactive", "-b", "--backup", "--ignore-existing")
_TESTS_OF_EXISTENCE = names("[ [[ test ls stat")


def hazards_of(state: Session, call: CallStarted) -> list[Hazard]:
    """Those that are worth a look. Temp folders, caches and build output are not."""
    if call.action == "edit" and "write" in call.tool.lower():
        return list(_replacing_secrets(state, call, step_index=0, paths=list(call.paths)))
    hazards: list[Hazard] = []
    for index, step in enumerate(call.steps):
        destroys = step.sweep or any(write.how in ("delete", "replace") for write in step.writes)
        if destroys and step.runs != "never" and step.argv[0] != "git":
            hazards += _deleting(state, call, index)
            hazards += _replacing_secrets(state, call, index, _blindly_replaced(call, index))
    return hazards + git_hazards_of(call)


def emptied_folders(step: Step) -> list[str]:
    """The places in which a step deletes all that there is."""
    if step.sweep:
        if step.sweep.takes_all:
            return list(step.sweep.roots)
        return []
    if step.argv[0] not in REMOVERS:
        return []
    return [write.path for write in step.writes if write.how == "delete" and write.recursive]


def _deleting(state: Session, call: CallStarted, index: int) -> Iterator[Hazard]:
    step = call.steps[index]
    sweep = step.sweep or _named_for_deletion(step)
    if sweep is None:
        return
    # A name is picked at any depth, so it must be one that is rebuilt even among sources.
    if sweep.picked and all(is_rebuilt(f"src/{posixpath.basename(pattern)}") for pattern in sweep.picked):
        return

    worth_a_look = {PlaceKind.PROJECT, PlaceKind.HOME}
    if not emptied_folders(step):  # To empty a vital folder is put to the user whatever it holds.
        worth_a_look.add(PlaceKind.VITAL)
    if sweep.depth != 0:
        worth_a_look.add(PlaceKind.SYSTEM)
    places = [*sweep.roots, *_moved_into(sweep.roots, call.steps[:index])]
    roots = tuple(
        path for path in places if kind_of_place(state, path) in worth_a_look and not is_temp_folder(state, path)
    )
    if not roots:
        return

    exposures = ON_DISK_ALONE
    if sweep.spares_ignored:
        exposures = ("untracked",)
    elif sweep.only_untracked:
        exposures = ("untracked", "ignored")
    yield Hazard(index, "delete", sweep.model_copy(update={"roots": roots}), exposures)


def _named_for_deletion(step: Step) -> Sweep | None:
    if step.argv[0] not in REMOVERS:
        return None
    deletions = [write for write in step.writes if write.how == "delete"]
    roots = tuple(deletion.path for deletion in deletions)
    if any(deletion.recursive for deletion in deletions):
        return Sweep(roots=roots)
    return Sweep(roots=roots, depth=0)


def _moved_into(places: tuple[str, ...], earlier: tuple[Step, ...]) -> Iterator[str]:
    """What the line moves to some places before it deletes them. A look finds that where it is now."""
    for step in earlier:
        if step.argv[0] != "mv" or step.runs == "never":
            continue
        targets = [write.path for write in step.writes if write.how == "replace"]
        if any(inside(target, place) for target in targets for place in places):
            yield from (write.path for write in step.writes if write.how == "delete")


def _blindly_replaced(call: CallStarted, index: int) -> list[str]:
    """What a step writes over, unless the line has made sure that it is not there, or has taken in its content."""
    step = call.steps[index]
    if step.argv[0] in _CAREFUL_COPIERS and split_options(step.argv[1:]).has(*_KEEPS_WHAT_IS_THERE):
        return []
    heeded: set[str | None] = set()
    for earlier in call.steps[:index]:
        if earlier.writes:  # As in `sed s/a/b/ .env > new && mv new .env`.
            heeded.update(earlier.opens)
            heeded.update(operand_path(arg, earlier.cwd) for arg in earlier.argv[1:])
        elif earlier.argv[0] in _TESTS_OF_EXISTENCE and step.runs == "maybe":
            heeded.update(operand_path(arg, earlier.cwd) for arg in earlier.argv[1:])
    return [write.path for write in step.writes if write.how == "replace" and write.path not in heeded]


def _replacing_secrets(state: Session, call: CallStarted, step_index: int, paths: list[str]) -> Iterator[Hazard]:
    """An agent that has read a file can keep what matters in it. A secret is mostly the one file that it has not."""
    secrets = [path for path in paths if is_secret(path) and kind_of_place(state, path) is not PlaceKind.THROWAWAY]
    unread = tuple(path for path in secrets if not _has_read(state, call.agent, path))
    if unread:
        yield Hazard(step_index, "replace", Sweep(roots=unread, depth=0), ON_DISK_ALONE)


def _has_read(state: Session, agent: str, path: str) -> bool:
    knowledge = state.reads.of(agent, path)
    return knowledge is not None and not knowledge.unread()

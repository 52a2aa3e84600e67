"""Which files a shell call changed, among those that its command line names. A scan finds the others later."""

import itertools
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from supervisor.events import ABSENT, UNKNOWN, CallStarted, FileEdited, Step, Write
from supervisor.events.activity import ToolResult
from supervisor.events.files import NO_BAR
from supervisor.events.steps import MAY_WRITE_ANYTHING
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.vantage import Vantage
from supervisor.observe.world import World
from supervisor.runners.file_kinds import kind_of
from supervisor.shell.git import git_of
from supervisor.shell.rewrites import text_after
from supervisor.syntax import can_fingerprint
from supervisor.text.paths import inside, is_pattern

MAX_TARGETS = 100
WRITE_WHAT_THE_AGENT_TYPED = ("cat", "echo", "printf", "tee")  # So the agent knows all of such a file.


class Target(NamedTuple):
    """How a command line writes one file: by which step, the last if there are several."""

    step: int
    write: Write


def named_targets(call: CallStarted, world: World) -> dict[str, Target]:
    """The files that a command line names as its targets, by path, with patterns expanded."""
    targets = {}
    for index, step in enumerate(call.steps):
        if step.runs == "never":
            continue
        for write in step.writes:
            for path in world.expand(write.path):
                if not world.is_folder(path):
                    targets[path] = Target(index, write)
    return dict(itertools.islice(targets.items(), MAX_TARGETS))


def shell_edits(
    call: CallStarted, result: ToolResult, vantage: Vantage, *, start_was_seen: bool
) -> Iterator[FileEdited]:
    """An event for each named file whose content differs from what it held when the call began."""
    for path, target in named_targets(call, vantage.world).items():
        edit = _edit_of(path, target, call, result, vantage, start_was_seen=start_was_seen)
        if edit:
            yield edit
    if not vantage.world.live and result.outcome == "ok":
        yield from _files_in_deleted_folders(call, vantage)


def trees_to_scan(call: CallStarted, vantage: Vantage) -> tuple[str, ...]:
    """The work trees in which a call may have changed more than the files that we compared."""
    compared = named_targets(call, vantage.world).keys() & vantage.state.files.keys()
    places = []
    for step in call.steps:
        if step.runs == "never":
            continue
        places += [write.path for write in step.writes if write.path not in compared or write.recursive]
        if step.effect in MAY_WRITE_ANYTHING:
            places += [step.cwd or call.cwd, vantage.state.context.project]
    trees = dict.fromkeys(vantage.world.tree_of(place) for place in places)
    return tuple(tree for tree in trees if tree)


def _edit_of(
    path: str, target: Target, call: CallStarted, result: ToolResult, vantage: Vantage, *, start_was_seen: bool
) -> FileEdited | None:
    world = vantage.world
    at_start = vantage.state.files.get(path) if start_was_seen else None
    if at_start is None and world.live and (start_was_seen or is_pattern(target.write.path)):
        return None  # It was a folder, or a pattern matches more than it did. The scan knows what was there.

    before = at_start.digest if at_start else UNKNOWN
    after = world.file(path).digest
    if after == UNKNOWN:
        presumed = _presumed_digest(path, target, call, result, vantage)
        if presumed is None:
            return None
        after = presumed
        if after == UNKNOWN and can_fingerprint(path):
            old_text = world.last_text(path)
            line = result.use.command
            new_text = text_after(line, call.cwd, world, dialect=world.dialect, step=target.step, before=old_text)
            if new_text is not None and _is_written_once(path, call):
                before = world.note_text(path, old_text) or before
                after = world.note_text(path, new_text)
        if after in (UNKNOWN, presumed):
            world.note_text(path, None)
    if after != UNKNOWN and after == before:
        return None

    bar = None
    if at_start and world.file(path).digest != UNKNOWN:
        bar = bar_change(at_start.bar or NO_BAR, bar_of(path, world.text(path)))
    program = call.steps[target.step].argv[0]
    return FileEdited(
        agent=vantage.agent,
        path=path,
        tree=world.tree_of(path),
        before=before,
        after=after,
        call=call.call,
        step=target.step,
        whole=target.write.how == "replace" and program in WRITE_WHAT_THE_AGENT_TYPED,
        unsure=world.marks_unseen_edits_unsure and UNKNOWN in (before, after),
        moved_from=_source_of_move(path, call.steps[target.step]) if after == UNKNOWN else "",
        bar=bar,
    )


def _is_written_once(path: str, call: CallStarted) -> bool:
    return [write.path for write in call.writes].count(path) == 1


def _source_of_move(path: str, step: Step) -> str:
    """The source file that `mv` or `git mv` has put at a path, or "". To put a backup back is no move."""
    sources = [write.path for write in step.writes if write.how == "delete" and kind_of(write.path) == "code"]
    if "mv" not in step.argv[:2]:
        return ""
    if len(sources) > 1:
        sources = [source for source in sources if posixpath.basename(source) == posixpath.basename(path)]
    return next(iter(sources), "")


def _presumed_digest(path: str, target: Target, call: CallStarted, result: ToolResult, vantage: Vantage) -> str | None:
    """With no disk to ask, take a command at its word. None unless it surely ran and surely wrote the file."""
    a_later_step_failed = result.outcome == "failed" and target.step < len(call.steps) - 1
    if result.outcome != "ok" and not a_later_step_failed:
        return None

    step = call.steps[target.step]
    git = git_of(step)
    change = vantage.state.edits.changes.get(path)
    if git and git.restored and change and not change.original.is_unknown:
        return change.original.digest
    if step.effect != "writes":
        return None
    return ABSENT if target.write.how == "delete" else UNKNOWN


def _files_in_deleted_folders(call: CallStarted, vantage: Vantage) -> Iterator[FileEdited]:
    """With no scan to find it out, a folder's removal takes the session's files in it along."""
    for index, step in enumerate(call.steps):
        folders = [write.path for write in step.writes if write.how == "delete" and write.recursive]
        for folder in folders:
            for path, change in vantage.state.edits.changes.items():
                if inside(path, folder) and path != folder:
                    yield FileEdited(
                        agent=vantage.agent, path=path, tree=change.tree, after=ABSENT, call=call.call, step=index
                    )

"""Observing task rooms: what a call is about to do in one, and on which content a room's check has passed."""

import os
import re
from collections.abc import Iterator, Sequence

from supervisor.events import CallStarted, CheckRan, Event, FileSeen, RoomChecked, RoomSeen, Step
from supervisor.events.activity import ToolUse
from supervisor.observe.files import digest_of, facts_of, text_of
from supervisor.observe.proposed import text_after
from supervisor.observe.scans import walk
from supervisor.observe.world import Disk
from supervisor.runners.recognition import ROOM_RUNNER
from supervisor.shell.patterns import touches
from supervisor.text.paths import inside, upwards
from supervisor.work.rooms import (
    BAR_FILE,
    BLOCKED_MARK,
    BRIEF_FILE,
    CHECK_SCRIPT,
    RESULT_FILE,
    is_blocked,
    is_unwritten_bar,
)

MAX_ROOM_FILES = 300
MAX_PLACES = 20  # How many of a call's paths are tried for a room above them.
# A command line that writes the blocked status, as in `echo "STATUS: BLOCKED" > RESULT.md`.
WRITES_BLOCKED = re.compile(rf"[\n'\" ]{BLOCKED_MARK}")


def rooms_touched(call: CallStarted, use: ToolUse, disk: Disk) -> Iterator[Event]:
    """For each room that a call may change: what its brief and its bar hold, and what the call would do there."""
    places = [write.path for write in call.writes]
    places += [step.cwd for step in call.steps if step.effect == "unknown" and step.cwd]
    rooms = dict.fromkeys(_room_above(place, disk) for place in places[:MAX_PLACES])
    for room in rooms:
        if room is None:
            continue
        for path in (f"{room}/{BRIEF_FILE}", f"{room}/{BAR_FILE}"):
            facts = facts_of(path)
            yield FileSeen(path=path, digest=facts.digest, lines=facts.lines)
        yield _describe_room(room, call, use, disk)


def rooms_checked(evidence: Sequence[Event], call: CallStarted) -> Iterator[RoomChecked]:
    """For each run of a room's own check among a call's evidence, the content that it vouches for."""
    for event in evidence:
        if not isinstance(event, CheckRan) or event.check.runner != ROOM_RUNNER:
            continue
        room = event.check.root
        later_steps = call.steps[event.step + 1 :]
        passed_on = ""
        if event.verdict == "pass" and not any(_may_change_room(step, room) for step in later_steps):
            passed_on = _digest_of_room(room)
        yield RoomChecked(path=room, passed_on=passed_on)


def _room_above(path: str, disk: Disk) -> str | None:
    """The nearest room in the path's own work tree. Rooms are rare, so the tree is looked up only once there is one."""
    for folder in upwards(path):
        if disk.is_room(folder):
            if inside(folder, disk.tree_of(path)):
                return folder
            break
        if folder == disk.project:
            break
    return None


def _describe_room(room: str, call: CallStarted, use: ToolUse, disk: Disk) -> RoomSeen:
    result_file = f"{room}/{RESULT_FILE}"
    writes_result = any(write.path == result_file and write.how != "delete" for write in call.writes)
    gives_up = writes_result and _says_blocked(use, result_file)

    bar_files = [path for path in (f"{room}/{BAR_FILE}", f"{room}/{CHECK_SCRIPT}") if os.path.exists(path)]
    changed = [path for path in bar_files if any(touches(write, path) for write in call.writes)]
    # More words in CHECK.md raise the bar. One more line of check.sh may be `exit 0`.
    if changed == [f"{room}/{BAR_FILE}"] and _only_appends(use, changed[0]):
        changed = []
    # To fill in the bar of a new subtask lowers none, since that of the room around it still holds.
    if changed and room != disk.project and _room_above(os.path.dirname(room), disk):
        changed = [path for path in changed if not is_unwritten_bar(os.path.basename(path), text_of(path))]

    closing = ""
    if writes_result and not gives_up and f"{room}/{CHECK_SCRIPT}" in bar_files:
        closing = _digest_of_room(room)
    return RoomSeen(call=call.call, path=room, gives_up=gives_up, closing=closing, bar=tuple(changed))


def _says_blocked(use: ToolUse, result_file: str) -> bool:
    if use.command:
        return WRITES_BLOCKED.search(use.command) is not None
    return is_blocked(text_after(use, result_file))


def _only_appends(use: ToolUse, path: str) -> bool:
    if use.command:
        return False
    return text_after(use, path).startswith((text_of(path) or "").rstrip())


def _may_change_room(step: Step, room: str) -> bool:
    if step.effect == "unknown":
        return True
    return any(inside(write.path, room) and write.path != f"{room}/{RESULT_FILE}" for write in step.writes)


def _digest_of_room(room: str) -> str:
    """One digest for all of a room's files but its result, which is written after the check."""
    paths = sorted(path for path in walk(room, MAX_ROOM_FILES) if path != f"{room}/{RESULT_FILE}")
    listing = "\n".join(f"{path} {facts_of(path).digest}" for path in paths[:MAX_ROOM_FILES])
    return digest_of(listing.encode())

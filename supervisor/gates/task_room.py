"""In a room: read the brief and the bar first, write a result only on a green check, and leave the bar standing.

A room is a folder for one task. TASK.md is its brief, CHECK.md and check.sh are its bar, and RESULT.md is its result.
"""

from collections.abc import Iterator

from supervisor.events import CallStarted, Mode, RoomSeen, Step
from supervisor.gates.base import Finding, Gate, Grounds, Violation
from supervisor.gates.shared.phrases import name_paths, shell_path
from supervisor.gates.shared.reads import ask_for_reads, describe_unread
from supervisor.policy.models import Policy
from supervisor.runners.recognition import ROOM_RUNNER
from supervisor.state.session import Session

_TO_READ_FIRST = ("TASK.md", "CHECK.md")


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for room in state.work.rooms_of(call.call):
        if room.gives_up:
            continue  # Saying that it is blocked is always open to an agent.
        yield from _ask_for_brief(state, call.agent, room)
        if room.closing and not _is_green(state, call, room):
            yield _unchecked_result(state, room)
        bar_of_others = [path for path in room.bar if not _was_created_by(state, call.agent, path)]
        if bar_of_others:
            yield Violation(f"This changes the room's bar, {name_paths(state, bar_of_others)}.", at_most="ask")


def _ask_for_brief(state: Session, agent: str, room: RoomSeen) -> Iterator[Finding]:
    to_read = {}
    for name in _TO_READ_FIRST:
        file = state.files[f"{room.path}/{name}"]
        if unread := describe_unread(state, agent, file):
            to_read[file.path] = unread
    return ask_for_reads(state, to_read, gate=GATE.name, agent=agent, when="before you work in this room")


def _unchecked_result(state: Session, room: RoomSeen) -> Violation:
    at_most: Mode = "deny"
    if state.last_gap_at > state.turn_started_at:
        at_most = "warn"  # We may have missed the pass.
    check = f"cd {shell_path(state, room.path)} && ./check.sh"
    mend = f"Run `{check}`, or start RESULT.md with `STATUS: BLOCKED` and say why."
    grounds = Grounds(mend=mend, matters=(f"{room.path}@{room.closing}",))
    return Violation(f"No check has passed on the room as it is. {mend}", at_most=at_most, grounds=grounds)


def _was_created_by(state: Session, agent: str, path: str) -> bool:
    change = state.edits.changes.get(path)
    return change is not None and change.created and change.agent == agent


def _is_green(state: Session, call: CallStarted, room: RoomSeen) -> bool:
    """Whether the room's check will have passed on its content when the result is written: in the line, or earlier."""
    passed_earlier = state.work.passed_on.get(room.path) == room.closing
    if not call.steps:
        return passed_earlier
    result_index = next((index for index, step in enumerate(call.steps) if _writes_result(step)), 0)
    changes_in_line = [index for index, step in enumerate(call.steps[:result_index]) if _may_change_files(step)]
    for index in call.steps[result_index].given.passed:
        follows_changes = all(index > change for change in changes_in_line)
        if follows_changes and _is_check_of(room, call.steps[index]):
            return True
    return passed_earlier and not changes_in_line


def _writes_result(step: Step) -> bool:
    return any(write.path.endswith("/RESULT.md") for write in step.writes)


def _may_change_files(step: Step) -> bool:
    return bool(step.writes) or step.effect == "unknown"


def _is_check_of(room: RoomSeen, step: Step) -> bool:
    return step.check is not None and step.check.runner == ROOM_RUNNER and step.check.root == room.path


GATE = Gate(
    name="task-room",
    default="deny",
    rule="verification",
    hears=(CallStarted,),
    judge=judge,
)

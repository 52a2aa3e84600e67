"""In a room: read the brief and the bar first, write a result only on a green check, and leave the bar standing."""

from collections.abc import Iterator

from supervisor.events import CallStarted, RoomSeen
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.gates.reading import ask_for_reads
from supervisor.gates.required_reads import what_is_lacking
from supervisor.gates.verifying import shell_path
from supervisor.policy.models import Policy
from supervisor.runners.recognition import ROOM
from supervisor.state.session import Session
from supervisor.text.wording import listed


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for room in (room for room in state.work.rooms(call.call) if not room.gives_up):
        papers = (state.files[f"{room.path}/{name}"] for name in ("TASK.md", "CHECK.md"))
        wanted = {seen.path: lacking for seen in papers if (lacking := what_is_lacking(state, call.agent, seen))}
        yield from ask_for_reads(GATE.name, state, call.agent, wanted, "before you work in this room")
        if room.closing and not is_green(state, call, room):
            yield Violation(
                f"No check has passed on the room as it is. Run `cd {shell_path(state, room.path)} && ./check.sh`, "
                "or start RESULT.md with `STATUS: BLOCKED` and say why.",
                at_most="warn" if state.blind_at > state.turn else "deny",
            )
        if others := [path for path in room.bar if not is_own(state, call.agent, path)]:
            yield Violation(f"This changes the room's bar, {listed(map(state.short, others))}.", at_most="ask")


def is_own(state: Session, agent: str, path: str) -> bool:
    change = state.edits.changes.get(path)
    return change is not None and change.created and change.agent == agent


def is_green(state: Session, call: CallStarted, room: RoomSeen) -> bool:
    changing = [at for at, step in enumerate(call.steps) if step.writes or step.effect == "unknown"]
    closing = next(
        (at for at in changing if any(write.path.endswith("/RESULT.md") for write in call.steps[at].writes)), 0
    )
    last_change = max((at for at in changing if at < closing), default=-1)
    for at in call.steps[closing].given.passed if call.steps else ():
        if at > last_change and (check := call.steps[at].check) and (check.runner, check.root) == (ROOM, room.path):
            return True
    return last_change < 0 and state.work.passed_on.get(room.path) == room.closing


GATE = Gate("task-room", "deny", "verification", (CallStarted,), judge)

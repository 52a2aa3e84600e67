"""What a call or a stop has to do with rooms, runs and contracts. Elsewhere it costs a few `access` calls an edit."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor import events
from supervisor.events import CallEnded, CallStarted, CheckRan, Event, FileSeen, Stopping
from supervisor.events.activity import Activity, Stop, ToolUse
from supervisor.observe.files import digest_of, facts_of, text_of
from supervisor.observe.scans import walk
from supervisor.observe.world import Disk
from supervisor.runners.recognition import ROOM
from supervisor.shell.patterns import touches
from supervisor.state.session import Session
from supervisor.text.errors import UserError
from supervisor.text.paths import inside, upwards
from supervisor.text.redact import excerpt
from supervisor.work import conditions
from supervisor.work.contracts import contract_of, shortcomings
from supervisor.work.definitions import Phase
from supervisor.work.rooms import BAR, BLOCKED, BRIEF, CHECK, RESULT, is_blocked
from supervisor.work.runs import ARTIFACTS, DEFINITION, SETTLED, STATE, Run, runs_in

MAX_ROOM_FILES = 300
MAX_PLACES = 20
WRITES_BLOCKED = re.compile(rf"[\n'\" ]{BLOCKED}")


def work_events(
    found: Sequence[Event], activity: Activity, state: Session, disk: Disk, harnesses: Sequence[Path]
) -> Iterator[Event]:
    """They go in front of the last of `found`."""
    event, happening = found[-1], activity.happenings[-1]
    if isinstance(event, CallStarted) and isinstance(happening, ToolUse):
        yield from rooms_of(event, happening, disk)
        yield from runs_of(event, happening, state)
    elif isinstance(event, CallEnded) and (call := state.calls.open.get(event.call)):
        yield from room_passes(found, call.event)
        yield from transitions(call.event, state)
    elif isinstance(event, Stopping) and isinstance(happening, Stop):
        name = state.work.names.get(event.agent)
        if name and (contract := contract_of(name, harnesses)):
            missing = tuple(shortcomings(contract[1], happening.message, list(state.work.written.get(event.agent, ()))))
            has_verdict = bool(contract[1].values("first_line"))
            yield events.ContractSeen(agent=event.agent, name=contract[0], missing=missing, has_verdict=has_verdict)


def text_after(use: ToolUse, path: str) -> str:
    return use.new_text if use.whole else (text_of(path) or "").replace(use.old_text, use.new_text, 1)


def rooms_of(call: CallStarted, use: ToolUse, disk: Disk) -> Iterator[Event]:
    writes = call.writes
    places = [write.path for write in writes] + [
        step.cwd for step in call.steps if step.effect == "unknown" and step.cwd
    ]
    candidates = (
        (folder for folder in upwards(place) if inside(folder, disk.tree_of(place))) for place in places[:MAX_PLACES]
    )
    for room in filter(None, dict.fromkeys(next(filter(disk.is_room, folders), "") for folders in candidates)):
        for path in (f"{room}/{BRIEF}", f"{room}/{BAR}"):
            yield FileSeen(path=path, digest=facts_of(path).digest, lines=facts_of(path).lines)
        result, bar = f"{room}/{RESULT}", [path for name in (BAR, CHECK) if os.path.exists(path := f"{room}/{name}")]
        closes = any(write.path == result and write.how != "delete" for write in writes)
        gives_up = WRITES_BLOCKED.search(use.command) if use.command else closes and is_blocked(text_after(use, result))
        changed = [path for path in bar if any(touches(write, path) for write in writes)]
        # More words in CHECK.md raise the bar. One more line of check.sh may be `exit 0`.
        if (
            not use.command
            and changed == [bar[0]]
            and text_after(use, bar[0]).startswith((text_of(bar[0]) or "").rstrip())
        ):
            changed = []
        needs_check = closes and not gives_up and len(bar) > 1
        content = content_of_room(room) if needs_check else ""
        yield events.RoomSeen(
            call=call.call, path=room, gives_up=closes and bool(gives_up), closing=content, bar=tuple(changed)
        )


def content_of_room(room: str) -> str:
    paths = sorted(path for path in walk(room, MAX_ROOM_FILES) if path != f"{room}/{RESULT}")[:MAX_ROOM_FILES]
    return digest_of("\n".join(f"{path} {facts_of(path).digest}" for path in paths).encode())


def room_passes(found: Sequence[Event], call: CallStarted) -> Iterator[Event]:
    for run in (each for each in found if isinstance(each, CheckRan) and each.check.runner == ROOM):
        room, later = run.check.root, call.steps[run.step + 1 :]
        writes = (write.path for step in later for write in step.writes if write.path != f"{room}/{RESULT}")
        stands = all(step.effect != "unknown" for step in later) and not any(inside(path, room) for path in writes)
        yield events.RoomChecked(path=room, passed_on=content_of_room(room) if run.verdict == "pass" and stands else "")


def run_folders(call: CallStarted) -> list[Path]:
    places = (re.match(rf".*/{ARTIFACTS}/[^/]+", write.path) for write in call.writes[:MAX_PLACES])
    return [
        folder
        for folder in dict.fromkeys(Path(found[0]) for found in places if found)
        if (folder / DEFINITION).exists()
    ]


def runs_of(call: CallStarted, use: ToolUse, state: Session) -> Iterator[Event]:
    folders = map(Path, state.work.phases) if call.action == "delegate" else run_folders(call)
    for folder in folders:
        with contextlib.suppress(UserError, OSError):  # A run that cannot be read holds nobody; `pipeline` says why.
            run = Run.read(folder)
            faults = (
                unearned_moves(run, text_after(use, str(folder / STATE))) if str(folder / STATE) in call.paths else ()
            )
            seen = tuple(phase_seen(run, phase) for phase in run.pipeline.phases)
            config = (DEFINITION, *run.pipeline.config)
            yield events.RunSeen(
                call=call.call,
                path=str(folder),
                config=config,
                phases=seen,
                faults=tuple(excerpt(each, 500) for each in faults),
            )


def phase_seen(run: Run, phase: Phase) -> events.PhaseSeen:
    workers = conditions.planned_workers(run.folder, phase)
    written = conditions.matching(run.folder, phase.outputs[0]) if workers is not None and phase.outputs else []
    state = run.state.phase_states[phase.id]
    return events.PhaseSeen(
        id=phase.id, state=state, layer=phase.layer, outputs=phase.outputs, workers=workers, written=tuple(written)
    )


def unearned_moves(run: Run, proposed: str) -> Iterator[str]:
    """What is wrong with a state file that an agent is about to write."""
    try:
        after = Run.read(run.folder, proposed)
    except UserError:
        yield "That would leave it unreadable"
        return
    after.why_no_commands = "only `supervisor pipeline advance` runs it"
    for phase in run.pipeline.phases:
        was, now = (each.state.phase_states[phase.id] for each in (run, after))
        faults = after.entry_faults(phase) if was != now and now in ("in_progress", *SETTLED) else []
        faults += after.exit_faults(phase) if was != now == "completed" else []
        faults += ["its `on_failure` is not `skip`"] * (was != now == "skipped" and phase.on_failure != "skip")
        if faults:
            yield f"`{phase.id}` cannot be {now}: {'; '.join(faults)}"


def transitions(call: CallStarted, state: Session) -> Iterator[Event]:
    drives = any(step.argv[:2] == ("supervisor", "pipeline") for step in call.steps)
    for folder in runs_in(state.context.project)[-MAX_PLACES:] if drives else run_folders(call):
        with contextlib.suppress(UserError, OSError):
            run, known = Run.read(folder), state.work.phases.get(str(folder))
            is_ours = known or not drives or folder == runs_in(state.context.project)[-1]
            for phase, now in run.state.phase_states.items():
                if (is_ours or any(folder.name in step.argv for step in call.steps)) and now != (known or {}).get(
                    phase, "pending"
                ):
                    yield events.PhaseChanged(agent=call.agent, run=str(folder), phase=phase, state=now)

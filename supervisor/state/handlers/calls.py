"""What the start and the end of a call or a background task do to a session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from supervisor import events
from supervisor.events import Record
from supervisor.events.steps import MAY_WRITE_ANYTHING
from supervisor.state.calls import Call, put_bounded
from supervisor.state.history import is_commit
from supervisor.state.looks import Omission
from supervisor.state.point import Point
from supervisor.state.refusals import COMMIT

if TYPE_CHECKING:
    from supervisor.state.session import Session


def on_call_started(state: Session, event: events.CallStarted, record: Record) -> None:
    state.course.note_call_start(event, record)
    state.calls.start(event, record.position, record.time)
    state.looks.start_decision()
    if not event.agent:
        state.call_count += 1
    if event.action == "ask":
        state.used_question_tool = True
    elif event.action == "delegate":
        put_bounded(state.delegations, event.call, event)


def on_call_ended(state: Session, event: events.CallEnded, record: Record) -> None:
    state.course.note_call_end(event, record.time)
    call = state.calls.open.get(event.call)
    if call and call.event.steps:
        _note_command_line(state, call, event, record)
    if call:
        state.history.add_call(call, event, record.position)
    if record.origin == "import" and event.outcome == "ok" and event.call in state.delegations:
        state.unseen_subagent_at = record.position
    state.calls.end(event, record.time)
    state.consents.note_end(event)
    state.trees.clear()


def _note_command_line(state: Session, call: Call, end: events.CallEnded, record: Record) -> None:
    """Record what a command line that has ended did, beyond the edits and checks that have events of their own."""
    steps = call.event.steps
    if end.outcome == "ok" and any(is_commit(step) for step in steps):
        state.refusals.note_progress(end.agent, COMMIT)
    for index, step in enumerate(steps):
        if step.effect == "formats" and step.runs != "never" and end.outcome != "cancelled":
            state.edits.last_formatted = Point(call.position, index)
    if record.origin != "live" and any(step.effect in ("unknown", "writes") for step in steps):
        state.last_unscanned = Point(call.position)
    if record.origin == "spool" and any(step.effect in MAY_WRITE_ANYTHING for step in steps):
        state.looks.omissions.append(Omission(record.position, call.event))


def on_task_ended(state: Session, event: events.TaskEnded, record: Record) -> None:
    state.course.wake(event.agent, record.time)  # The news of it wakes an agent that had stopped.
    is_known = state.calls.tasks.pop(event.task, None) or event.task in state.work.subagent_kinds
    if state.unseen_subagent_at and not is_known:
        state.unseen_subagent_at = record.position  # It went on in the background until now.
    state.busy_subagents.discard(event.task)

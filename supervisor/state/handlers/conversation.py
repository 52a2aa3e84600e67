"""What the events of a conversation do to a session: its start and end, prompts, stops and gaps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from supervisor import events
from supervisor.events import Record
from supervisor.events.attention import PermissionAsked, Titled, TurnCut
from supervisor.policy.models import has_word, policy_from_json
from supervisor.state.looks import Omission
from supervisor.state.point import NEVER, Point

if TYPE_CHECKING:
    from supervisor.state.session import Session


def on_context_seen(state: Session, event: events.ContextSeen, record: Record) -> None:
    state.context = event
    state.began_at = state.began_at or record.time


def on_branch_seen(state: Session, event: events.BranchSeen, record: Record) -> None:
    state.branches.add(event)


def on_policy_in_force(state: Session, event: events.PolicyInForce, record: Record) -> None:
    state.policy = policy_from_json(event.policy)
    state.in_force = event


def on_session_started(state: Session, event: events.SessionStarted, record: Record) -> None:
    state.course.note_start_or_end(record.time)
    state.busy_subagents.clear()
    state.has_ended = False
    if event.source == "clear":
        state.reads.forget(agent="")
        state.trigger_words.clear()
        state.call_count = 0
        state.compaction_count = 0
    elif event.source == "resume" and not state.turn_started_at:
        state.reads.partial = True  # It has a past that we never saw.


def on_session_ended(state: Session, event: events.SessionEnded, record: Record) -> None:
    state.course.note_start_or_end(record.time)
    state.busy_subagents.clear()
    state.calls.open.clear()
    state.has_ended = True
    state.was_cleared = event.cleared


def on_debt_taken_over(state: Session, event: events.DebtTakenOver, record: Record) -> None:
    state.taken_over_at = record.position
    for edit in event.edits:
        state.edits.add(edit, Point(record.position), logged_at=record.position)
    for failure in event.failures:
        state.checks.add(failure, Point(record.position, step=1))


def on_compacted(state: Session, event: events.Compacted, record: Record) -> None:
    if not event.agent:
        state.compaction_count += 1
    state.reads.forget(event.agent)
    state.refusals.forget_given_up(event.agent)


def on_prompted(state: Session, event: events.Prompted, record: Record) -> None:
    state.course.note_prompt(event, record.time)
    state.turn_started_at = record.position
    state.turn_is_a_question = event.is_question
    state.last_turn_ended_at = state.stopped_at
    state.used_question_tool = False
    state.edits.start_turn()
    state.refusals.start_turn()

    words = state.trigger_words.setdefault(event.agent, set())
    words.update(event.words)
    # The text is searched again for the sake of backtests, whose policy has other words.
    for read in state.policy.reads:
        words.update(word for word in read.words if has_word(event.text, word))

    if event.skip:
        state.waived_until = NEVER
    elif state.waived_until == NEVER and not event.by_agent:
        state.waived_until = Point(record.position)


def on_agent_started(state: Session, event: events.AgentStarted, record: Record) -> None:
    state.busy_subagents.add(event.agent)
    state.work.subagent_kinds[event.agent] = event.name
    # The event does not say which call asked for this subagent, so the oldest that fits is taken.
    for delegation in state.delegations.values():
        if delegation.subject in (event.name, ""):
            state.trigger_words[event.agent] = set(delegation.words)
            del state.delegations[delegation.call]
            return


def on_stopping(state: Session, event: events.Stopping, record: Record) -> None:
    state.course.note_stop(event, record.time)
    state.busy_subagents.discard(event.agent)
    state.calls.abandon(event.agent)
    state.looks.start_decision()
    if event.disowns_failures:
        for failure in state.checks.red:
            failure.is_disowned = True
    if not event.agent:
        state.delegations.clear()
        state.stopped_at = record.position


def on_gap(state: Session, event: events.Gap, record: Record) -> None:
    state.note_gap(record.position)
    state.looks.gaps[event.cause] = None
    state.looks.omissions.append(Omission(record.position, event))
    if event.unheard:  # It refused nobody, asked nothing and told nothing.
        state.refusals.take_back(event.unheard)
        state.consents.withdraw(event.unheard.call)
        decision = event.unheard.decision
        state.told.difference_update(notice.cause for notice in decision.notices)
        state.told.difference_update(objection.cause for objection in decision.objections)


def on_titled(state: Session, event: Titled, record: Record) -> None:
    state.course.note_title(event)


def on_permission_asked(state: Session, event: PermissionAsked, record: Record) -> None:
    state.course.note_permission_request(event, state.calls, record.time)


def on_turn_cut(state: Session, event: TurnCut, record: Record) -> None:
    state.course.note_turn_cut(event, record.time)

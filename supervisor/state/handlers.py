"""What each kind of event does to a session. `HANDLERS`, at the end, is the table that `fold` looks in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from supervisor import events
from supervisor.events import Event, Record
from supervisor.events.attention import PermissionAsked, Titled, TurnCut
from supervisor.events.steps import MAY_WRITE_ANYTHING
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.policy.models import has_word, policy_from_json
from supervisor.state.calls import Call, put_bounded
from supervisor.state.history import is_commit
from supervisor.state.looks import Omission
from supervisor.state.placement import point_by_content, point_by_time
from supervisor.state.point import NEVER, Point
from supervisor.state.refusals import COMMIT
from supervisor.text.paths import upwards

if TYPE_CHECKING:
    from supervisor.state.session import Session

_AGENT_ID_SHOWN = 6  # Characters.


# The course of a session


def _on_context_seen(state: Session, event: events.ContextSeen, record: Record) -> None:
    state.context = event
    state.began_at = state.began_at or record.time


def _on_branch_seen(state: Session, event: events.BranchSeen, record: Record) -> None:
    state.branches.add(event)


def _on_policy_in_force(state: Session, event: events.PolicyInForce, record: Record) -> None:
    state.policy = policy_from_json(event.policy)
    state.in_force = event


def _on_session_started(state: Session, event: events.SessionStarted, record: Record) -> None:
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


def _on_session_ended(state: Session, event: events.SessionEnded, record: Record) -> None:
    state.course.note_start_or_end(record.time)
    state.busy_subagents.clear()
    state.calls.open.clear()
    state.has_ended = True
    state.was_cleared = event.cleared


def _on_debt_taken_over(state: Session, event: events.DebtTakenOver, record: Record) -> None:
    state.taken_over_at = record.position
    for edit in event.edits:
        state.edits.add(edit, Point(record.position), logged_at=record.position)
    for failure in event.failures:
        state.checks.add(failure, Point(record.position, step=1))


def _on_compacted(state: Session, event: events.Compacted, record: Record) -> None:
    if not event.agent:
        state.compaction_count += 1
    state.reads.forget(event.agent)
    state.refusals.forget_given_up(event.agent)


def _on_prompted(state: Session, event: events.Prompted, record: Record) -> None:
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


def _on_agent_started(state: Session, event: events.AgentStarted, record: Record) -> None:
    state.busy_subagents.add(event.agent)
    state.work.subagent_kinds[event.agent] = event.name
    # The event does not say which call asked for this subagent, so the oldest that fits is taken.
    for delegation in state.delegations.values():
        if delegation.subject in (event.name, ""):
            state.trigger_words[event.agent] = set(delegation.words)
            del state.delegations[delegation.call]
            return


def _on_stopping(state: Session, event: events.Stopping, record: Record) -> None:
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


def _on_gap(state: Session, event: events.Gap, record: Record) -> None:
    state.note_gap(record.position)
    state.looks.gaps[event.cause] = None
    state.looks.omissions.append(Omission(record.position, event))
    if event.unheard:  # It refused nobody, asked nothing and told nothing.
        state.refusals.take_back(event.unheard)
        state.consents.withdraw(event.unheard.call)
        decision = event.unheard.decision
        state.told.difference_update(notice.cause for notice in decision.notices)
        state.told.difference_update(objection.cause for objection in decision.objections)


def _on_titled(state: Session, event: Titled, record: Record) -> None:
    state.course.note_title(event)


def _on_permission_asked(state: Session, event: PermissionAsked, record: Record) -> None:
    state.course.note_permission_request(event, state.calls, record.time)


def _on_turn_cut(state: Session, event: TurnCut, record: Record) -> None:
    state.course.note_turn_cut(event, record.time)


# Calls


def _on_call_started(state: Session, event: events.CallStarted, record: Record) -> None:
    state.course.note_call_start(event, record)
    state.calls.start(event, record.position, record.time)
    state.looks.start_decision()
    if not event.agent:
        state.call_count += 1
    if event.action == "ask":
        state.used_question_tool = True
    elif event.action == "delegate":
        put_bounded(state.delegations, event.call, event)


def _on_call_ended(state: Session, event: events.CallEnded, record: Record) -> None:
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


def _on_task_ended(state: Session, event: events.TaskEnded, record: Record) -> None:
    state.course.wake(event.agent, record.time)  # The news of it wakes an agent that had stopped.
    is_known = state.calls.tasks.pop(event.task, None) or event.task in state.work.subagent_kinds
    if state.unseen_subagent_at and not is_known:
        state.unseen_subagent_at = record.position  # It went on in the background until now.
    state.busy_subagents.discard(event.task)


# Files and checks


def _on_file_seen(state: Session, event: events.FileSeen, record: Record) -> None:
    state.files[event.path] = event
    state.aliases.pop(event.path, None)
    if event.named:
        state.aliases[event.named] = event.path
    change = state.edits.changes.get(event.path)
    if change and event.digest != events.UNKNOWN:
        change.note_content(event.digest, state.calls.point_of(event.call, event.step, logged_at=record.position))


def _on_syntax_seen(state: Session, event: events.SyntaxSeen, record: Record) -> None:
    if change := state.edits.changes.get(event.path):
        change.fingerprints[event.digest] = event.fingerprint


def _on_file_read(state: Session, event: events.FileRead, record: Record) -> None:
    learned_something = state.reads.add_read(event)
    if learned_something:
        state.refusals.note_progress(event.agent, event.path)


def _on_file_edited(state: Session, event: events.FileEdited, record: Record) -> None:
    state.reads.add_edit(event)
    state.files[event.path] = events.FileSeen(path=event.path, digest=event.after)
    if event.agent:
        state.work.subagent_files.setdefault(event.agent, {})[event.path] = None
    if not event.tree:  # A file outside any project is no change.
        state.edits.add_outside_projects(event)
        return
    point = state.calls.point_of(event.call, event.step, logged_at=record.position)
    state.edits.add(event, point, logged_at=record.position)
    if event.after == events.ABSENT:
        state.reach.pop(event.path, None)  # It is asked anew, now about a file that is gone.
    if event.step is None:  # An agent that uses its file tools again is done with the tree as it was without them.
        state.history.is_stashed = False


def _on_tree_scanned(state: Session, event: events.TreeScanned, record: Record) -> None:
    call = state.calls.awaiting_scan.pop(event.call, None)
    if call and not event.complete:
        state.last_unscanned = max(state.last_unscanned, Point(call.position))
    if not event.complete and not state.looks.blind_spots:  # As 0.1.0 logged it.
        state.looks.omissions.append(Omission(record.position, event))


def _on_unsaved_seen(state: Session, event: events.UnsavedSeen, record: Record) -> None:
    state.looks.add_unsaved(event)


def _on_look_failed(state: Session, event: events.LookFailed, record: Record) -> None:
    state.looks.add_failure(event)
    if event.sought == "edits":
        state.looks.omissions.append(Omission(record.position, event))


def _on_tree_seen(state: Session, event: events.TreeSeen, record: Record) -> None:
    state.trees[event.tree] = event
    state.checks.hook_steps[event.tree] = event.hook_steps


def _on_check_ran(state: Session, event: events.CheckRan, record: Record) -> None:
    point = state.calls.point_of(event.call, event.step, logged_at=record.position)
    state.checks.add(event, point)
    call = state.calls.find(event.call)
    if event.in_hook and call and record.origin == "import" and is_commit(call.event.steps[event.step]):
        state.checks.note_hook_check(event.check)  # Nobody can read that hook's script, but it will run again.


def _on_check_taken_over(state: Session, event: CheckTakenOver, record: Record) -> None:
    seen = dict(event.contents)
    near = point_by_time(state.calls, event.began, logged_at=record.position, number=len(state.checks.taken_over))
    point = point_by_content(state.edits.changes.values(), seen, near=near)
    state.checks.taken_over.add(event.session)
    for run in event.runs:
        state.checks.add(run, point or near, contents=seen)
    for file in event.coverage:
        state.coverage[file.path, file.digest] = file


def _on_program_ran(state: Session, event: events.ProgramRan, record: Record) -> None:
    point = state.calls.point_of(event.call, event.step, logged_at=record.position)
    for path in event.paths:
        put_bounded(state.checks.programs_tried, path, point)
        if event.ended_well:
            put_bounded(state.checks.programs, path, point)


def _on_lint_reported(state: Session, event: events.LintReported, record: Record) -> None:
    state.checks.lint_reported_at = record.position


def _on_sight_seen(state: Session, event: events.SightSeen, record: Record) -> None:
    state.checks.add_sight(event)


def _on_coverage_seen(state: Session, event: events.CoverageSeen, record: Record) -> None:
    for file in event.files:
        state.coverage[file.path, file.digest] = file


def _on_commits_seen(state: Session, event: events.CommitsSeen, record: Record) -> None:
    state.looks.add_commits(event)


def _on_reach_seen(state: Session, event: events.ReachSeen, record: Record) -> None:
    for reach in event.files:
        state.reach[reach.path] = reach


def _on_project_seen(state: Session, event: events.ProjectSeen, record: Record) -> None:
    if event.gone:
        state.edits.forget_tree(event.tree)
        state.checks.forget_failures_in(event.tree)
        return

    # The event has all the checks of the folders above its paths. Those of other folders stay as they were.
    searched_folders: set[str] = set()
    for path in event.paths:
        searched_folders.update(upwards(path))
    elsewhere = [check for check in state.found_checks.get(event.tree, ()) if check.root not in searched_folders]
    state.found_checks[event.tree] = dict.fromkeys([*event.checks, *elsewhere])

    state.ignored.difference_update(event.paths)
    state.ignored.update(event.ignored)
    for path in event.paths:
        if change := state.edits.changes.get(path):
            change.ignored = path in state.ignored


# Structured work


def _on_room_or_run_seen(state: Session, event: events.RoomSeen | events.RunSeen, record: Record) -> None:
    state.work.add_seen(event)


def _on_room_checked(state: Session, event: events.RoomChecked, record: Record) -> None:
    state.work.passed_on[event.path] = event.passed_on


def _on_phase_changed(state: Session, event: events.PhaseChanged, record: Record) -> None:
    state.work.phases.setdefault(event.run, {})[event.phase] = event.state


def _on_contract_seen(state: Session, event: events.ContractSeen, record: Record) -> None:
    state.work.contracts[event.agent] = event


# What we say


def _on_news(state: Session, event: events.News, record: Record) -> None:
    if event.again:
        state.told.discard(event.text)
    if event.text not in state.told:
        state.news.append(event)


def _on_decided(state: Session, event: events.Decided, record: Record) -> None:
    state.course.note_decision(event, state.calls, record.time)
    decision = event.decision
    state.refusals.add(event)
    state.consents.note_decision(event)
    if decision.errors:
        state.looks.omissions.append(Omission(record.position, event))
    state.dismissals.note_decision(event)
    state.trees.clear()

    said = {notice.cause for notice in decision.notices}
    state.told.update(said)
    state.told.update(objection.cause for objection in decision.objections if objection.mode == "warn")
    state.news = [news for news in state.news if news.agent != event.agent or news.text not in said]

    contract = state.work.contracts.get(event.agent)
    if contract and _gave_way_on(contract, decision):
        state.news += _news_of_unmet_contract(contract, subagent_kind=state.work.subagent_kinds[event.agent])

    if decision.mode == "deny":
        # A refused call never runs, and a subagent whose stop is refused goes back to work.
        state.calls.open.pop(event.call, None)
        state.delegations.pop(event.call, None)
        if event.agent and not event.call:
            state.busy_subagents.add(event.agent)


def _on_dismissed(state: Session, event: events.Dismissed, record: Record) -> None:
    state.dismissals.add(event)


def _gave_way_on(contract: events.ContractSeen, decision: events.Decision) -> bool:
    """Whether a gate has reached its bound on refusals over this contract, and lets the subagent go."""
    return any(override.how == "bound" and contract.name in override.subjects for override in decision.overrides)


def _news_of_unmet_contract(contract: events.ContractSeen, subagent_kind: str) -> list[events.News]:
    """What the main agent and the user are to hear, since nothing can be said at the subagent's own stop."""
    subagent = f"{subagent_kind} ({contract.agent[:_AGENT_ID_SHOWN]})"
    if contract.has_verdict:
        text = f"The subagent {subagent} never met its contract, so its verdict counts as FAIL."
    else:
        text = f"The subagent {subagent} never met its contract."
    return [
        events.News(text=f"{text} Do not build on its answer.", to="agent"),
        events.News(text=text, to="user"),
    ]


# An event that is not here, such as one that reports only count, leaves a session as it is.
HANDLERS: Mapping[type[Event], Callable[[Session, Any, Record], None]] = {
    events.ContextSeen: _on_context_seen,
    events.BranchSeen: _on_branch_seen,
    events.PolicyInForce: _on_policy_in_force,
    events.SessionStarted: _on_session_started,
    events.SessionEnded: _on_session_ended,
    events.DebtTakenOver: _on_debt_taken_over,
    events.Compacted: _on_compacted,
    events.Prompted: _on_prompted,
    events.AgentStarted: _on_agent_started,
    events.Stopping: _on_stopping,
    events.Gap: _on_gap,
    Titled: _on_titled,
    PermissionAsked: _on_permission_asked,
    TurnCut: _on_turn_cut,
    events.CallStarted: _on_call_started,
    events.CallEnded: _on_call_ended,
    events.TaskEnded: _on_task_ended,
    events.FileSeen: _on_file_seen,
    events.FileRead: _on_file_read,
    events.FileEdited: _on_file_edited,
    events.TreeScanned: _on_tree_scanned,
    events.TreeSeen: _on_tree_seen,
    events.UnsavedSeen: _on_unsaved_seen,
    events.LookFailed: _on_look_failed,
    events.SyntaxSeen: _on_syntax_seen,
    events.CheckRan: _on_check_ran,
    CheckTakenOver: _on_check_taken_over,
    events.ProgramRan: _on_program_ran,
    events.LintReported: _on_lint_reported,
    events.SightSeen: _on_sight_seen,
    events.CoverageSeen: _on_coverage_seen,
    events.CommitsSeen: _on_commits_seen,
    events.ReachSeen: _on_reach_seen,
    events.ProjectSeen: _on_project_seen,
    events.RoomSeen: _on_room_or_run_seen,
    events.RunSeen: _on_room_or_run_seen,
    events.RoomChecked: _on_room_checked,
    events.PhaseChanged: _on_phase_changed,
    events.ContractSeen: _on_contract_seen,
    events.News: _on_news,
    events.Decided: _on_decided,
    events.Dismissed: _on_dismissed,
}

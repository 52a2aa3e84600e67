"""What each kind of event does to a session. `HANDLERS` is the table that `fold` looks in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from supervisor import events
from supervisor.events import Event, Record
from supervisor.events.attention import PermissionAsked, Titled, TurnCut
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.state.handlers import calls, conversation, decisions, files, work

if TYPE_CHECKING:
    from supervisor.state.session import Session

# An event that is not here, such as one that reports only count, leaves a session as it is.
HANDLERS: Mapping[type[Event], Callable[[Session, Any, Record], None]] = {
    events.ContextSeen: conversation.on_context_seen,
    events.BranchSeen: conversation.on_branch_seen,
    events.PolicyInForce: conversation.on_policy_in_force,
    events.SessionStarted: conversation.on_session_started,
    events.SessionEnded: conversation.on_session_ended,
    events.DebtTakenOver: conversation.on_debt_taken_over,
    events.Compacted: conversation.on_compacted,
    events.Prompted: conversation.on_prompted,
    events.AgentStarted: conversation.on_agent_started,
    events.Stopping: conversation.on_stopping,
    events.Gap: conversation.on_gap,
    Titled: conversation.on_titled,
    PermissionAsked: conversation.on_permission_asked,
    TurnCut: conversation.on_turn_cut,
    events.CallStarted: calls.on_call_started,
    events.CallEnded: calls.on_call_ended,
    events.TaskEnded: calls.on_task_ended,
    events.FileSeen: files.on_file_seen,
    events.FileRead: files.on_file_read,
    events.FileEdited: files.on_file_edited,
    events.TreeScanned: files.on_tree_scanned,
    events.TreeSeen: files.on_tree_seen,
    events.UnsavedSeen: files.on_unsaved_seen,
    events.LookFailed: files.on_look_failed,
    events.SyntaxSeen: files.on_syntax_seen,
    events.CheckRan: files.on_check_ran,
    CheckTakenOver: files.on_check_taken_over,
    events.ProgramRan: files.on_program_ran,
    events.LintReported: files.on_lint_reported,
    events.SightSeen: files.on_sight_seen,
    events.CoverageSeen: files.on_coverage_seen,
    events.CommitsSeen: files.on_commits_seen,
    events.ReachSeen: files.on_reach_seen,
    events.ProjectSeen: files.on_project_seen,
    events.RoomSeen: work.on_room_or_run_seen,
    events.RunSeen: work.on_room_or_run_seen,
    events.RoomChecked: work.on_room_checked,
    events.PhaseChanged: work.on_phase_changed,
    events.ContractSeen: work.on_contract_seen,
    events.News: decisions.on_news,
    events.Decided: decisions.on_decided,
    events.Dismissed: decisions.on_dismissed,
}

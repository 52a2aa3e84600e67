"""What the events about files and checks do to a session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from supervisor import events
from supervisor.events import Record
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.state.calls import put_bounded
from supervisor.state.history import is_commit
from supervisor.state.looks import Omission
from supervisor.state.placement import point_by_content, point_by_time
from supervisor.state.point import Point
from supervisor.text.paths import upwards

if TYPE_CHECKING:
    from supervisor.state.session import Session


def on_file_seen(state: Session, event: events.FileSeen, record: Record) -> None:
    state.files[event.path] = event
    state.aliases.pop(event.path, None)
    if event.named:
        state.aliases[event.named] = event.path
    change = state.edits.changes.get(event.path)
    if change and event.digest != events.UNKNOWN:
        change.note_content(event.digest, state.calls.point_of(event.call, event.step, logged_at=record.position))


def on_syntax_seen(state: Session, event: events.SyntaxSeen, record: Record) -> None:
    if change := state.edits.changes.get(event.path):
        change.fingerprints[event.digest] = event.fingerprint


def on_file_read(state: Session, event: events.FileRead, record: Record) -> None:
    learned_something = state.reads.add_read(event)
    if learned_something:
        state.refusals.note_progress(event.agent, event.path)


def on_file_edited(state: Session, event: events.FileEdited, record: Record) -> None:
    state.reads.add_edit(event)
    state.files[event.path] = events.FileSeen(path=event.path, digest=event.after)
    if event.agent:
        state.work.subagent_files.setdefault(event.agent, {})[event.path] = None
    if not event.tree:  # A file outside any project is no change.
        state.edits.add_outside_projects(event)
        if record.origin == "import":
            state.edits.unplaced.add(event, state.context.home)
        return
    point = state.calls.point_of(event.call, event.step, logged_at=record.position)
    state.edits.add(event, point, logged_at=record.position)
    if event.after == events.ABSENT:
        state.reach.pop(event.path, None)  # It is asked anew, now about a file that is gone.
    if event.step is None:  # An agent that uses its file tools again is done with the tree as it was without them.
        state.history.is_stashed = False


def on_tree_scanned(state: Session, event: events.TreeScanned, record: Record) -> None:
    call = state.calls.awaiting_scan.pop(event.call, None)
    if call and not event.complete:
        state.last_unscanned = max(state.last_unscanned, Point(call.position))
    if not event.complete and not state.looks.blind_spots:  # As 0.1.0 logged it.
        state.looks.omissions.append(Omission(record.position, event))


def on_unsaved_seen(state: Session, event: events.UnsavedSeen, record: Record) -> None:
    state.looks.add_unsaved(event)


def on_look_failed(state: Session, event: events.LookFailed, record: Record) -> None:
    state.looks.add_failure(event)
    if event.sought == "edits":
        state.looks.omissions.append(Omission(record.position, event))


def on_tree_seen(state: Session, event: events.TreeSeen, record: Record) -> None:
    state.trees[event.tree] = event
    state.checks.hook_steps[event.tree] = event.hook_steps


def on_check_ran(state: Session, event: events.CheckRan, record: Record) -> None:
    point = state.calls.point_of(event.call, event.step, logged_at=record.position)
    state.checks.add(event, point)
    call = state.calls.find(event.call)
    if event.in_hook and call and record.origin == "import" and is_commit(call.event.steps[event.step]):
        state.checks.note_hook_check(event.check)  # Nobody can read that hook's script, but it will run again.


def on_check_taken_over(state: Session, event: CheckTakenOver, record: Record) -> None:
    seen = dict(event.contents)
    near = point_by_time(state.calls, event.began, logged_at=record.position, number=len(state.checks.taken_over))
    point = point_by_content(state.edits.changes.values(), seen, near=near)
    state.checks.taken_over.add(event.session)
    for run in event.runs:
        state.checks.add(run, point or near, contents=seen)
    for file in event.coverage:
        state.coverage[file.path, file.digest] = file


def on_program_ran(state: Session, event: events.ProgramRan, record: Record) -> None:
    point = state.calls.point_of(event.call, event.step, logged_at=record.position)
    for path in event.paths:
        put_bounded(state.checks.programs_tried, path, point)
        if event.ended_well:
            put_bounded(state.checks.programs, path, point)


def on_lint_reported(state: Session, event: events.LintReported, record: Record) -> None:
    state.checks.lint_reported_at = record.position


def on_sight_seen(state: Session, event: events.SightSeen, record: Record) -> None:
    state.checks.add_sight(event)


def on_coverage_seen(state: Session, event: events.CoverageSeen, record: Record) -> None:
    for file in event.files:
        state.coverage[file.path, file.digest] = file


def on_commits_seen(state: Session, event: events.CommitsSeen, record: Record) -> None:
    state.looks.add_commits(event)


def on_reach_seen(state: Session, event: events.ReachSeen, record: Record) -> None:
    for reach in event.files:
        state.reach[reach.path] = reach


def on_project_seen(state: Session, event: events.ProjectSeen, record: Record) -> None:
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

"""What slow observers have yet to find out about a session, for its debt to be weighed rightly.

Where an answer never comes, a change counts as one of behaviour, and a check as able to see its package's files.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from supervisor.events import ABSENT, CallStarted, Check, FoundCheck, Step
from supervisor.evidence.failure_names import files_named_by
from supervisor.evidence.remedies import known_checks
from supervisor.reach.names import is_test_file
from supervisor.runners.file_kinds import kind_of
from supervisor.state.checks import RunId
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.syntax import can_fingerprint

MAX_FILES = 500  # Of one question, the latest changed.
_MAX_VERSIONS = 8  # Of one file, beside its original.


class Content(NamedTuple):
    """One content of a file, whose fingerprint is wanted."""

    path: str
    tree: str
    digest: str


class ReachQuestion(NamedTuple):
    """Which tests, and which of these checks, reach a changed file?"""

    original: Content
    present: Content
    checks: tuple[FoundCheck, ...]
    was_moved_away: bool


class SightQuestion(NamedTuple):
    """Which of these changed files can a check see?"""

    run: RunId
    check: Check
    paths: tuple[str, ...]
    failing_files: tuple[str, ...] = ()  # As the check's output spells them.


def contents_to_parse(state: Session, changes: Iterable[Change], *, only_those_checked: bool = False) -> list[Content]:
    """The contents with no fingerprint yet. `only_those_checked` keeps to the first, the last and those that passed."""
    contents = []
    for change in changes:
        versions = change.versions[-_MAX_VERSIONS:]
        # Where others have written too, the agent's own share shows only from one version to the next.
        if only_those_checked and all(version.cause == "edit" for version in change.versions[1:]):
            versions = [change.version_at(run.point) for run in state.checks.all_passes[-_MAX_VERSIONS:]]
        wanted = (version for version in (change.original, *versions, change.present) if not version.is_unknown)
        digests = [version.digest for version in wanted if version.digest not in change.fingerprints]
        if digests and can_fingerprint(change.path):
            contents += [Content(change.path, change.tree, digest) for digest in dict.fromkeys(digests)]
    return contents[-MAX_FILES:]


def files_without_reach(state: Session) -> list[Change]:
    changes = (change for change in state.edits.changes.values() if change.path not in state.reach)
    return [change for change in changes if kind_of(change.path) == "code" and not change.ignored][-MAX_FILES:]


def last_change_of_checks(state: Session) -> int:
    """The position at which a project's tests or checks may last have changed: by the user, or by an edit of them."""
    positions = [state.turn_started_at]
    for change in state.edits.changes.values():
        if kind_of(change.path) == "config" or is_test_file(change.path) or change.present.digest == ABSENT:
            positions.append(change.present.since.position)
    return max(positions)


def reach_question(state: Session, change: Change) -> ReachQuestion:
    return ReachQuestion(
        original=Content(change.path, change.tree, change.original.digest),
        present=Content(change.path, change.tree, change.present.digest),
        checks=tuple(known_checks(state, change)),
        was_moved_away=change.was_moved_away,
    )


def sight_questions(state: Session) -> list[SightQuestion]:
    """One for each run that has none answered, and that followed a change of its tree."""
    questions = []
    for run_id, run in state.checks.awaiting_sight.items():
        changes = (change for change in state.edits.changes.values() if change.versions[1].since < run.point)
        if paths := paths_to_ask_about(changes, run.check):
            questions.append(SightQuestion(run_id, run.check, paths, tuple(files_named_by(run.event))))
    return questions


def questions_about_line(state: Session, call: CallStarted) -> tuple[SightQuestion, ...]:
    """What the checks that a call is about to run can see."""
    questions = []
    for index, step in enumerate(call.steps):
        if step.check and (paths := paths_to_ask_about(state.edits.changes.values(), step.check)):
            questions.append(SightQuestion(RunId(call.call, index), step.check, paths))
    return tuple(questions)


def questions_about_hook(state: Session, call: str, steps: Sequence[Step]) -> list[SightQuestion]:
    """What the checks of a commit hook will see, if this call's commit runs it."""
    questions = []
    for index, step in enumerate(steps):
        if step.check and (paths := paths_to_ask_about(state.edits.changes.values(), step.check)):
            questions.append(SightQuestion(RunId.in_hook(call, index), step.check, paths))
    return questions


def paths_to_ask_about(changes: Iterable[Change], check: Check) -> tuple[str, ...]:
    """The changed code in a check's tree. A declared check sees whatever the user says, so nothing is asked of it."""
    if check.configured:
        return ()
    in_tree = [change for change in changes if change.tree == check.tree]
    return tuple(change.path for change in in_tree if kind_of(change.path) == "code")[-MAX_FILES:]

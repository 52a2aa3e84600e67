"""Where each content that a session's files ever had stands. A commit may hold any of them.

The rules are those of a stop: `standing` is asked as if the content had just come back, and `failures` about the last
moment at which the file had it. Only two things differ, since a commit is judged whoever wrote it. What someone else
changed is not let off, and a file's first content is not taken to be sound.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from supervisor.evidence.contents import Span, likeness_of
from supervisor.evidence.debt import all_failures
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.failure_names import files_named_by, is_spelling_of
from supervisor.evidence.failures import Bearing, Failure, changes_seen_by
from supervisor.evidence.levels import Evidence, Level, best_evidence, level_from, passes_within
from supervisor.evidence.sight import run_sees
from supervisor.evidence.standing import Status, matters, standing_of
from supervisor.reach.names import is_test_code
from supervisor.runners.file_kinds import kind_of
from supervisor.state.checks import Checks, Run, RunId
from supervisor.state.edits import NOT_KNOWN, Change, Edits, Version
from supervisor.state.point import NEVER, SESSION_START, Point
from supervisor.state.session import Session
from supervisor.text.paths import relative

_MAX_VERSIONS = 300  # Of one file, the latest. To judge them takes the square of their number.
_UNKNOWN_ORIGINAL = Version(SESSION_START, f"{NOT_KNOWN}the start", cause="outside")


class PastContent(NamedTuple):
    """One content of a changed file, and what the session shows of it."""

    change: Change
    digest: str
    spans: list[Span]  # When the file had this content, or one of the same syntax.
    evidence: Evidence
    status: Status  # By what the session shows alone,
    status_if_original_is_sound: Status  # and if all is well with the file's first content.
    is_like_original: bool  # It differs from that only in comments, layout or place.
    passes: list[Run]  # In its tree and within its spans, the latest first.
    failure: Failure | None  # One that keeps it from being verified.


class _Candidate(NamedTuple):
    """One content that is still to be judged."""

    change: Change
    returned: Change  # As if the content had come back after the session's last event.
    spans: list[Span]

    @property
    def end(self) -> Point:
        return max(span.end for span in self.spans)


def past_contents(state: Session) -> Iterator[PastContent]:
    """Judge each known content of each changed file that checks are about."""
    changes = [change for change in state.edits.changes.values() if matters(state, change)]
    candidates = [candidate for change in changes for candidate in _candidates_of(state, change)]
    earlier_failures = _EarlierFailures(state)
    for candidate in sorted(candidates, key=lambda candidate: candidate.end):
        yield _judge(state, candidate, earlier_failures.standing_for(candidate))


def _candidates_of(state: Session, change: Change) -> Iterator[_Candidate]:
    # A stop lets off what someone else changed. A commit holds it all the same.
    versions = [
        version._replace(cause="edit") if version.cause == "outside" else version for version in change.versions
    ]
    original, *later = versions
    if len(later) > _MAX_VERSIONS:
        later = later[-_MAX_VERSIONS:]
        later[0] = later[0]._replace(cause="edit")
    # The first content gets no time of its own: nobody looked whether the runs before the first edit saw it.
    history = [_UNKNOWN_ORIGINAL, original._replace(since=later[0].since), *later]
    afterwards = Point(state.position + 1)
    for digest in dict.fromkeys(version.digest for version in later if not version.is_unknown):
        # A commit may take one half of a move, which is then a deletion like any other.
        versions = [*history, Version(afterwards, digest, cause="return")]
        returned = replace(change, versions=versions, was_moved_away=False)
        spans = [span for span in likeness_of(returned).same if SESSION_START < span.start < min(span.end, afterwards)]
        if spans:
            yield _Candidate(change, returned, [_open_ended(span, afterwards) for span in spans])


def _open_ended(span: Span, afterwards: Point) -> Span:
    if span.end == afterwards:
        return Span(span.start, NEVER)
    return span


def _judge(state: Session, candidate: _Candidate, failures: Sequence[Failure]) -> PastContent:
    change, returned, spans = candidate
    excused = [failure.run for failure in failures if failure.is_excused]
    passes = [run for run in passes_within(state, spans) if run.check.tree == change.tree]
    passes.sort(key=lambda run: run.point, reverse=True)

    covering = commands_covering(state, change)
    evidence = best_evidence(state, returned, spans, covering)
    status = status_if_original_is_sound = Status.SETTLED
    is_like_original = False
    if evidence.level < Level.TESTED:  # Else no more contents need be compared.
        standing = standing_of(state, returned, excused=excused)
        status = standing.status
        if status is Status.SETTLED and standing.run and standing.run in excused:
            evidence = Evidence(level_from(state, standing.run.check, change, covering), standing.run)
        # Without the unknown content that stands before it, the file's first one counts as sound.
        from_original = replace(returned, versions=[change.original, *returned.versions[2:]])
        depth = likeness_of(from_original).depth
        is_like_original = depth == "none"
        status_if_original_is_sound = status
        if depth != "behaviour":
            status_if_original_is_sound = standing_of(state, from_original, excused=excused).status

    own_failures = [failure for failure in reversed(failures) if _falls_on(state, failure, change, evidence, passes)]
    own_failures.sort(key=lambda failure: failure.bearing is Bearing.WAIVED)  # A waived one must not hide another.
    return PastContent(
        change=change,
        digest=returned.present.digest,
        spans=spans,
        evidence=evidence,
        status=status,
        status_if_original_is_sound=status_if_original_is_sound,
        is_like_original=is_like_original,
        passes=passes,
        failure=next(iter(own_failures), None),
    )


def _falls_on(state: Session, failure: Failure, change: Change, evidence: Evidence, passes: Sequence[Run]) -> bool:
    """Whether a failure that stands is this file's. A session answers for all its files, but a commit may take some."""
    run = failure.run
    if failure.bearing in (Bearing.PAST, Bearing.NOT_CAUSED) or not changes_seen_by(run, [change]):
        return False
    others = [other for other in state.edits.changes.values() if other is not change and matters(state, other)]
    others = changes_seen_by(run, others)

    def is_named(candidate: Change) -> bool:
        return any(is_spelling_of(file, candidate.path) for file in files_named_by(run.event))

    if is_named(change) and run.check.kind != "test":
        return True
    if run.check.kind == "lint" and any(map(is_named, others)):
        return False
    # It had passed, and the failure came only with a change of other code, on which it then falls.
    earlier = (each for each in passes if each.point < run.point and each.check.kind == run.check.kind)
    last_pass = next((each for each in earlier if run_sees(each, change)), None)
    if last_pass is None or not evidence.level:
        return True
    return not any(_is_code_that_differs(other, last_pass, run) for other in others)


def _is_code_that_differs(change: Change, first: Run, second: Run) -> bool:
    is_code = kind_of(change.path) == "code" and not is_test_code(relative(change.path, change.tree))
    return is_code and change.version_at(first.point).digest != change.version_at(second.point).digest


class _EarlierFailures:
    """The failures that stood at earlier points of a session, by all that it has since learnt about that time.

    It plays the runs forward only once, so ask about the points in their order.
    """

    def __init__(self, state: Session) -> None:
        self._state = state
        self._runs_to_come = sorted(state.checks.runs.values(), key=lambda run: run.point, reverse=True)
        self._points_of_runs = [*(run.point for run in self._runs_to_come), *state.checks.programs.values()]
        self._checks = Checks()
        self._point: Point | None = None
        self._failures: list[Failure] = []

    def standing_for(self, candidate: _Candidate) -> list[Failure]:
        """Those at the last moment at which the file had this content. There are none if nothing ran on it."""
        if not any(span.holds(point) for span in candidate.spans for point in self._points_of_runs):
            return []
        if candidate.end != self._point:
            self._point = candidate.end
            self._failures = self._weigh_failures_at(candidate.end)
        return self._failures

    def _weigh_failures_at(self, point: Point) -> list[Failure]:
        state = self._state
        if point == NEVER:
            return all_failures(state)
        while self._runs_to_come and self._runs_to_come[-1].point <= point:
            self._add(self._runs_to_come.pop())
        if not self._checks.red:
            return []
        changes = state.edits.changes.items()
        edits = Edits(
            changes={path: _before(change, point) for path, change in changes if change.versions[1].since < point},
            last_formatted=_unless_later(state.edits.last_formatted, point),
        )
        last_unscanned = _unless_later(state.last_unscanned, point)
        return all_failures(replace(state, edits=edits, checks=self._checks, last_unscanned=last_unscanned))

    def _add(self, run: Run) -> None:
        self._checks.add(run.event, run.point, run.contents)
        copy = self._checks.runs[RunId.of(run.event)]
        copy.sight = run.sight
        copy.is_disowned = run.is_disowned


def _before(change: Change, point: Point) -> Change:
    if change.present.since < point:
        return change
    versions = [version for version in change.versions if version.since < point]
    return replace(change, versions=versions, point=versions[-1].since, was_moved_away=False)


def _unless_later(happened: Point, point: Point) -> Point:
    if happened < point:
        return happened
    return SESSION_START

"""The runs that have seen the files of a range where they now lie, in sessions that never changed them.

No session logs such a content. But a file's change time, which no program can set back, shows that it has had its
present content since before a run began. Those runs are played as a session that had made the range's changes.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from supervisor.events import CheckRan, Event, FileEdited, Record
from supervisor.evidence.levels import Level
from supervisor.evidence.questions import sight_questions
from supervisor.observe import git
from supervisor.observe.files import signature_of
from supervisor.proof.accounts import Account, accounts_of
from supervisor.proof.projection import Projection
from supervisor.proof.stored_log import LoggedRun
from supervisor.runners.file_kinds import kind_of
from supervisor.state.calls import CLOCK_SLACK
from supervisor.state.selections import Selection
from supervisor.state.session import Session, fold

_MAX_RUNS = 12  # The latest of so many selections of tests.
_NANOSECONDS = 1e9


class WorkTreeRuns:
    """The runs in a work tree since the last of some files was written. `blank_session` has only the policy."""

    def __init__(self, tree: str, names: Sequence[str], projection: Projection, blank_session: Session) -> None:
        self._tree = tree
        self._names = names
        self._projection = projection
        self._blank_session = blank_session

    @property
    def has_failure(self) -> bool:
        return any(run.event.verdict == "fail" for run in self._runs)

    @property
    def has_passed_tests(self) -> bool:
        passes = (run.event for run in self._runs if run.event.verdict == "pass")
        return any(event.check.kind == "test" or event.check.configured for event in passes)

    def accounts(self, edits: Sequence[FileEdited]) -> Mapping[str, Account]:
        """By path, for those of the files that were tested or failed. The tree must hold what each edit left."""
        from supervisor.observe.project_maps import describe_reach  # It loads the readers of all imports.

        blank_session = self._blank_session
        records: list[Record] = []
        state = Session()

        def log(event: Event, time: float = 0) -> None:
            records.append(Record(len(records) + 1, time, "live", event))
            fold(state, records[-1])

        for event in (blank_session.context, blank_session.in_force, *edits):
            log(event)
        for run in self._runs:
            log(run.event, run.time)
        paths = [edit.path for edit in edits]
        for sight in describe_reach(self._tree, paths, (), sight_questions(state), blank_session.context.home):
            log(sight)

        # Whether less than tests is enough depends on the project's checks, which nobody has looked for here.
        accounts = (account for _, account in accounts_of("", records))
        return {
            each.path: self._with_its_session(each) for each in accounts if each.level == Level.TESTED or each.failure
        }

    def _with_its_session(self, account: Account) -> Account:
        shown = account.failure or account.run
        session = next(run.session for run in self._runs if shown and run.time == shown.time)
        return account.model_copy(update={"session": session, "tested_at": ()})  # Its points are made up.

    @cached_property
    def _runs(self) -> list[LoggedRun]:
        signatures = filter(None, (signature_of(f"{self._tree}/{name}") for name in self._names))
        last_written = max((signature.changed_ns for signature in signatures), default=None)
        if last_written is None:
            return []
        latest: dict[Selection, LoggedRun] = {}
        for run in self._projection.runs_begun_after(self._tree, last_written / _NANOSECONDS + CLOCK_SLACK):
            if not _tells_of_the_tree(run.event):
                continue
            if run.event.verdict == "fail" and (run.has_session_edited or self._has_uncommitted_code):
                latest.clear()  # It may be the doing of other changes, but what passed before it is no longer the news.
            else:
                latest.pop(Selection.of(run.event.check), None)
                latest[Selection.of(run.event.check)] = run
        return list(latest.values())[-_MAX_RUNS:]

    @cached_property
    def _has_uncommitted_code(self) -> bool:
        return any(kind_of(path) == "code" for path in git.status_of(self._tree).committed)


def _tells_of_the_tree(run: CheckRan) -> bool:
    return run.verdict in ("pass", "fail") and not (run.cached or run.stashed or run.between_edits or run.twin)

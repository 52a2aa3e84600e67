"""A session's accounts: what it shows of each content that its files have had. The projection stores them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from supervisor.events import ABSENT, CheckRan, DebtTakenOver, ProjectSeen, Record
from supervisor.events.base import Value
from supervisor.events.files import LineRange
from supervisor.events.tree_checks import CheckTakenOver
from supervisor.evidence.contents import Span
from supervisor.evidence.declared import commands_covering
from supervisor.evidence.failures import Bearing
from supervisor.evidence.levels import Level, level_from
from supervisor.evidence.past import PastContent, past_contents
from supervisor.evidence.sight import run_sees, was_given
from supervisor.evidence.standing import Status
from supervisor.state.checks import Run, RunId
from supervisor.state.edits import Change
from supervisor.state.point import Point
from supervisor.state.selections import Selection
from supervisor.state.session import Session, fold
from supervisor.text.paths import rebased, relative
from supervisor.text.wording import one_line

ANY_TREE = "/tree"  # In a stored run it stands for the work tree, so that runs in different worktrees compare.
_MAX_PASSES = 12  # Of one content: the latest of so many selections of tests.
_MAX_TESTING_RUNS = 100  # Of one content.
_MAX_COMMAND = 300
_MAX_NAMES = 50


class StoredRun(Value):
    event: CheckRan  # Less its output. Its command is the run's name.
    time: float
    point: Point


class HeldContent(Value):
    """When a file had one content in one session. It is the part of an account that is quick to read."""

    session: str
    tree: str
    path: str  # Relative to the tree.
    digest: str
    spans: tuple[Span, ...]
    original_digest: str
    is_like_original: bool = False


class Account(HeldContent):
    """What one session shows of one content of one file. `evidence.past.PastContent` explains the fields."""

    repository: str = ""  # Empty where the log does not tell.
    level: Level = Level.UNCHECKED
    run: StoredRun | None = None
    status: Status
    status_if_original_is_sound: Status
    original_path: str
    passes: tuple[StoredRun, ...] = ()
    tested_at: tuple[Point, ...] = ()  # Of each run that tested it. Empty where that is not known.
    lacks_own_tests: bool = False  # It has tests of its own, and the runs that tested it were given none of them.
    failure: StoredRun | None = None
    bearing: Bearing = Bearing.PAST  # Of that failure.
    unreached: tuple[LineRange, ...] | None = None


class FiledAccount(NamedTuple):
    digest: str  # Under which it is found. That of a deletion is found under each content that the file had.
    account: Account


def accounts_of(session: str, records: Iterable[Record]) -> Iterator[FiledAccount]:
    """Fold a session, and judge each content that its files have had."""
    state = Session()
    repositories: dict[str, str] = {}
    times: dict[str, float] = {}  # When each call's checks were first heard of.
    for record in records:
        event = record.event
        if isinstance(event, ProjectSeen):
            if event.gone:
                continue  # Its debt is over, but what was committed there lives on.
            if event.repository:
                repositories[event.tree] = event.repository
        fold(state, record)
        if isinstance(event, CheckRan):
            times.setdefault(event.call, record.time)
        elif isinstance(event, CheckTakenOver):
            times.update((run.call, event.began) for run in event.runs)
        elif isinstance(event, DebtTakenOver):
            times.update((run.call, record.time) for run in event.failures)

    writer = _AccountWriter(session, state, repositories, times)
    for content in past_contents(state):
        account = writer.account_of(content)
        digests = [content.digest]
        if content.digest == ABSENT:
            had = (version.digest for version in content.change.versions if not version.is_unknown)
            digests = [digest for digest in dict.fromkeys(had) if digest != ABSENT]
        for digest in digests:
            yield FiledAccount(digest, account)


class _AccountWriter:
    def __init__(
        self, session: str, state: Session, repositories: Mapping[str, str], times: Mapping[str, float]
    ) -> None:
        self._session = session
        self._state = state
        self._repositories = repositories
        self._times = times
        self._stored_runs: dict[tuple[RunId, str], StoredRun] = {}

    def account_of(self, content: PastContent) -> Account:
        change = content.change
        latest_passes: dict[Selection, Run] = {}
        for run in content.passes:
            latest_passes.setdefault(Selection.of(run.check), run)
        coverage = self._state.coverage.get((change.path, content.digest))
        failure = content.failure
        testing = self._runs_that_tested(content)
        return Account(
            session=self._session,
            tree=change.tree,
            repository=self._repositories.get(change.tree, ""),
            path=relative(change.path, change.tree),
            digest=content.digest,
            spans=tuple(content.spans),
            level=content.evidence.level,
            run=self._stored(content.evidence.run) if content.evidence.run else None,
            status=content.status,
            status_if_original_is_sound=content.status_if_original_is_sound,
            original_path=relative(change.moved_from or change.path, change.tree),
            original_digest=change.original.digest,
            is_like_original=content.is_like_original,
            passes=tuple(map(self._stored, list(latest_passes.values())[:_MAX_PASSES])),
            tested_at=tuple(dict.fromkeys(run.point for run in testing)),
            lacks_own_tests=self._lacks_own_tests(change, testing),
            failure=self._stored(failure.run) if failure else None,
            bearing=failure.bearing if failure else Bearing.PAST,
            unreached=coverage.unreached if coverage else None,
        )

    def _runs_that_tested(self, content: PastContent) -> list[Run]:
        """All of them, or none if they are too many. Of runs that are alike, `content` may have only the latest."""
        state = self._state
        change = content.change
        if content.evidence.level < Level.TESTED:
            return []
        covering = commands_covering(state, change)
        within = (run for run in state.checks.all_passes if any(span.holds(run.point) for span in content.spans))
        seeing = (run for run in within if run_sees(run, change))
        testing = (run for run in seeing if level_from(state, run.check, change, covering) == Level.TESTED)
        runs = list(islice(testing, _MAX_TESTING_RUNS + 1))
        if len(runs) > _MAX_TESTING_RUNS:
            return []
        return runs

    def _lacks_own_tests(self, change: Change, testing: Sequence[Run]) -> bool:
        reach = self._state.reach.get(change.path)
        if reach is None or not reach.own_tests or not testing:
            return False
        if any(run.check.configured or not run.check.targets for run in testing):
            return False
        return not any(was_given(run.check, test) for run in testing for test in reach.own_tests)

    def _stored(self, run: Run) -> StoredRun:
        key = (RunId.of(run.event), run.check.tree)
        if key not in self._stored_runs:
            time = self._times.get(run.event.call, self._state.time)
            self._stored_runs[key] = StoredRun(event=_in_any_tree(run), time=time, point=run.point)
        return self._stored_runs[key]


def _in_any_tree(run: Run) -> CheckRan:
    event = run.event
    tree = run.check.tree
    check = run.check.model_copy(
        update={
            "tree": ANY_TREE,
            "root": rebased(run.check.root, tree, ANY_TREE),
            "targets": tuple(rebased(target, tree, ANY_TREE) for target in run.check.targets),
            "invocation": "",
        }
    )
    return CheckRan(
        call="",
        step=0,
        command=one_line(run.name.replace(f"{tree}/", "./"), _MAX_COMMAND),
        check=check,
        verdict=event.verdict,
        passed=event.passed,
        failed=event.failed,
        skipped=event.skipped,
        failing=tuple(name.removeprefix(f"{tree}/") for name in event.failing[:_MAX_NAMES]),
    )

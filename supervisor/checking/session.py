"""The session in memory as which a run of `supervisor check` is played."""

import asyncio
import secrets
import time
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor import __version__
from supervisor.checking.changes import TreeChanges
from supervisor.checking.in_memory import OneSession, SameThread
from supervisor.events import CheckRan, ContextSeen, Event, FileEdited, FoundCheck, Origin, PolicyInForce, Record
from supervisor.events.activity import Activity, ToolResult, ToolUse
from supervisor.events.base import CHECK_SESSION_PREFIX
from supervisor.evidence.blind_spots import cause_of
from supervisor.evidence.questions import MAX_FILES, sight_questions
from supervisor.evidence.standing import matters
from supervisor.observe.activities import observe
from supervisor.observe.observation import Observation
from supervisor.observe.obstacles import Obstructed
from supervisor.observe.worker import Result
from supervisor.observe.world import Disk
from supervisor.pipeline import Pipeline
from supervisor.pipeline.arrivals import Arrival, Observer
from supervisor.pipeline.surveys import Surveys, has_open_questions
from supervisor.runners.file_kinds import kind_of
from supervisor.state.edits import new_change
from supervisor.state.point import SESSION_START
from supervisor.state.session import Session
from supervisor.text.errors import UserError

CLIENT_NAME = "check"  # In place of a coding client's.
_ID_BYTES = 8


class OutsideFacts(NamedTuple):
    """What a check's session knows from outside its work tree."""

    home: str
    policy: PolicyInForce
    checks_that_passed: Callable[[Collection[str]], list[FoundCheck]]  # Lately, in any of these folders.


class CheckSession:
    """Logs a tree's changes as edits, and commands as calls. No gate is asked. It runs an event loop of its own."""

    def __init__(self, changes: TreeChanges, outside: OutsideFacts) -> None:
        self.id = CHECK_SESSION_PREFIX + secrets.token_hex(_ID_BYTES)
        self.changes = changes
        self._store = OneSession(Session(), outside.checks_that_passed)
        self._surveys = Surveys(self._store, SameThread(), outside.home)
        self._pipeline = Pipeline(_CallObserver(self._store), self._store)
        self._calls = 0

        context = ContextSeen(client=CLIENT_NAME, by=__version__, project=changes.tree, home=outside.home)
        self._store.append(self.id, [context, outside.policy, *changes.as_edits()], changes.time)
        self.survey()

    @property
    def tree(self) -> str:
        return self.changes.tree

    @property
    def state(self) -> Session:
        return self._store.only_state

    def records(self, after: int = 0) -> list[Record]:
        """What was logged, redacted. The positions count from 1."""
        return self._store.records(after)

    def matters(self, path: str) -> bool:
        """Whether checks are about a file of the tree, be it a changed one or not."""
        change = self.state.edits.changes.get(path) or new_change(FileEdited(path=path, tree=self.tree), SESSION_START)
        return matters(self.state, change)

    def log(self, events: Sequence[Event]) -> None:
        self._store.append(self.id, events, time.time())

    def survey(self) -> None:
        """Find out what the edits changed, and which tests and runs can see them."""
        # A survey asks only about so many files, and a run would count as seeing all the others.
        code = tuple(path for path in self.state.edits.changes if kind_of(path) == "code")
        if questions := [question._replace(paths=code) for question in sight_questions(self.state)]:
            self._look(self._surveys.foresee(self.id, questions))
        for _ in range(len(self.state.edits.changes) // MAX_FILES + 1):
            if has_open_questions(self.state):
                self._look(self._surveys.answer_open_questions(self.id))

    def find_checks_of(self, paths: list[str]) -> None:
        """Learn the checks of the packages that hold some files, whether those have changed or not."""
        self.log([self._look(self._surveys.describe_project(self.tree, paths))])

    def start_call(self, command: str, folder: str) -> ToolUse:
        self._calls += 1
        use = ToolUse(call=f"{self.id}-{self._calls}", tool="shell", action="shell", command=command)
        self._play(use, folder)
        return use

    def end_call(self, result: ToolResult, folder: str) -> list[CheckRan]:
        """Return the runs of checks that the call is found to have made."""
        position = self.state.position
        self._play(result, folder)
        return [record.event for record in self.records(after=position) if isinstance(record.event, CheckRan)]

    def _look(self, looking: Coroutine[None, None, Result]) -> Result:
        """Without the answers a check would count as seeing all, so a look that fails is an error."""
        try:
            return asyncio.run(looking)
        except Obstructed as obstructed:
            cause = cause_of(obstructed.as_event("answers"), obstructed.place).replace("the daemon", "this command")
            raise UserError(f"Nothing is verified, since {cause}.") from None

    def _play(self, happening: ToolUse | ToolResult, folder: str) -> None:
        arrival = Arrival(Activity(self.id, [happening], cwd=folder), _NoClient(), time=time.time())
        asyncio.run(self._pipeline.run(arrival))


class _CallObserver(Observer):
    """Observes the start and the end of a command, on the disk as it is."""

    origin: Origin = "live"
    asks_gates = False

    def __init__(self, store: OneSession) -> None:
        self._store = store

    async def observe(self, arrival: Arrival) -> Observation | None:
        state = self._store.only_state
        observation = observe(arrival.activity, state, Disk(state.context.home, state.context.project), arrival.time)
        if observation and isinstance(arrival.activity.happenings[0], ToolResult):
            # The whole tree is compared after each command, so no scan is left to wait for.
            observation.subject = observation.subject.model_copy(update={"scan": ()})
        return observation


class _NoClient:
    """The `ClientTraits` of a session that no coding client has."""

    name = CLIENT_NAME
    can_ask = False
    question_tool = ""

    def read_environment(self, activity: Activity, variables: Mapping[str, str]) -> None:
        """Our own commands need nothing from it."""

    def settings_files(self, project: str) -> list[Path]:
        return []

    def harness_folders(self, project: str) -> list[Path]:
        return []

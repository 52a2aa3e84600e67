"""The pipeline's second and fourth steps: folding events into a session's state, and committing them."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from supervisor.events import CallStarted, Event, FileEdited, Gap, Origin, Record, Stopping
from supervisor.events.activity import Activity, Happening, Prompt, ToolResult, ToolUse
from supervisor.evidence.staging import git_steps
from supervisor.runners.file_kinds import kind_of
from supervisor.shell.publishing import publications_in
from supervisor.state.session import Session, fold
from supervisor.store.redaction import Redactor, redactors_by_session
from supervisor.store.rows import Row, encode

_FILE_NOT_FOLLOWED = "the name of a changed file holds a secret, so the log cannot follow that file"
MANY_CHANGES = 50  # To weigh that many files takes some milliseconds.

Conclusion = TypeVar("Conclusion")


def has_many_changes(state: Session) -> bool:
    return len(state.edits.changes) > MANY_CHANGES


def is_slow_to_weigh(state: Session, subject: Event) -> bool:
    """Whether the gates may go through many changed files for an event, as they do for a stop, git or a release."""
    if not has_many_changes(state):
        return False
    if isinstance(subject, CallStarted):
        return bool(git_steps(subject) or publications_in(subject.steps))
    return isinstance(subject, Stopping)


class Batch:
    """Events of one session that are folded one by one, and then committed together or not at all."""

    def __init__(
        self, session: str, state: Session, redactor: Redactor, *, first_position: int, time: float, origin: Origin
    ) -> None:
        self.session = session
        self.state = state
        self.rows: list[Row] = []
        self.let_go: Callable[[], None] | None = None  # A commit may call it, once the rows would survive a kill.
        self._redactor = redactor
        self._first_position = first_position
        self._time = time
        self._origin = origin

    def note_secrets_in(self, activity: Activity) -> None:
        """Learn the secrets in what was typed, since the events may have them without their labels."""
        for happening in activity.happenings:
            if typed := _typed_text(happening):
                folders = (activity.cwd, self.state.context.project, self.state.context.home)
                self._redactor.learn_from(typed, folders, self.state.files)

    def fold(self, event: Event, *, id: str | None = None, took_us: int | None = None) -> Event:
        """Give an event the next position, let the state take it in, and keep its row for the commit.

        It is redacted first, and returned so. The gates then judge just what a replay will read.
        """
        record = self._next_record(event)
        row = encode(self.session, record, id, took_us)
        if self._redactor.may_change(row.body):
            redacted = self._redactor.for_the_log(event, self.state)
            if redacted is not event:
                if _changed_code(redacted) != _changed_code(event):  # A later look would take that file for deleted.
                    self.fold(Gap(agent=event.agent, cause=_FILE_NOT_FOLLOWED))
                record = self._next_record(redacted)
                row = encode(self.session, record, id, took_us)
        fold(self.state, record)
        self.rows.append(row)
        return record.event

    def _next_record(self, event: Event) -> Record:
        return Record(self._first_position + len(self.rows), self._time, self._origin, event)


def _changed_code(event: Event) -> list[str]:
    """The files of code that an event says are changed, or about to be."""
    paths = []
    if isinstance(event, FileEdited):
        paths = [event.path]
    elif isinstance(event, CallStarted):
        paths = [write.path for write in event.writes]
    return [path for path in paths if kind_of(path) == "code"]


def _typed_text(happening: Happening) -> str:
    if isinstance(happening, ToolResult):
        return happening.use.command
    if isinstance(happening, ToolUse):
        return happening.command
    if isinstance(happening, Prompt):
        return happening.text
    return ""


class SessionStore(ABC):
    """Where the pipeline finds a session's state, and where its new rows go."""

    @abstractmethod
    def accepts(self, session: str) -> bool:
        """False for a session that was forgotten, excluded or archived."""

    @abstractmethod
    def loaded_state(self, session: str) -> Session:
        """The state of a session that is in memory."""

    @abstractmethod
    def next_position(self) -> int:
        """The position of the next row. It is known before the commit, since a decision names that of its subject."""

    @abstractmethod
    def commit(self, batch: Batch) -> None:
        """Store all the rows of a batch, or raise and store none."""

    @abstractmethod
    def unload(self, session: str) -> None:
        """Drop a session's state, so that it is folded anew from the log when it is next needed."""

    async def consult(self, session: str, question: Callable[[Session], Conclusion]) -> Conclusion:
        """Call a pure function whose time grows with a session's changes. No event of the session comes meanwhile."""
        return question(self.loaded_state(session))

    @contextlib.contextmanager
    def begin(self, session: str, time: float, origin: Origin) -> Iterator[Batch]:
        """Open a batch for a session that is in memory. Do not await before it is committed."""
        state = self.loaded_state(session)
        redactor = self._redactor_of(session)
        redactor.start_afresh()
        try:
            yield Batch(session, state, redactor, first_position=self.next_position(), time=time, origin=origin)
        except BaseException:
            self.unload(session)  # Its state has taken in what the log has not.
            raise

    @cached_property
    def _redactor_of(self) -> Callable[[str], Redactor]:
        return redactors_by_session()

    def append(
        self, session: str, events: Sequence[Event], time: float, origin: Origin = "live", *, id: str | None = None
    ) -> None:
        """Fold and commit events that no gate decides on. `id` is stored with the last of them."""
        if not events or not self.accepts(session):
            return
        *earlier, last = events
        with self.begin(session, time, origin) as batch:
            for event in earlier:
                batch.fold(event)
            batch.fold(last, id=id)
            self.commit(batch)

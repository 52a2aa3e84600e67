"""Taking the secrets out of events: out of every string, as they enter the log and as they leave the machine.

A secret does not keep its label. The `X` of `pytest --password X` turns up again as a path among the check's targets,
and that of `TOKEN=X; deploy $TOKEN` as a bare word. So a `Redactor` first learns the values from the text as it was
typed, and then looks for these too. What it learns stays in memory.

A gate must never err because of this. So a word such as `postgres` is no secret outside the command that had it for a
password, and the log keeps two things as they are: the session's own folders, and what the user's policy says.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, lru_cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel

from supervisor.events import (
    ABSENT,
    UNKNOWN,
    CallStarted,
    CheckRan,
    ContextSeen,
    Decided,
    Dismissed,
    Event,
    FileEdited,
    FileSeen,
    PolicyInForce,
    ProgramRan,
)
from supervisor.state.session import Session
from supervisor.text.redact import MASK, redact, without_secret_words
from supervisor.text.secrets import may_hold_secret, secret_spans
from supervisor.text.secrets.values import SecretSpan, telling_pieces

MAX_SEARCHED = 16_000  # Characters of a command or a prompt. The log keeps far fewer.
MAX_LEARNT = 64  # Values and pieces of values, in a session.
MAX_SESSIONS = 256
MIN_LEARNT_LENGTH = 6

# A context has only folders. A decision and its dismissal are made of what the log has already, and a replay must
# arrive at their very text.
_COMMITTED_AS_THEY_ARE = (ContextSeen, PolicyInForce, Decided, Dismissed)
_LISTS_OF_WORDS = ("argv", "filters")
_PLAIN_WORDS = re.compile(r"[\w./-]+")  # Such as `postgres` or `e2e-tests`.
_WORD_WITH_A_NUMBER = re.compile(r"[a-z]+\d{1,3}[a-z]{2,}")  # Such as `oauth2client`.
_JOINTS_IN_PROSE = tuple(joint + mark for joint in (": ", ":** ", " is ", " was ", " to ") for mark in ("", "`"))

_Model = TypeVar("_Model", bound=BaseModel)


class Redactor:
    """Redacts the events of one session."""

    def __init__(self) -> None:
        self._lasting: list[str] = []  # Values that could be nothing but a secret, the latest last.
        self._in_command: list[str] = []  # The other values in the command at hand.

    def start_afresh(self) -> None:
        """Forget the values that were secrets only within the last command."""
        self._in_command = []

    def learn_from(self, typed: str, folders: Collection[str] = (), files: Collection[str] = ()) -> None:
        """Note the secrets in a command or a prompt, but for those that are in the name of a real folder or file."""
        typed = typed[:MAX_SEARCHED]
        spans = secret_spans(typed)[:MAX_LEARNT]
        values = [typed[span.start : span.end] for span in spans if not _is_a_word_in_prose(typed, span)]
        if not values:
            return
        names = "\n".join([*folders, *files])
        for value in dict.fromkeys(values):
            if len(value) < MIN_LEARNT_LENGTH or value in names:
                continue
            if pieces := [piece for piece in telling_pieces(value) if piece not in names]:
                self.remember([value, *pieces])  # A pattern or a list may have it in pieces.
                continue
            # As `postgres` is in `PGPASSWORD=postgres psql -U postgres`.
            is_also_a_plain_word = _PLAIN_WORDS.fullmatch(value) and typed.count(value) > values.count(value)
            if not is_also_a_plain_word:
                self._in_command.append(value)

    def remember(self, values: list[str]) -> None:
        """Take these for secrets wherever they stand."""
        self._lasting = list(dict.fromkeys([*self._lasting, *values]))[-MAX_LEARNT:]

    def may_change(self, body: str) -> bool:
        """Whether redaction could change an event, by a quick look at its JSON. For nearly all it could not."""
        if may_hold_secret(body) or self._in_command:
            return True
        return bool(self._lasting) and any(value in body for value in self._lasting)

    def for_the_log(self, event: Event, state: Session) -> Event:
        """An event as its session may take it in. It is the very same object if it has no secret."""
        if isinstance(event, _COMMITTED_AS_THEY_ARE):
            return event
        return self.redacted(event, folder=state.context.project, kept=_texts_that_gates_compare(state))

    def redacted(self, event: Event, folder: str = "", kept: Collection[str | None] = ()) -> Event:
        """An event without secrets. Paths still begin with `folder`, and the strings in `kept` stay whole."""
        words = []
        if _is_made_of_words(event):
            words = self._in_command

        def redact_string(text: str) -> str:
            if text in kept or text == folder:
                return text
            if folder and text.startswith(f"{folder}/"):
                return folder + self.redacted_text(text.removeprefix(folder), words)
            return self.redacted_text(text, words)

        return _rewritten(event, redact_string)

    def redacted_text(self, text: str, words: Collection[str] = ()) -> str:
        """A text without the secrets that it gives away, those that were learnt, and these whole words."""
        text = redact(text)
        for value in sorted((value for value in self._lasting if value in text), key=len, reverse=True):
            text = text.replace(value, MASK)
        for word in words:
            if word in text and word not in MASK:
                text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", MASK, text)
        return text


def redactors_by_session() -> Callable[[str], Redactor]:
    """A function that gives each session its own redactor, and keeps those of the latest."""
    return lru_cache(maxsize=MAX_SESSIONS)(lambda session: Redactor())


def _is_a_word_in_prose(text: str, span: SecretSpan) -> bool:
    """Whether a value may just be a sentence's next word. That is too little to take it out of a file's name."""
    return text.endswith(_JOINTS_IN_PROSE, 0, span.start) and bool(_WORD_WITH_A_NUMBER.fullmatch(text, *span))


def _is_made_of_words(event: Event) -> bool:
    """Whether an event's strings come from a command, rather than from the files that are really there."""
    if isinstance(event, FileSeen):
        return event.digest in (ABSENT, UNKNOWN)
    return isinstance(event, CallStarted | CheckRan | ProgramRan | FileEdited)


def _texts_that_gates_compare(state: Session) -> set[str | None]:
    """The commands and patterns by which events name the policy's checks and guards."""
    texts: set[str | None] = {check.command for check in state.policy.checks}
    for guard in state.policy.guards:
        texts.update((guard.content, guard.unless_passed))
    return texts


def _rewritten(model: _Model, rewrite: Callable[[str], str]) -> _Model:
    """A model with each of its strings rewritten, at any depth. It is the very same object if none has changed."""
    changes = {}
    for name in _fields_with_text(type(model)):
        old = getattr(model, name)
        if not old:
            continue
        new = old
        if name in _LISTS_OF_WORDS:
            new = tuple(without_secret_words(old))
        new = _rewritten_value(new, rewrite)
        if new != old:
            changes[name] = new
    if not changes:
        return model
    return model.model_copy(update=changes)


def _rewritten_value(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return rewrite(value)
    if isinstance(value, BaseModel):
        return _rewritten(value, rewrite)
    if isinstance(value, tuple):
        return tuple(_rewritten_value(item, rewrite) for item in value)
    return value


@cache
def _fields_with_text(model: type[BaseModel]) -> list[str]:
    """All fields but the numbers, the flags and the choices among fixed words."""
    return [name for name, field in model.model_fields.items() if any(_text_types_in(field.annotation))]


def _text_types_in(annotation: Any) -> Iterator[type]:
    if annotation is str or (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        yield annotation
    elif get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            yield from _text_types_in(argument)

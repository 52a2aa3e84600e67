"""Reading what the user typed that a Claude Code transcript has as no prompt. Many corrections are made this way.

Words that come with the answer to a call stand in its result. Words typed while the agent works go into a queue. If
they are still there when the turn ends, they become the next prompt. Else only the queue's own records tell of them.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from supervisor.clients.claude.transcript_results import text_of
from supervisor.clients.fields import Fields
from supervisor.clients.history_files import id_of_text
from supervisor.events.attention import Remarked
from supervisor.text.redact import excerpt

_MAX_REMARK = 2000  # As much as the log keeps of a prompt.
_MAX_QUEUED = 100
_REJECTION = "The user doesn't want to"
_LEADS_TO_REASON = ("the user said:", "reason for the rejection:")
# What the client puts in those places itself: a tag, a slash command, an interrupt, a dialogue's ready-made answer.
_NOT_TYPED = ("<", "/", "[Request interrupted", "The user ")


class Remark(NamedTuple):
    id: str  # The same in every copy of the transcript.
    event: Remarked


def remarks_with_results(message: Fields, result: Fields) -> Iterator[Remark]:
    """Yield what the user typed on rejecting or accepting the call whose `result` block is in this message."""
    typed = ""
    if result.flag("is_error"):
        typed = _reason_in(text_of(result))
    parts = message.raw.get("content")
    if not typed and isinstance(parts, list) and len(parts) > 1:
        typed = text_of(message).strip()
    if _is_typed(typed):
        yield Remark(f"{result.name('tool_use_id')} remark", Remarked(text=excerpt(typed, _MAX_REMARK)))


class PromptQueue:
    """Follows the `queue-operation` records of one session."""

    def __init__(self) -> None:
        self._waiting: deque[str] = deque(maxlen=_MAX_QUEUED)

    def remarks_in(self, record: Fields) -> Iterator[Remark]:
        """Yield the text that this record takes from the queue and hands to the agent in mid-turn."""
        operation = record.text("operation")
        if operation == "enqueue":
            self._waiting.append(record.text("content"))
        elif operation == "popAll":  # The user has taken it all back.
            self._waiting.clear()
        elif self._waiting:
            text = self._take(record.text("content")).strip()
            if operation == "remove" and _is_typed(text):
                remark_id = f"{record.text('timestamp')} remark {id_of_text(text)}"
                yield Remark(remark_id, Remarked(text=excerpt(text, _MAX_REMARK)))

    def _take(self, named: str) -> str:
        """Most versions of the client do not name the text that leaves the queue. It is then the oldest."""
        if named and named in self._waiting:
            self._waiting.remove(named)
            return named
        return self._waiting.popleft()


def _reason_in(error: str) -> str:
    if not error.startswith(_REJECTION):
        return ""
    for lead in _LEADS_TO_REASON:
        if lead in error:
            reason = error.partition(lead)[2]
            return reason.partition("<system-reminder>")[0].partition("\n\nNote: The user")[0].strip()
    return ""


def _is_typed(text: str) -> bool:
    return bool(text) and not text.startswith(_NOT_TYPED)

"""No notes on a topic in one file, while the policy's `[[homes]]` give that topic another."""

import posixpath
from collections.abc import Iterator

from supervisor.events import CallStarted
from supervisor.gates.base import Finding, Gate, Grounds, Recording, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session

_NOTE_SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc", ".org")
_HISTORY_NAMES = ("changelog", "changes", "history", "news")  # These files touch on every topic.


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    homes = call.topics
    if not homes:
        return
    notes = _notes_written(call)
    if notes and set(notes).isdisjoint(homes):
        home = state.short(homes[0])
        elsewhere = state.short(notes[0])
        mend = f"Put the notes there, and only link to it from {elsewhere}."
        yield Violation(f"This topic's home is {home}. {mend}", grounds=Grounds(paths=tuple(notes), mend=mend))


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    """The log keeps no written text, only which of the topics of its time that text was about."""
    for home in policy.homes:
        if all(home not in old.homes for old in recording.policies):
            return bool(_notes_written(call))
    return False


def _notes_written(call: CallStarted) -> list[str]:
    return [write.path for write in call.writes if write.how != "delete" and _holds_notes(write.path)]


def _holds_notes(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return name.endswith(_NOTE_SUFFIXES) and not name.startswith(_HISTORY_NAMES)


GATE = Gate(
    name="scatter",
    default="warn",
    rule="handoff-discipline",
    hears=(CallStarted,),
    judge=judge,
    is_undecidable=is_undecidable,
)

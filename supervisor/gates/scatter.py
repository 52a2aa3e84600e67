"""No notes on a topic in one file, while its home is another."""

from collections.abc import Iterator

from supervisor.events import CallStarted
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session

NOTES = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc", ".org")
HISTORIES = ("changelog", "changes", "history", "news")


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    notes = notes_in(call) if call.topics else []
    if notes and not set(notes) & set(call.topics):
        home = state.short(call.topics[0])
        yield Violation(
            f"This topic's home is {home}. Put the notes there, and only link to it from {state.short(notes[0])}."
        )


def notes_in(call: CallStarted) -> list[str]:
    paths = (write.path for write in call.writes if write.how != "delete" and write.path.lower().endswith(NOTES))
    return [path for path in paths if not path.rpartition("/")[2].lower().startswith(HISTORIES)]


GATE = Gate("scatter", "warn", "handoff-discipline", (CallStarted,), judge)

"""What the gates answered."""

from typing import Literal

from supervisor.events.base import Event, Value

# How strongly a gate acts on what it finds, mildest first.
Mode = Literal["off", "watch", "warn", "ask", "deny"]
MODES: tuple[Mode, ...] = ("off", "watch", "warn", "ask", "deny")


class Objection(Value):
    """A violation that a gate found, with the mode that the policy gave it."""

    gate: str
    mode: Mode
    reason: str
    rule: str = ""  # The concern in a harness's rules that the gate enforces, if that rule is installed.
    cause: str = ""  # Warnings with the same cause are given once.
    subjects: tuple[str, ...] = ()  # What the agent must attend to, such as the files to read.
    # What the client is told in place of `reason`, where that would repeat another gate. Empty if it adds nothing.
    brief: str | None = None


class Notice(Value):
    """A line for the user or the agent that holds nothing up."""

    text: str
    cause: str  # Notices with the same cause are given once.
    to: Literal["user", "agent"] = "user"


class Override(Value):
    """A gate gave way: at its bound on refusals, to the agent's stated excuse, or during a pause."""

    gate: str
    how: Literal["bound", "excuse", "pause"]
    subjects: tuple[str, ...] = ()


class Decision(Value):
    """All that the gates have to say about one event."""

    objections: tuple[Objection, ...] = ()
    notices: tuple[Notice, ...] = ()
    overrides: tuple[Override, ...] = ()
    errors: tuple[str, ...] = ()  # Of gates that raised, and were skipped.

    @property
    def mode(self) -> Mode:
        """The strictest among its objections."""
        return max((objection.mode for objection in self.objections), key=MODES.index, default="off")


# The released name of `Decision`. Everywhere else, a verdict is how a check ended.
Verdict = Decision

# What gates answer where there is nothing to log. Compare with `is`: a decision that only equals it is logged.
SILENCE = Decision()


class Decided(Event):
    """A decision other than silence, on the event at position `saw`."""

    kind = "decided"
    saw: int
    by: str  # The version of supervisor that made it.
    verdict: Decision  # The stored name of `decision`.
    call: str = ""  # The call that it is about, if any.

    @property
    def decision(self) -> Decision:
        return self.verdict


class WaivedFailure(Value):
    """A failed run that the user has let go."""

    command: str
    names: tuple[str, ...] = ()  # The tests or files that were at issue.


class Dismissed(Event):
    """The user says that an objection was wrong. It holds what that waives, so a replay need not work it out again.

    Its record has the time of the session's latest event, since a dismissal is no sign of life.
    """

    kind = "dismissed"
    number: int  # Of the objection in its session, from 1. A position would change when an archive is read back.
    gate: str
    time: float
    paths: tuple[str, ...] = ()  # The changed files that owe nothing for what they held at the objection,
    failures: tuple[WaivedFailure, ...] = ()  # and the failures that are not held against that content.
    matters: tuple[str, ...] = ()  # What else the gate is not to object to again.
    lapses_at_edit: bool = False  # Those matters are open again after the next edit.

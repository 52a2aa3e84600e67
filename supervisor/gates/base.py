"""What a gate is, and what it may find."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from supervisor.events import Event, Mode, Notice, Override
from supervisor.policy.models import Policy
from supervisor.state.session import Session


@dataclass(frozen=True, slots=True)
class Violation:
    """An objection, before the policy has given it a mode."""

    reason: str
    subjects: tuple[str, ...] = ()
    at_most: Mode = "deny"
    cause: str = ""  # What makes two warnings the same one. By default, their reason.


Finding = Violation | Notice | Override


@dataclass(frozen=True, slots=True)
class Needs:
    """The slow observations that a decision should wait for."""

    edits: bool = False  # The scans of the session's calls so far.
    trees: tuple[str, ...] = ()  # What git says of the work trees that hold these folders,
    paths: tuple[str, ...] = ()  # and above all of these paths.
    written: tuple[str, ...] = ()  # Which checks would cover these files, which the call is about to change.

    def plus(self, other: "Needs") -> "Needs":
        edits = self.edits or other.edits
        return Needs(edits, self.trees + other.trees, self.paths + other.paths, self.written + other.written)


@dataclass(frozen=True, slots=True)
class Gate:
    name: str
    default: Mode
    rule: str  # The concern in a harness's rules that it enforces.
    hears: tuple[type[Event], ...]
    judge: Callable[[Policy, Session, Any], Iterable[Finding]]
    needs: Callable[[Policy, Session, Any], Needs | None] | None = None


def tell_user(text: str, cause: str = "") -> Notice:
    return Notice(text=text, cause=cause or text)


# The released name of `Violation`.
Objects = Violation

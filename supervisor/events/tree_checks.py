"""Runs of `supervisor check`: what each found, and a session's taking that over."""

from supervisor.events.base import Event
from supervisor.events.checks import CheckRan
from supervisor.events.coverage import FileCoverage

Contents = tuple[tuple[str, str], ...]  # Paths, each with a digest.


class TreeChecked(Event):
    """The last event of a check's own session. It sums up all that other sessions need to know of it."""

    kind = "tree-checked"
    tree: str
    head: str = ""  # The commit that was checked out. Empty where there was none.
    began: float
    contents: Contents = ()  # Of the files that differed from that commit.
    runs: tuple[CheckRan, ...] = ()
    coverage: tuple[FileCoverage, ...] = ()


class CheckTakenOver(Event):
    """A run of `supervisor check` is evidence in this session too. It is logged here, so that no replay needs both."""

    kind = "check-taken-over"
    session: str  # The check's own.
    tree: str
    began: float
    call: str = ""  # Set where an agent of this session ran it.
    contents: Contents = ()  # What it saw of this session's files, and of the others that differed from HEAD.
    runs: tuple[CheckRan, ...] = ()
    coverage: tuple[FileCoverage, ...] = ()

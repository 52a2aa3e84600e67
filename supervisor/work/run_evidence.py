"""What a run must know beyond its own folder: contracts, the log's verdicts, and the evidence on a work tree.

`supervisor pipeline` looks these up. The daemon does not, since they are slow, and so completes no phase on them.
"""

from pathlib import Path
from typing import NamedTuple, Protocol

from supervisor.files.markdown import Document
from supervisor.work.history import RunHistory, WorkVersion


class LoggedRuling(NamedTuple):
    """How a subagent ended its work."""

    word: str  # Such as `PASS`. It is `FAIL` for an answer that has no ruling, or breaks its contract.
    session: str
    began: float  # It judges the work as that was then.


class LoggedRulings(NamedTuple):
    rulings: list[LoggedRuling]  # The oldest first.
    has_manager: bool = False  # An agent has written into the run, or moved it.
    is_command_under_way: bool = False  # An agent's, in the project. It may be a script that is driving the run.


class Assessment(NamedTuple):
    """Whether a phase, or one of its conditions, holds."""

    lacking: tuple[str, ...] = ()  # Faults of work that is only unfinished. They use up no retry.
    failed: tuple[str, ...] = ()  # Faults for which the phase's `on_failure` applies.
    grounds: str = ""  # What it holds on, where that is more than files.
    rejects: bool = False  # A verdict has failed the work that it judged.
    version: WorkVersion | None = None  # The work that was assessed, where the run is to remember it.

    @property
    def faults(self) -> list[str]:
        return [*self.lacking, *self.failed]


class RunEvidence(Protocol):
    """Each method raises UserError for what it cannot find out."""

    def contract(self, name: str) -> Document:
        """The output contract of that name."""

    def rulings(self, folder: Path, agent: str, *, run_began: float, since: float) -> LoggedRulings:
        """What subagents of one kind have ruled on a run, in work that they began after `since`."""

    def assess_commit(self, version: WorkVersion, history: RunHistory) -> Assessment:
        """Whether the commits that a run has added in a work tree are verified."""

    def differ_in_substance(self, old: WorkVersion, new: WorkVersion) -> bool:
        """Whether two commits differ in more than white space."""

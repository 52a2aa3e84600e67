"""What the looks for one decision found, and what all looks so far have failed to find."""

from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import CallStarted, CommitsSeen, Decided, Gap, Harm, LookFailed, Sought, TreeScanned, UnsavedSeen


class Omission(NamedTuple):
    """An event which shows that the log lacks something. A call stands for its changes, which nobody looked for."""

    position: int
    event: Gap | LookFailed | TreeScanned | Decided | CallStarted


@dataclass(slots=True)
class DecisionLooks:
    """The looks that were taken for one decision."""

    unsaved: dict[tuple[int, Harm], UnsavedSeen] = field(default_factory=dict)  # By step and harm.
    commits: dict[int, CommitsSeen] = field(default_factory=dict)  # By step.
    failures: dict[Sought, LookFailed] = field(default_factory=dict)


_NO_LOOKS = DecisionLooks()


@dataclass(slots=True)
class Looks:
    """A decision's looks are logged just before its subject, which takes them over when it is folded."""

    present: DecisionLooks = field(default_factory=DecisionLooks)
    blind_spots: dict[tuple[str, str], LookFailed] = field(default_factory=dict)  # The last, by place and obstacle.
    gaps: dict[str, None] = field(default_factory=dict)  # The causes of the gaps in the log, in order.
    omissions: list[Omission] = field(default_factory=list)
    _coming: DecisionLooks | None = None

    def add_unsaved(self, event: UnsavedSeen) -> None:
        self._coming = self._coming or DecisionLooks()
        self._coming.unsaved[event.step, event.harm] = event

    def add_commits(self, event: CommitsSeen) -> None:
        self._coming = self._coming or DecisionLooks()
        self._coming.commits[event.step] = event

    def add_failure(self, event: LookFailed) -> None:
        if event.sought not in ("unsaved", "commits"):  # They hide no edit, and the gate that asked tells of them.
            self.blind_spots[event.place, event.obstacle] = event
        if event.sought != "edits":
            self._coming = self._coming or DecisionLooks()
            self._coming.failures[event.sought] = event

    def start_decision(self) -> None:
        self.present = self._coming or _NO_LOOKS
        self._coming = None

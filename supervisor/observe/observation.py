"""The result of the pipeline's first step."""

from collections.abc import Callable
from dataclasses import dataclass, field

from supervisor.events import Event


@dataclass(slots=True)
class Observation:
    """An event for the gates to decide on, with the facts that they must know first.

    For a call that is about to edit a file, the subject is its `CallStarted`, and the evidence a `FileSeen` with what
    the file holds. The evidence is logged first, in order, and then the subject. It is whatever was observed: what a
    check's run is worth for a change is for the package `evidence` to say.
    """

    subject: Event
    evidence: list[Event] = field(default_factory=list)

    @property
    def events(self) -> list[Event]:
        """All of it, in the order of the log."""
        return [*self.evidence, self.subject]

    def followed_by(self, later: "Observation") -> "Observation":
        """Join two observations of one hook. Only the later subject is decided on."""
        return Observation(later.subject, evidence=self.events + later.evidence)

    def rewritten(self, rewrite: Callable[[Event], Event]) -> "Observation":
        """The same observation, with each event passed through `rewrite`."""
        return Observation(rewrite(self.subject), evidence=[rewrite(event) for event in self.evidence])

"""What enters the pipeline, and the interface of its first step."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from supervisor.events import WITHHELD, Event, Origin, Prompted
from supervisor.events.activity import Activity
from supervisor.events.attention import Remarked, Titled
from supervisor.observe.observation import Observation
from supervisor.observe.searches import DeferredSearches
from supervisor.pipeline.deadline import Deadline, deadline_of_hook
from supervisor.state.session import Session


class ClientTraits(Protocol):
    """The little that the pipeline needs to know of a client. Every `Adapter` has it."""

    name: str
    can_ask: bool
    question_tool: str

    def read_environment(self, activity: Activity, variables: Mapping[str, str]) -> None:
        """Note in which shell, and with which `$TMPDIR`, it runs commands when it has these variables."""

    def settings_files(self, project: str) -> list[Path]:
        """The files that may hold, or switch off, our hook lines."""

    def harness_folders(self, project: str) -> list[Path]:
        """Where its agents and their contracts are, the one that wins first."""


@dataclass(slots=True)
class Arrival:
    """One hook, or one record of a transcript, on its way into the pipeline."""

    activity: Activity
    client: ClientTraits
    time: float  # When it arrived. Its events are logged under this time.
    id: str | None = None  # The log takes each id once, so nothing that arrives twice is logged twice.
    sent_at: float | None = None  # When the shim was started, where a client is waiting for our answer.
    is_abandoned: Callable[[], bool] | None = None  # Asks whether that client has stopped waiting.
    let_go: Callable[[], None] | None = None  # Answers that client with silence, ahead of the pipeline's return.
    deadline: Deadline = field(default_factory=deadline_of_hook)
    searches: DeferredSearches = field(default_factory=DeferredSearches)
    is_logged: bool = False  # The log has a copy of it that no gate saw, and needs it again only for a decision.

    @property
    def session(self) -> str:
        return self.activity.session


class Observer(ABC):
    """How arrivals of one origin are observed."""

    origin: Origin
    asks_gates = True

    @abstractmethod
    async def observe(self, arrival: Arrival) -> Observation | None:
        """Make events of an arrival, or return None where it reports nothing to log.

        The session must be in memory when this returns: ask the store for its state after the last wait.
        """

    def microseconds_waited(self, arrival: Arrival) -> int | None:
        """How long the client has been waiting for our answer, if it waits for one."""
        return None

    def follow_up(self, arrival: Arrival, observation: Observation, state: Session) -> None:  # noqa: B027
        """Act on what was just committed. It must not hold up the reply."""


def without_prompt_text(event: Event) -> Event:
    """The event as it is logged for a user who keeps prompts out of the log."""
    if isinstance(event, Prompted | Remarked | Titled):  # A title is made from the prompts.
        return event.model_copy(update={"text": WITHHELD})
    return event

"""What every event has in common, and the place of an event in the log."""

from typing import ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

# How an event reached the log: from a hook, from the spool after an outage, or from a transcript.
Origin = Literal["live", "spool", "import"]

# The log files every event under a session. These three ids hold the events that belong to no agent's session.
GLOBAL = ""  # Trust, pauses, installs and reports.
PROBE = "supervisor-probe"  # What `install` and `doctor` send to prove that a hook reaches the log.
HARNESS = "supervisor-harness"  # Snapshots of the harness, which are too large to load at each start.
NO_SESSIONS = (GLOBAL, PROBE, HARNESS)

# Each run of `supervisor check` is logged as a short session of its own. Its id starts with this.
CHECK_SESSION_PREFIX = "check-"


class Value(BaseModel):
    """An event, or a part of one. It never changes once it is made."""

    # Building every model's validator on import would slow down the commands that need none of them.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def __eq__(self, other: object) -> bool:
        """Each field is compared with its default when an event is stored, and pydantic's own way is slow."""
        return self is other or (type(other) is type(self) and self.__dict__ == other.__dict__)


class Event(Value):
    """One fact in the log. It is stored as JSON, beside its `kind` and `version`."""

    kind: ClassVar[str]
    version: ClassVar[int] = 1
    agent: str = ""  # The subagent that it is about. Empty for a session's main agent.


class Record(NamedTuple):
    """An event at its place in the log. Position is the only order, since a clock may jump."""

    position: int
    time: float
    origin: Origin
    event: Event

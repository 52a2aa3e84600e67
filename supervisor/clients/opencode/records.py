"""A past session of OpenCode, as both its database and its exports hold it."""

from dataclasses import dataclass, field

from supervisor.clients.fields import Fields


@dataclass(slots=True)
class StoredMessage:
    """A prompt, or one answer of the model."""

    info: Fields  # Its role, its times, and how it ended.
    parts: list[Fields] = field(default_factory=list)  # Its texts and tool calls, in order.


@dataclass(slots=True)
class StoredSession:
    """One agent's conversation. OpenCode gives each subagent a session of its own."""

    id: str
    parent: str  # Empty unless it is a subagent's.
    folder: str
    title: str
    permissions: list[Fields]
    messages: list[StoredMessage]


def main_session_of(session: str, parents: dict[str, str]) -> str:
    """Follow subagents up to the session in which the user works. `parents` has "" for such a one, or lacks it."""
    visited = {session}
    while (parent := parents.get(session)) and parent not in visited:
        visited.add(parent)
        session = parent
    return session

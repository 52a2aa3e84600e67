"""What an adapter tells `adopt` about a folder that its client has been used with."""

from collections.abc import Mapping
from dataclasses import dataclass

from supervisor.clients.fields import Fields


@dataclass(frozen=True)
class PresentHarness:
    """Which entries of a client's folder are the user's work, and what the user has set."""

    parts: tuple[str, ...]  # What the client loads from there, beyond the folders that any harness has.
    private: Mapping[str, str]  # Patterns, with spaces between them, for the entries that stay behind. By kind.
    settings: Fields  # Without our hook lines and status line.
    servers: Mapping[str, Fields]  # The user's MCP servers: `command`, `args` and `env`, or `url` and `headers`.

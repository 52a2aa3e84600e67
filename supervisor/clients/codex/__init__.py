"""Support for Codex, through its hooks."""

from supervisor.clients.codex.adapter import Codex

__all__ = ["Codex"]

"""Support for Copilot CLI, and for VS Code's agent, which runs the same hooks."""

from supervisor.clients.copilot.adapter import Copilot

__all__ = ["Copilot"]

"""Support for Gemini CLI, through its hooks."""

from supervisor.clients.gemini.adapter import Gemini

__all__ = ["Gemini"]

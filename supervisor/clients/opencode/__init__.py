"""Support for OpenCode, through the plugin in hooks/bridges/opencode.js."""

from supervisor.clients.opencode.adapter import OpenCode

__all__ = ["OpenCode"]

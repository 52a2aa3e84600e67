"""Support for Claude Code, through its hooks and from its transcripts."""

from supervisor.clients.claude.adapter import Claude

__all__ = ["Claude"]

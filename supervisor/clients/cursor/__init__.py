"""Support for Cursor, the editor and `cursor-agent`, from its documentation and from payloads that others captured."""

from supervisor.clients.cursor.adapter import Cursor

__all__ = ["Cursor"]

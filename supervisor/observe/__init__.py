"""Observers: what only the world can tell. Everything that they find becomes an event."""

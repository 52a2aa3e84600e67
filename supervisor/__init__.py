"""A background service that holds coding agents to evidence."""

__version__ = "0.2.0"

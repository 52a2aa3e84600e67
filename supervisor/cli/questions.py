"""Putting a question to the person who runs a command."""

import sys


def can_ask() -> bool:
    """Whether somebody at a terminal would see a question, and could answer it."""
    return sys.stdin.isatty() and sys.stdout.isatty()

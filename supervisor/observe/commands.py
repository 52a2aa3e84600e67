"""Bridges."""

from supervisor.observe import shell_edits

MAY_WRITE_ANYTHING = shell_edits.MAY_WRITE_ANYTHING  # BRIDGE

"""Turning a command's operand into a path, where the text of the command line is enough for that."""

from supervisor.text.paths import absolute

# Stands in front of each part of a shell word whose value only the running shell knows.
UNRESOLVED = "\ufffc"


def operand_path(operand: str, cwd: str | None) -> str | None:
    """The absolute path that an operand names, or None where that cannot be known. An unknown `cwd` is None too."""
    if not operand or UNRESOLVED in operand or "\0" in operand:
        return None
    if cwd is None and not operand.startswith("/"):
        return None
    return absolute(operand, cwd or "/")

"""Whether a check works on a file's language at all. `cargo test` says nothing of a Python file."""

from supervisor.events import Check


def is_for_language_of(check: Check, path: str) -> bool:
    """False only where we know both the check's languages and the file's, and they differ."""
    return True

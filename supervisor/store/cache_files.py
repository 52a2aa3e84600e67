"""Making and deleting the SQLite files that lie beside the log and are only caches. It imports nothing slow."""

import contextlib
from pathlib import Path


def create_cache(path: Path) -> None:
    """Make the file if it is missing, for its owner alone."""
    if not path.exists():  # To close any descriptor of the file would drop the locks of this process's threads.
        path.touch(mode=0o600)


def delete_cache(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


def delete_cache_if_damaged(path: Path, error: Exception) -> None:
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        with contextlib.suppress(OSError):  # As in a sandbox.
            delete_cache(path)

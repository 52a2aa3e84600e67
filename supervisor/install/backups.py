"""Backups of the user's files, by which an uninstall puts their settings back byte for byte where it still can."""

import contextlib
import json
import time
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from supervisor.files.atomic import write_atomically
from supervisor.files.drafts import FileChange
from supervisor.files.places import SHIM_NAME, Places
from supervisor.harness.stamp import sha256

_DIGEST_CHARACTERS_IN_NAME = 8


class _Receipt(TypedDict):
    """What we know of one file that we have changed. It is an entry of `receipts.json`."""

    original: str  # The name of its backup from before our first change. Empty if we created the file.
    written: str  # The digest of what we last wrote to it.


class Backups:
    """The folder of backups, with a receipt for each file of settings that we have changed."""

    def __init__(self, places: Places) -> None:
        self._folder = places.backups
        self._receipts_file = places.backups / "receipts.json"
        self._receipts: dict[str, _Receipt] = {}  # By path.
        with contextlib.suppress(OSError, ValueError):
            self._receipts = dict(json.loads(self._receipts_file.read_bytes()))

    def copy(self, path: Path, content: bytes) -> Path:
        """Save a backup of a file's content, and return where it is."""
        short_digest = _digest(content)[:_DIGEST_CHARACTERS_IN_NAME]
        backup = self._folder / f"{path.name}.{time.strftime('%Y%m%d-%H%M%S')}.{short_digest}"
        write_atomically(backup, content)
        return backup

    def record(self, change: FileChange) -> Path | None:
        """Back a file up before a change, and update its receipt. Returns the backup, or None for a new file."""
        backup = None
        if change.before is not None:
            backup = self.copy(change.path, change.before)

        key = str(change.path)
        receipt = self._receipts.pop(key, None)
        if receipt and receipt["written"] == _digest(change.before):
            # Only we have changed it since, so its original is still the one to go back to.
            receipt["written"] = _digest(change.after)
            self._receipts[key] = receipt
        elif SHIM_NAME.encode() not in (change.before or b""):
            # A file that has our hook lines already is no original to go back to, and so gets no receipt.
            original = backup.name if backup else ""
            self._receipts[key] = _Receipt(original=original, written=_digest(change.after))
        write_atomically(self._receipts_file, json.dumps(self._receipts, indent=2).encode())
        return backup

    def restoring_original(self, removal: FileChange) -> FileChange:
        """Turn a change that takes our settings out of a file into one that restores its exact original.

        If somebody else has touched the file since we wrote it, or its original is lost, the change stays as it is.
        """
        if removal.after is None:
            return removal
        receipt = self._receipts.get(str(removal.path))
        if not receipt or receipt["written"] != _digest(removal.before):
            return removal
        if not receipt["original"]:
            # We created the file, so it goes. A link to it is the user's, though.
            if removal.path.is_symlink():
                return removal
            return replace(removal, after=None)
        original = self._folder / receipt["original"]
        if not original.exists():
            return removal
        return replace(removal, after=original.read_bytes())


def _digest(content: bytes | None) -> str:
    return sha256(content or b"")

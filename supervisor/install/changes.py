"""Changes to the user's files: shown as a diff, backed up, and undone byte for byte where that is still possible."""

import contextlib
import difflib
import json
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

from supervisor.files.atomic import write_atomically
from supervisor.files.drafts import FileChange
from supervisor.files.places import Places
from supervisor.harness.stamp import sha256
from supervisor.text.errors import UserError
from supervisor.text.redact import redact


@dataclass(frozen=True)
class LinkChange:
    path: Path
    target: Path | None


Change = FileChange | LinkChange


def link_changes(path: Path, target: Path | None) -> list[Change]:
    if os.path.lexists(path) and not path.is_symlink():
        if target is None:
            return []
        raise UserError(f"{path} is in the way of a link. Move it aside, then run this again.")
    return [] if (path.readlink() if path.is_symlink() else None) == target else [LinkChange(path, target)]


def file_changes(path: Path, content: bytes | None) -> list[Change]:
    before = path.read_bytes() if path.exists() else None
    return [] if before == content else [FileChange(path, before, content)]


def diff(change: Change) -> list[str]:
    if isinstance(change, LinkChange):
        return [f"+++ {change.path} -> {change.target}" if change.target else f"--- {change.path} (a link)"]
    old, new = ((side or b"").decode("utf-8-sig", "replace").splitlines() for side in (change.before, change.after))
    was, now = (os.devnull if side is None else str(change.path) for side in (change.before, change.after))
    return [redact(line) for line in difflib.unified_diff(old, new, was, now, lineterm="", n=2)]


def check_writable(change: Change) -> None:
    path = change.path if isinstance(change, LinkChange) else Path(os.path.realpath(change.path))
    folder = next(parent for parent in path.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        mend = "Nothing was changed. Make it writable, or place the hooks yourself: `supervisor install --print`."
        raise UserError(f"{path} cannot be written, as {folder} is read-only. {mend}")


def carry_out(change: Change) -> None:
    if isinstance(change, FileChange) and change.after is not None:
        write_atomically(change.path, change.after, change.mode)
    elif isinstance(change, LinkChange) and change.target:
        change.path.parent.mkdir(parents=True, exist_ok=True)
        draft = change.path.with_name(f".{change.path.name}.new")
        draft.unlink(missing_ok=True)
        draft.symlink_to(change.target)
        draft.replace(change.path)
    else:
        change.path.unlink(missing_ok=True)


def digest(content: bytes | None) -> str:
    return sha256(content or b"")


class Backups:
    """Copies of the user's files, and a receipt of what each was before our first change."""

    def __init__(self, places: Places) -> None:
        self.folder, self.file = places.backups, places.backups / "receipts.json"
        self.receipts: dict[str, dict[str, str]] = {}
        with contextlib.suppress(OSError, ValueError):
            self.receipts = dict(json.loads(self.file.read_bytes()))

    def copy(self, path: Path, content: bytes) -> Path:
        copy = self.folder / f"{path.name}.{time.strftime('%Y%m%d-%H%M%S')}.{digest(content)[:8]}"
        write_atomically(copy, content)
        return copy

    def keep(self, change: FileChange) -> Path | None:
        copy = None if change.before is None else self.copy(change.path, change.before)
        earlier = self.receipts.pop(str(change.path), None)
        if earlier and earlier["written"] == digest(change.before):
            self.receipts[str(change.path)] = earlier | {"written": digest(change.after)}
        elif b"supervisor-hook" not in (change.before or b""):
            self.receipts[str(change.path)] = {"original": copy.name if copy else "", "written": digest(change.after)}
        write_atomically(self.file, json.dumps(self.receipts, indent=2).encode())
        return copy

    def undoing(self, removal: FileChange) -> FileChange:
        """Where nobody has touched the file since we wrote it, it goes back to exactly what it was."""
        receipt = self.receipts.get(str(removal.path)) if removal.after is not None else None
        if not receipt or receipt["written"] != digest(removal.before):
            return removal
        if not receipt["original"]:
            return removal if removal.path.is_symlink() else replace(removal, after=None)
        original = self.folder / receipt["original"]
        return replace(removal, after=original.read_bytes()) if original.exists() else removal

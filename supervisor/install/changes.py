"""One change to a user's file or link: planning it, showing it as a diff, and making it."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path

from supervisor.files.atomic import write_atomically
from supervisor.files.drafts import FileChange
from supervisor.files.text import decode_text
from supervisor.text.errors import UserError
from supervisor.text.redact import redact

_DIFF_CONTEXT_LINES = 2


@dataclass(frozen=True)
class LinkChange:
    """A symbolic link to make, to point elsewhere or to remove."""

    path: Path
    target: Path | None  # None removes the link.


PlannedChange = FileChange | LinkChange


def link_changes(path: Path, target: Path | None) -> list[PlannedChange]:
    """The change, if one is needed, that makes `path` a link to `target`. With None, that removes such a link."""
    if path.is_symlink():
        if path.readlink() == target:
            return []
        return [LinkChange(path, target)]
    if target is None:
        return []
    if os.path.lexists(path):
        raise UserError(f"{path} is in the way of a link. Move it aside, then run this again.")
    return [LinkChange(path, target)]


def file_changes(path: Path, content: bytes | None) -> list[PlannedChange]:
    """The change, if one is needed, that gives a file this content. With None, that removes the file."""
    before = path.read_bytes() if path.exists() else None
    if before == content:
        return []
    return [FileChange(path, before=before, after=content)]


def diff(change: PlannedChange) -> list[str]:
    """The lines of a unified diff, with secrets redacted."""
    if isinstance(change, LinkChange):
        if change.target:
            return [f"+++ {change.path} -> {change.target}"]
        return [f"--- {change.path} (a link)"]
    lines = difflib.unified_diff(
        _lines_of(change.before),
        _lines_of(change.after),
        fromfile=_diff_label(change.path, change.before),
        tofile=_diff_label(change.path, change.after),
        lineterm="",
        n=_DIFF_CONTEXT_LINES,
    )
    return [redact(line) for line in lines]


def _lines_of(content: bytes | None) -> list[str]:
    return decode_text(content or b"", errors="replace").splitlines()


def _diff_label(path: Path, content: bytes | None) -> str:
    if content is None:
        return os.devnull
    return str(path)


def check_writable(change: PlannedChange) -> None:
    """Raise UserError if the folder in which a change would be made is read-only."""
    path = change.path
    if isinstance(change, FileChange):
        path = Path(os.path.realpath(path))  # A write goes through links.
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        remedy = "Nothing was changed. Make it writable, or place the hooks yourself: `supervisor install --print`."
        raise UserError(f"{path} cannot be written, as {folder} is read-only. {remedy}")


def carry_out(change: PlannedChange) -> None:
    """Make a change, in such a way that a crash leaves either the old or the new."""
    if isinstance(change, FileChange) and change.after is not None:
        write_atomically(change.path, change.after, change.mode)
    elif isinstance(change, LinkChange) and change.target:
        _link_atomically(change.path, change.target)
    else:
        change.path.unlink(missing_ok=True)


def _link_atomically(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.symlink_to(target)
    draft.replace(path)

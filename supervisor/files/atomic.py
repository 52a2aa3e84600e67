"""Writing a file so that a crash leaves it either old or new, never half written."""

import os
import stat
from pathlib import Path


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Replace the file that `path` points to. An existing file keeps its mode, and a symlink stays a symlink."""
    replace_atomically(Path(os.path.realpath(path)), content, mode)


def replace_atomically(target: Path, content: bytes, mode: int = 0o600) -> None:
    """Put a file at this very name, in place of any link. In a project, a link may be anyone's."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if target.exists() and not target.is_symlink():
        mode = stat.S_IMODE(target.stat().st_mode)

    # The name is fixed, so that the next try removes what a killed one has left behind. That may also be a link.
    temporary = target.with_name(f".{target.name}.supervisor-draft")
    temporary.unlink(missing_ok=True)
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.replace(temporary, target)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """Flush a folder's entries to the disk. Until then a power cut could undo a rename in it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

"""Finding, in the worker, what a hazard would take that git could not bring back and no tool makes again."""

import glob
import os
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from supervisor.events import UNKNOWN, Unsaved, UnsavedSeen
from supervisor.evidence.losses.hazard import Hazard
from supervisor.observe.birth_times import birth_time
from supervisor.observe.files import facts_of, require_listable
from supervisor.observe.taken_files import taken_by_git, taken_from_disk
from supervisor.runners.file_kinds import is_secret
from supervisor.text.paths import is_pattern, upwards

MAX_LISTED = 50
MAX_CANDIDATES = 20_000  # Beyond these, some are surely not the session's own.
NOT_UTF8 = "\N{REPLACEMENT CHARACTER}"  # In a name that the log cannot hold, and by which we cannot open the file.
# How compiled programs begin: ELF, and Mach-O for one processor or for several.
PROGRAM_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class OthersEdit(NamedTuple):
    """What another session that is still at work has last written into a file."""

    session: str
    digest: str


def find_unsaved(hazard: Hazard, others_edits: Mapping[str, OthersEdit], own_paths: frozenset[str]) -> UnsavedSeen:
    """List the oldest of the files, since those are the least likely to be the session's. `own_paths` come last."""
    if hazard.git_folder:
        roots = list(hazard.sweep.roots)
        found = taken_by_git(hazard)
    else:
        roots = [path for root in hazard.sweep.roots for path in _expand(root)]
        found = taken_from_disk(hazard, roots)
    if hazard.harm == "stage":
        found = _unfit_to_stage(found, hazard, others_edits)
    elif hazard.harm != "drop":
        found = (file for file in found if _is_worth_keeping(file))

    by_path = {file.path: file for file in islice(found, MAX_CANDIDATES)}  # A conflict is both staged and modified.
    files = [_with_age(file) for file in by_path.values()]
    files.sort(key=lambda file: (file.path in own_paths, file.born))
    return UnsavedSeen(
        step=hazard.step,
        harm=hazard.harm,
        files=tuple(_with_digest(file) for file in files[:MAX_LISTED]),
        unlisted=max(len(files) - MAX_LISTED, 0),
        missing=not all(os.path.lexists(root) for root in roots),
    )


def _expand(root: str) -> list[str]:
    """The paths that a pattern matches. As in the shell, one that matches nothing stands for itself."""
    if os.path.lexists(root) or not is_pattern(root):
        return [root]
    folder = next(place for place in upwards(root) if not is_pattern(place))
    if os.path.isdir(folder):
        require_listable(folder)
    return sorted(os.fsencode(path).decode(errors="replace") for path in glob.glob(root)) or [root]


def _is_worth_keeping(file: Unsaved) -> bool:
    """Not so a file that is gone or empty, one that differs only in its mode, or a compiled program."""
    if file.exposure == "unpushed" or NOT_UTF8 in file.path:
        return True
    if not os.path.isfile(file.path) or not os.path.getsize(file.path):
        return False
    if file.exposure == "staged":
        return True
    if file.exposure == "modified":
        return facts_of(file.path).digest != file.in_git
    return not _is_compiled_program(file.path)


def _is_compiled_program(path: str) -> bool:
    if not os.access(path, os.X_OK | os.R_OK):
        return False
    with open(path, "rb") as program:
        return program.read(len(PROGRAM_MAGIC[0])).startswith(PROGRAM_MAGIC)


def _unfit_to_stage(
    files: Iterator[Unsaved], hazard: Hazard, others_edits: Mapping[str, OthersEdit]
) -> Iterator[Unsaved]:
    """The new secrets, and what another session wrote and the command does not name."""
    for file in files:
        edit = others_edits.get(file.path)
        if is_secret(file.path) and file.exposure != "modified":
            yield file
        elif edit and edit.digest == facts_of(file.path).digest and file.path not in hazard.sweep.roots:
            yield file.model_copy(update={"session": edit.session})


def _with_age(file: Unsaved) -> Unsaved:
    """Add when a file was created and last written. Where a volume keeps no creation time, the latter stands in."""
    if file.exposure == "stashed" or not os.path.lexists(file.path):
        return file
    written = os.lstat(file.path).st_mtime
    born = birth_time(file.path, follow_symlinks=False) or written
    return file.model_copy(update={"born": born, "written": written})


def _with_digest(file: Unsaved) -> Unsaved:
    if file.digest != UNKNOWN or file.exposure == "unpushed":
        return file
    return file.model_copy(update={"digest": facts_of(file.path).digest})

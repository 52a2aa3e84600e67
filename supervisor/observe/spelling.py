"""The name under which a file is stored, on a volume that folds case, as those of macOS do.

There `Cart.py` and `cart.py` are one file. The log must have one name for it, and that must be git's and the policy's.
"""

import itertools
import os
import unicodedata
from functools import lru_cache

MAX_ENTRIES = 20_000  # Of one folder. A name beyond these stays as it was given.
_MAX_REMEMBERED = 4096

_folds_case: dict[str, bool] = {}  # By folder, since on Linux each may have its own rule.


def stored_name(folder: str, name: str, status: os.stat_result) -> str:
    """How `folder` spells `name`, for which `lstat` has just given `status`."""
    folds_case = _folds_case.get(folder)
    if folds_case is None:
        folds_case = _probe_folding(folder, name, status)
    if not folds_case:
        return name
    try:
        # A rename changes the folder's time, and so has it listed again.
        names = _names_in(folder, os.stat(folder).st_mtime_ns)
    except OSError:
        return name
    return names.get(_folded(name), name)


def _probe_folding(folder: str, name: str, status: os.stat_result) -> bool:
    """Whether the name in the other case leads to the same file. A name with no letters cannot tell."""
    if name.swapcase() == name:
        return False
    try:
        folds_case = os.path.samestat(status, os.lstat(f"{folder}/{name.swapcase()}"))
    except OSError:
        folds_case = False
    if len(_folds_case) >= _MAX_REMEMBERED:
        _folds_case.clear()
    _folds_case[folder] = folds_case
    return folds_case


@lru_cache(maxsize=256)
def _names_in(folder: str, changed_ns: int) -> dict[str, str]:
    with os.scandir(folder) as entries:
        names = [entry.name for entry in itertools.islice(entries, MAX_ENTRIES)]
    # Only the case is taken from the disk. It may store `é` as two characters, where git and agents have one.
    return {_folded(name): unicodedata.normalize("NFC", name) for name in names}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()

"""When a file or a folder was made.

That tells a folder from a successor, which may get the same inode, and a file that a command made from one that it only
wrote to.
"""

import os
import struct
import sys
from collections.abc import Callable
from functools import cache

# From statx(2), whose structure is the same on every architecture.
_CURRENT_FOLDER = -100
_OF_THE_LINK_ITSELF = 0x100
_WANTS_BIRTH = 0x800
_STATX = struct.Struct("=I76xqI164x")  # Which fields are filled in, and the birth's seconds and nanoseconds.
_NANOSECONDS_PER_SECOND = 10**9


def birth_time(path: str, *, follow_symlinks: bool = True) -> float | None:
    """None where there is no such file, or the system does not tell."""
    if sys.platform == "linux":
        return _ask_linux(path, follow_symlinks=follow_symlinks)
    try:
        return getattr(os.stat(path, follow_symlinks=follow_symlinks), "st_birthtime", None)
    except OSError:
        return None


@cache
def _load_statx() -> Callable[..., int] | None:
    """`os` has no `statx`, and an old C library has none either."""
    import ctypes

    return getattr(ctypes.CDLL(None), "statx", None)


def _ask_linux(path: str, *, follow_symlinks: bool) -> float | None:
    import ctypes

    flags = 0
    if not follow_symlinks:
        flags = _OF_THE_LINK_ITSELF
    statx = _load_statx()
    answer = ctypes.create_string_buffer(_STATX.size)
    if statx is None or statx(_CURRENT_FOLDER, os.fsencode(path), flags, _WANTS_BIRTH, answer) != 0:
        return None
    filled, seconds, nanoseconds = _STATX.unpack(answer.raw)
    if not filled & _WANTS_BIRTH:
        return None
    return float(seconds + nanoseconds / _NANOSECONDS_PER_SECOND)

"""When a folder was made. Unlike its inode, which the next folder may get, that tells it from a successor."""

import os
import struct
import sys

# From statx(2), whose structure is the same on every architecture.
_CURRENT_FOLDER = -100
_WANTS_BIRTH = 0x800
_STATX = struct.Struct("=I76xqI164x")  # Which fields are filled in, and the birth's seconds and nanoseconds.
_NANOSECONDS_PER_SECOND = 10**9


def birth_time(path: str) -> float | None:
    """None where there is no such file, or the system does not tell."""
    if sys.platform == "linux":
        return _ask_linux(path)
    try:
        return getattr(os.stat(path), "st_birthtime", None)
    except OSError:
        return None


def _ask_linux(path: str) -> float | None:
    import ctypes  # `os` has no `statx`.

    statx = getattr(ctypes.CDLL(None), "statx", None)
    answer = ctypes.create_string_buffer(_STATX.size)
    if statx is None or statx(_CURRENT_FOLDER, os.fsencode(path), 0, _WANTS_BIRTH, answer) != 0:
        return None
    filled, seconds, nanoseconds = _STATX.unpack(answer.raw)
    if not filled & _WANTS_BIRTH:
        return None
    return float(seconds + nanoseconds / _NANOSECONDS_PER_SECOND)

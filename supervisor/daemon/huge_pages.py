"""Asking Linux to keep the daemon's code and tables on huge pages.

A hook comes after a pause, and makes some hundreds of small calls whose objects lie all over the heap. The processor
has by then forgotten where each of those pages is, and with huge pages there are far fewer to look up.
"""

import contextlib
import ctypes
import mmap
import sys
from collections.abc import Iterator
from pathlib import Path

_NAMES_OF_HEAPS = ("", "[heap]")  # Python's own arenas have none.


def ask_for_huge_pages() -> None:
    """Call this before any thread starts, or the unused part of its stack would take up memory.

    It is mere advice. The kernel follows it in the background, within a minute, where its settings allow.
    """
    if sys.platform == "linux":
        madvise = ctypes.CDLL(None).madvise
        with contextlib.suppress(OSError):
            for start, end in heaps_in(Path("/proc/self/maps").read_text(errors="replace")):
                madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_HUGEPAGE)


def heaps_in(memory_map: str) -> Iterator[tuple[int, int]]:
    """Where each stretch of memory starts and ends that is the process's own, and no file or stack."""
    for line in memory_map.strip().split("\n"):
        addresses, rights, _offset, _device, _inode, *name = line.split()
        if rights == "rw-p" and " ".join(name) in _NAMES_OF_HEAPS:
            start, end = addresses.split("-")
            yield int(start, 16), int(end, 16)

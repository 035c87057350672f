"""Keeping the memory of a long-lived process with many threads from creeping up."""

import sys
from contextlib import suppress

_M_MMAP_THRESHOLD = -3  # From glibc's malloc.h.
_LARGE_BYTES = 1024 * 1024


def give_back_large_blocks() -> None:
    """Have a large block go back to the system when it is freed. Call it before any thread starts.

    Left to itself, glibc soon keeps such blocks, in a separate heap for each thread. Python's table
    of interned strings is one, and any thread that builds a path may be the one to reallocate it.
    """
    if sys.platform == "linux":
        # Python can be built without ctypes, and another C library may have no such setting.
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)

"""Keeping the memory of a long-lived process with many threads from creeping up."""

import ctypes
import sys

_M_MMAP_THRESHOLD = -3  # From glibc's malloc.h.
_LARGE_BYTES = 1024 * 1024


def give_back_large_blocks() -> None:
    """Have a large block go back to the system when it is freed. Call it before any thread starts.

    Left to itself, glibc soon keeps such blocks, in a separate heap for each thread. Python's table
    of interned strings is one, and any thread that builds a path may be the one to reallocate it.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)

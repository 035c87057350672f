import platform
import subprocess
import sys

import pytest

# Eight threads each use four megabytes for a moment, one after the other, and stay alive.
SCRIPT = """
import os
from concurrent.futures import ThreadPoolExecutor
from garnish_tui.base.allocator import give_back_large_blocks

def megabytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 2**20

give_back_large_blocks()
threads, before = [ThreadPoolExecutor(1) for _ in range(8)], megabytes()
for thread in threads:
    thread.submit(lambda: len(b"x" * 4 * 2**20)).result()
print(megabytes() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps such blocks")
def test_threads_do_not_keep_the_large_blocks_that_they_freed():
    assert int(subprocess.check_output([sys.executable, "-c", SCRIPT])) < 8


def test_the_board_loads_on_a_python_without_ctypes():
    script = """
import sys
sys.modules["_ctypes"] = None
import garnish_tui.tui.launch
from garnish_tui.base.allocator import give_back_large_blocks
give_back_large_blocks()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

"""Mapping a function over many items in child processes, which leaves this one free to draw.

``multiprocessing`` does not serve here: its workers outlive a parent that is killed, and it cannot
start them while Textual holds the standard streams.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

from garnish_tui.base.own_command import own_command

Result = TypeVar("Result")

MOST_CHILDREN = 4
CHUNK = 250


class Parallel(Generic[Result]):
    """Results come in any order. Those of a child that fails are missing."""

    def __init__(self, function: Callable[[Any], Result], items: Sequence[Any]) -> None:
        self._chunks: SimpleQueue[list[Result]] = SimpleQueue()
        self._children: list[subprocess.Popen[bytes]] = []
        count = min(os.cpu_count() or 1, MOST_CHILDREN)
        with suppress(OSError):
            for number in range(count):
                self._start(function, items[number::count])
        self._running = len(self._children)

    def take(self) -> list[Result]:
        """Wait for more results. It is empty once there are no more."""
        while self._running:
            if chunk := self._chunks.get():
                return chunk
            self._running -= 1
        return []

    def close(self) -> None:
        for child in self._children:
            child.kill()

    def _start(self, function: Callable[[Any], Result], share: Sequence[Any]) -> None:
        child = subprocess.Popen(
            own_command(__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self._children.append(child)
        Thread(target=self._collect, args=(child, (function, share)), daemon=True).start()

    def _collect(self, child: "subprocess.Popen[bytes]", job: object) -> None:
        assert child.stdin
        assert child.stdout
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError), child:
                pickle.dump(job, child.stdin)
                child.stdin.flush()
                while True:
                    self._chunks.put(pickle.load(child.stdout))
        finally:
            self._chunks.put([])


def _serve() -> None:
    """Once the parent is gone, the next write fails and ends the child."""
    os.nice(5)
    function, items = pickle.load(sys.stdin.buffer)
    for start in range(0, len(items), CHUNK):
        pickle.dump([*map(function, items[start : start + CHUNK])], sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()

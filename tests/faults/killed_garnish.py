"""Run as ``killed_garnish.py POINT FOLDER ARGUMENTS``: Garnish, with a ``kill -9`` on the way.

A point is the moment before it starts a program, or renames or removes a file. With the point -1
it lives, and prints to stderr each point at which the files in the folder have changed.
"""

import os
import signal
import sys
from itertools import count
from pathlib import Path

from garnish_tui.attempts import index_copy
from garnish_tui.cli.main import main

STEPS = ("subprocess.Popen", "os.rename", "os.remove", "os.rmdir")
UNIMPORTANT = ("objects", "locks", "hashes", "indexes")
# A repository here is only ever deleted whole, so one kill among its files stands for all.
DOOMED = ("*.removing", "checkouts/*/*/shop")


def state_of(folder):
    state = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in UNIMPORTANT]
        if ".git" in folders and any(map(Path(parent).match, DOOMED)):
            folders.remove(".git")
            state.add((Path(parent, ".git"), Path(parent, ".git/HEAD").exists()))
        for path in (Path(parent, name) for name in names if not name.endswith((".tmp", ".lock"))):
            state.add((path, path.lstat().st_mtime_ns))
    return frozenset(state)


def run(fatal, folder, *arguments):
    points, states = count(), {}
    index_copy.SETTLED_SECONDS = -1  # Otherwise the age of the index changes the number of steps.
    sys.dont_write_bytecode = True  # So would a module that is compiled for the first time.

    def at_step(event, _):
        if event in STEPS:
            if (point := next(points)) == int(fatal):
                os.kill(os.getpid(), signal.SIGKILL)
            if fatal == "-1":
                states.setdefault(state_of(folder), point)

    sys.addaudithook(at_step)
    code = main(list(arguments))
    print(*states.values(), file=sys.stderr)
    return code


if __name__ == "__main__":
    sys.exit(run(*sys.argv[1:]))

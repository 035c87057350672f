"""Work done in a forked process that is killed midway, or that has a full disk."""

import os
import pickle
import resource
import signal
import sys
import traceback

_SYSTEM = ("posix", "io", "_io", "fcntl", "sqlite3")


def in_a_child(work):
    """What ``work`` returns, or None if it was killed."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            try:
                outcome = work(), ""
            except BaseException:
                outcome = None, traceback.format_exc()
            os.write(writing, pickle.dumps(outcome))
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as answer:
        written = answer.read()
    if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) == -signal.SIGKILL:
        return None
    result, fault = pickle.loads(written)
    assert (code, fault) == (0, ""), fault
    return result


def survives(work, calls):
    """Send ``kill -9`` after so many of its calls to the system. True if it ends first."""
    return in_a_child(lambda: _counting(work, calls)) is not None


def calls_made(work):
    return in_a_child(lambda: _counting(work, None))


def _counting(work, fatal):
    count = 0

    def note(frame, event, function):
        nonlocal count
        if event != "c_return" or function.__name__ == "fspath":
            return
        if (function.__module__ or type(function.__self__).__module__) in _SYSTEM:
            if count == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            count += 1

    sys.setprofile(note)
    work()
    sys.setprofile(None)
    return count


def with_room_for(size, work):
    """No file can grow beyond so many bytes."""

    def cramped():
        sys.dont_write_bytecode = True  # Python would keep a cut-off file, and fail on it later.
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        return work()

    return in_a_child(cramped)
